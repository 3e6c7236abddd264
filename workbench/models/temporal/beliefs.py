"""What a temporal network believes at each step."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.arrays import Floats
from workbench.models.networks.beliefs import NetworkBeliefs, Sampling
from workbench.models.networks.network import Network
from workbench.models.temporal.form import at_step
from workbench.models.temporal.nodes import repeats


class _ByStep(Mapping[str, Mapping[str, float]]):
    """Spells a belief out only when it is asked for, since a click changes thousands and the cards draw the arrays."""

    def __init__(self, states: Mapping[str, tuple[str, ...]], once: Mapping[str, Floats], series: Mapping[str, Floats]):
        self._states = states
        self._once = once
        self._series = series

    def __getitem__(self, key: str) -> dict[str, float]:
        if key in self._once:
            return dict(zip(self._states[key], self._once[key].tolist(), strict=True))
        name, _, step = key.rpartition("@")
        if not (name in self._series and step.isdecimal() and int(step) < len(self._series[name])):
            raise KeyError(key)
        return dict(zip(self._states[name], self._series[name][int(step)].tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        yield from self._once
        yield from (at_step(name, step) for name, beliefs in self._series.items() for step in range(len(beliefs)))

    def __len__(self) -> int:
        return len(self._once) + sum(map(len, self._series.values()))

    def with_only(self, names: Collection[str]) -> "_ByStep":
        once, series = ({name: of[name] for name in of if name in names} for of in (self._once, self._series))
        return _ByStep(self._states, once, series)


@dataclass(frozen=True, eq=False)
class BeliefsOverTime(NetworkBeliefs):
    """`series` has each repeating node's beliefs, of shape (steps, states). In `posteriors` they are `NODE@STEP`."""

    series: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(
        cls, network: Network, log_probability: float, by_node: Sequence[Floats], sampling: Sampling | None = None
    ) -> "BeliefsOverTime":
        """A node that does not repeat has its beliefs in its first row."""
        pairs = list(zip(network.nodes, by_node, strict=True))
        series = {node.name: beliefs for node, beliefs in pairs if repeats(node)}
        once = {node.name: beliefs[0] for node, beliefs in pairs if not repeats(node)}
        states = {node.name: node.states for node in network.nodes}
        return cls(log_probability, _ByStep(states, once, series), sampling, series=series)

    def with_only(self, names: Collection[str]) -> "BeliefsOverTime":
        assert isinstance(self.posteriors, _ByStep)
        return replace(self, posteriors=self.posteriors.with_only(names))
