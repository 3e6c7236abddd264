"""A mixture part-way through its fit, as the monitor carries it and the page draws it."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from workbench.analyses.structure.class_clouds import cloud_figure
from workbench.analyses.structure.class_profiles import profile_figure
from workbench.analyses.tables.number_variables import Number
from workbench.arrays import Floats, Integers
from workbench.engine.em import Pass
from workbench.engine.em_history import EmHistory
from workbench.engine.structure.mixtures.learning import MixtureLearning
from workbench.engine.structure.mixtures.model import Mixture, MixtureForm
from workbench.models.networks.node import Node
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted

Frame: TypeAlias = tuple[tuple[Node, ...], Floats, tuple[int, ...]]
"""As it is saved: the class, the categories and the numbers without their arcs, the flat tables and equations, and the
places of the numbers to draw."""
Moving: TypeAlias = tuple[tuple[Node, ...], Mixture, tuple[int, ...]]
"""The same while the fit runs."""
_NODES_IN_A_FRAME = 50


class Watched:
    """Gives each of the model's parameters its names, so that a panel can draw the classes as they move."""

    def __init__(self, model: MixtureLearning, nodes: tuple[Node, ...], drawn: tuple[int, ...]) -> None:
        self._model = model
        self._nodes = nodes
        self._drawn = drawn
        self.objective_name = model.objective_name

    def start(self, index: int, random: np.random.Generator) -> Moving:
        return self._named(self._model.start(index, random))

    def one_pass(self, parameters: Moving) -> Pass[Moving]:
        done = self._model.one_pass(parameters[1])
        improved = self._named(done.improved)
        return Pass(parameters, done.objective, done.log_likelihood, improved, done.statistics, done.degenerate)

    def to_vector(self, parameters: Moving) -> Floats:
        return self._model.to_vector(parameters[1])

    def from_vector(self, vector: Floats) -> Moving | None:
        mixture = self._model.from_vector(vector)
        return None if mixture is None else self._named(mixture)

    def _named(self, mixture: Mixture) -> Moving:
        return self._nodes, mixture, self._drawn


def as_saved(history: EmHistory, order: Integers) -> EmHistory:
    """With the classes in their final `order`. Every frame is saved with its nodes, so a wide table keeps fewer."""
    step = 1 + len(history.frames[0][1][0]) // _NODES_IN_A_FRAME
    frames = []
    for iteration, (nodes, mixture, drawn) in history.frames[::-step][::-1]:
        ordered = mixture.of_classes(order)
        frames.append((iteration, (nodes, np.concatenate([ordered.tables, ordered.equations]), drawn)))
    return replace(history, frames=tuple(frames))


def while_fitting(table: Dataset, frame: Frame | Moving) -> Result:
    (hidden, *nodes), parameters, drawn = frame
    categories = [node for node in nodes if not node.is_number]
    numbers = [node for node in nodes if node.is_number]
    classes = len(hidden.states)
    if isinstance(parameters, Mixture):
        mixture = parameters
    else:
        form = MixtureForm(classes, tuple(len(node.states) for node in categories), len(numbers), False)
        tables, equations = np.split(parameters, [form.structure.offsets[-1]])
        mixture = Mixture(replace(form, is_full=len(equations) > form.equations.offsets[-1]), tables, equations)
    if drawn:
        columns = {place: Number(table.column(numbers[place].name), numbers[place].scale) for place in drawn}
        figure = cloud_figure(mixture, columns)
    else:
        figure = profile_figure(mixture, categories, moving=True)
    return Result(f"Fitting {counted(classes, 'class', 'classes')}…", figures=(figure,))
