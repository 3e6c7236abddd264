"""Number nodes as formulas: Hugin's `normal (mean, variance)` and GeNIe's `Normal(mean, standard deviation)`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks.builder import NetworkBuilder
from workbench.formats.networks.formulas import Evaluator, Linear, Parser
from workbench.models.networks.domains import Real
from workbench.models.networks.family import Family, Member
from workbench.models.networks.mixed_form import equations_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.wording import counted

_MOST_NESTED_IFS = 4
"""States past which a parent chooses by its index, so that a formula stays shallow."""


def read_normals(builder: NetworkBuilder, name: str, parents: Sequence[str], text: str) -> None:
    """Hugin's: one for each configuration of the discrete parents."""
    family = builder.number_family(name, parents)
    evaluator = Evaluator({parent.name: Linear(0, {parent.name: 1}) for parent in family.numeric_parents}, float)
    with _blaming(name):
        values = [evaluator.value(formula) for formula in Parser(text).each()]
        if any(value.exponentiated for value in values):
            raise InputError("is not normal")
    rows = math.prod(len(parent.states) for parent in family.discrete_parents)
    if len(values) != rows:
        raise InputError(f"“{name}” needs {counted(rows, 'normal distribution')} here but has {len(values):,}.")
    builder.set_equations(name, parents, [_row(value, family) for value in values])


def read_equation(builder: NetworkBuilder, name: str, parents: Sequence[str], text: str, progress: Progress) -> None:
    """GeNIe's: `name=formula`, evaluated for each configuration. An exponential puts the node on a log scale."""
    family = builder.number_family(name, parents)
    discrete = family.discrete_parents
    rows = math.prod(len(parent.states) for parent in discrete)
    limits.TYPED_CELLS.check(rows, f"“{name}”", "Give it fewer parents.")
    known = {
        parent.name: Linear(0, {parent.name: 1}, exponentiated=_is_logged(parent)) for parent in family.numeric_parents
    }
    evaluator = Evaluator(known, lambda sd: sd * sd)
    values = []
    with _blaming(name):
        left, _, right = text.partition("=")
        if left.strip() != name:
            raise InputError(f"does not begin with “{name}=”")
        formula = Parser(right).whole()
        for states in product(*(range(len(parent.states)) for parent in discrete)):
            progress.check()
            for parent, state in zip(discrete, states, strict=True):
                known[parent.name] = Linear(state, states=parent.states)
            values.append(evaluator.value(formula))
        logarithmic = any(value.exponentiated for value in values)
        for place, value in enumerate(values):
            if logarithmic and not value.exponentiated:
                if not (value.is_constant and value.constant > 0):
                    raise InputError("is an exponential in some states of its parents only")
                values[place] = Linear(math.log(value.constant))
    builder.set_equations(name, parents, [_row(value, family) for value in values], logarithmic)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"the equation of “{name}” {str(error).removesuffix('.')}. A number node must be linear in its numeric "
            "parents, with normal noise of a fixed size. Change it, or turn it into a table, in the program that made "
            "the file."
        ) from None


def _row(value: Linear, family: Family) -> list[float]:
    return [value.constant, *(value.slopes.get(parent.name, 0.0) for parent in family.numeric_parents), value.variance]


def _is_logged(member: Member) -> bool:
    return member.domain == Real(logarithmic=True)


def normals_text(network: Network, node: Node) -> str:
    """Hugin's, in one pair of brackets for each discrete parent."""
    names = [parent.name for parent in network.family(node).numeric_parents]

    def nested(rows: Floats) -> str:
        if rows.ndim > 1:
            return "(" + "\n\t\t".join(map(nested, rows)) + ")"
        intercept, *slopes, variance = rows.tolist()
        terms = (
            f" {'-' if slope < 0 else '+'} {abs(slope)!r} * {name}" for slope, name in zip(slopes, names, strict=True)
        )
        return f"normal ( {intercept!r}{''.join(terms)}, {variance!r} )"

    return nested(equations_of(node).equations)


def equation_text(network: Network, node: Node) -> str:
    """GeNIe's."""
    family = network.family(node)
    names = [f"Ln({parent.name})" if _is_logged(parent) else parent.name for parent in family.numeric_parents]

    def chosen(rows: Floats, parents: Sequence[Member]) -> str:
        if not parents:
            intercept, *slopes, variance = rows.tolist()
            terms = (
                f"{'-' if slope < 0 else '+'}{abs(slope)!r}*{name}" for slope, name in zip(slopes, names, strict=True)
            )
            return (f"Normal({intercept!r},{math.sqrt(variance)!r})" if variance else repr(intercept)) + "".join(terms)
        parent = parents[0]
        *cases, text = (chosen(part, parents[1:]) for part in np.asarray(rows))
        if not 0 < len(cases) < _MOST_NESTED_IFS or len(family.discrete_parents) > _MOST_NESTED_IFS:
            return f"Choose({parent.name},{','.join([*cases, text])})"
        for state, case in reversed(list(zip(parent.states, cases, strict=False))):
            text = f'If({parent.name}="{state}",{case},{text})'
        return text

    text = chosen(equations_of(node).equations, family.discrete_parents)
    return f"{node.name}=Exp({text})" if _is_logged(node) else f"{node.name}={text}"
