"""A made-up text copied by careless scribes, with the true tree."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.stemma.trees import Tree

_SYLLABLES = [start + vowel for start in [*"bcdfglmnprstv", "qu", "pr", "st"] for vowel in "aeiou"]
_ENDINGS = ["", "s", "m", "t", "nt", "tur", "bus", "rum"]
_PARTICLES = ["et", "enim", "autem", "vero", "ergo"]
_WORDS_BETWEEN_ADDITIONS = 12


@dataclass(frozen=True, eq=False)
class Tradition:
    """`texts` are aligned: "" is an omission and None is lost. `tree` keeps each lost copy that has descendants."""

    texts: list[list[str | None]]
    tree: Tree
    contaminated: list[int]


def simulate(
    seed: int, witnesses: int = 40, words: int = 1200, error_rate: float = 0.02, surviving: float = 0.6,
    contaminated: int = 0,
) -> Tradition:  # fmt: skip
    """Each copy is made from a random earlier one. The last `contaminated` copies survive and have two exemplars."""
    random = np.random.default_rng(seed)
    scribes, copies = _Scribes(random, words), round(witnesses / surviving)
    texts, exemplars = [scribes.original], [0]
    for copy in range(1, copies):
        honest = min(copy, copies - contaminated)
        exemplars.append(int(random.integers(honest)))
        text = texts[exemplars[-1]]
        if copy >= copies - contaminated:
            text = np.where(random.random(len(text)) < 0.35, texts[random.integers(honest)], text).tolist()
        texts.append(scribes.copy(text, error_rate * random.lognormal(0, 0.5)))
    mixed = np.arange(copies - contaminated, copies)
    others = random.permutation(np.arange(1, copies - contaminated))
    survivors = random.permutation(np.concatenate([mixed, others[: witnesses - contaminated]]))
    number = np.arange(copies) + witnesses
    number[survivors] = np.arange(witnesses)
    tree = Tree.joining(witnesses, [(number[exemplars[copy]], number[copy]) for copy in range(1, copies)])
    damaged = [_damaged(texts[copy], random) for copy in survivors]
    return Tradition(damaged, tree.without_idle_nodes(chains=False), sorted(number[mixed].tolist()))


class _Scribes:
    """Some words invite errors, and the same errors, so unrelated copies sometimes agree."""

    def __init__(self, random: np.random.Generator, words: int) -> None:
        self._random = random
        stems = ["".join(random.choice(_SYLLABLES, random.integers(1, 4))) for _ in range(600)]
        self._vocabulary = [stem + str(random.choice(_ENDINGS)) for stem in stems]
        frequencies = 1 / np.arange(3, len(stems) + 3)
        self.original: list[str] = []
        for index, word in enumerate(random.choice(self._vocabulary, words, p=frequencies / frequencies.sum()), 1):
            self.original += [str(word)] if index % _WORDS_BETWEEN_ADDITIONS else [str(word), ""]
        proneness = random.gamma(0.5, size=len(self.original))
        self._proneness = proneness / proneness.sum()

    def copy(self, exemplar: list[str], error_rate: float) -> list[str]:
        random = self._random
        mended = random.random(len(exemplar)) < 0.04
        text = [
            right if word and mend else word for word, right, mend in zip(exemplar, self.original, mended, strict=True)
        ]
        for place in random.choice(len(text), random.poisson(error_rate * len(text)), p=self._proneness):
            word, kind = text[place], random.random()
            if not word:
                text[place] = "" if self.original[place] else str(random.choice(_PARTICLES))
            elif kind < 0.55:
                text[place] = [word[:-1] + "e", word + "m", word[0] + "h" + word[1:]][random.integers(3)]
            elif kind < 0.78:
                text[place] = self._vocabulary[random.integers(len(self._vocabulary))]
            elif kind < 0.86:
                text[place : place + 2] = text[place : place + 2][::-1]
            else:
                stop = min(len(text), place + (1 if kind < 0.97 else int(random.integers(3, 15))))
                text[place:stop] = [""] * (stop - place)
        return text


def _damaged(text: list[str], random: np.random.Generator) -> list[str | None]:
    length = int(len(text) * random.uniform(0.05, 0.5)) if random.random() < 0.3 else 0
    start = int(random.integers(len(text) - length + 1))
    return [*text[:start], *[None] * length, *text[start + length :]]
