"""The labels that SPSS, Stata and SAS attach to a column's codes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.formats.tables.parsed import Parsed
from workbench.models.tables.column import Column
from workbench.models.tables.intervals import shortest
from workbench.wording import quoted

_MOST_UNLABELLED_STATES = 10


def labelled(column: Column, labels: Mapping[Any, str], is_nominal: bool, parsed: Parsed) -> Column:
    """States come in the order of their codes. A count or a measurement with a few labelled values stays a number."""
    codes, values = column.categories()
    if column.kind == "number":
        values = tuple(shortest(float(value)) for value in values)
    named = {code if isinstance(code, str) else shortest(code): label.strip() for code, label in labels.items()}
    used = [value for value in values if named.get(value)]
    if not used:
        return column
    if column.kind == "date" or not _are_states(column, values, named, is_nominal):
        examples = quoted(f"{value} = {named[value]}" for value in used)
        parsed.questions.append(
            f"“{column.name}” kept its values, though some have labels: {examples}. "
            "Mark those as missing if they are not measurements."
        )
        return column
    names = [named.get(value) or value for value in values]
    # Counted over all the labels, so that a state has the same name in every part of a survey.
    repeats = Counter([*named.values(), *(value for value in values if value not in used)])
    states = [name if repeats[name] == 1 else f"{name} ({value})" for name, value in zip(names, values, strict=True)]
    return Column.of_categories(column.name, codes, states)


def _are_states(column: Column, values: Sequence[str], named: Mapping[str, str], is_nominal: bool) -> bool:
    unlabelled = [value for value in values if not named.get(value)]
    if len(unlabelled) > _MOST_UNLABELLED_STATES:
        return False
    if is_nominal or column.kind != "number" or 2 * len(unlabelled) < len(values):
        return True
    # A rating scale often has labels at its two ends alone.
    return all(shortest(end) in named for end in (float(unlabelled[0]) - 1, float(unlabelled[-1]) + 1))
