"""Turns a temporal network into a plain one, with a copy of each repeating node for each step."""

from dataclasses import dataclass
from typing import Annotated

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option
from workbench.engine.progress import Progress
from workbench.engine.temporal import passes
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.temporal.form import unrolled
from workbench.models.temporal.nodes import is_temporal
from workbench.models.temporal.slices import folded
from workbench.wording import counted


@dataclass(frozen=True)
class UnrollInputs:
    network: GivenNetwork


@dataclass(frozen=True)
class Unrolled:
    network: Annotated[Network, Saved("Where to save the plain network.", suggested="unrolled.xdsl")]


class UnrollSettings(Settings):
    steps: int | None = option(
        None, "Steps", "How many steps to spell out.", ge=1, le=limits.TIME_STEPS.most, blank="The network's"
    )


def with_time(network: Network, option: str | None) -> Network:
    """For a request that only a temporal network can meet. Slices such as `X0` and `Xt` count as one."""
    network = folded(network)
    if not is_temporal(network):
        raise InputError(f"No node of “{network.name}” repeats, so it has no steps. Make nodes repeat first.", option)
    return network


def run(inputs: UnrollInputs, settings: UnrollSettings, progress: Progress) -> Result[Unrolled]:
    network = with_time(inputs.network, None)
    steps = settings.steps or network.steps
    plain = unrolled(network, steps)
    return Result(
        f"Unrolled “{network.name}” over {counted(steps, 'step')} into {counted(len(plain.nodes), 'node')}.",
        values={"steps": steps, "nodes": len(plain.nodes)},
        outputs=Unrolled(plain),
    )


UNROLL = Analysis("unroll", "Unrolled network", run, passes.warm_up)
