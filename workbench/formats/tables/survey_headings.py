"""The rows that survey tools write between the column names and the first respondent."""

from collections.abc import Sequence

_QUALTRICS_ID = '{"ImportId"'
_ONE_ANSWER = ("Response", "Open-Ended Response")


def survey_rows(names: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many there are. Qualtrics writes the questions and then its own ids; SurveyMonkey the options."""
    for count, cells in enumerate(below[:2], 1):
        if any(cell.replace("'", '"').startswith(_QUALTRICS_ID) for cell in cells):
            return count
    return int(len(below) > 1 and _holds_options(names, below[0], below[1:]))


def _holds_options(names: Sequence[str], cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    def under(column: int) -> set[str]:
        return {row[column] for row in below if column < len(row)}

    if len(names) < 2 or not names[0]:
        return False
    words = sum(cell in _ONE_ANSWER and cell not in under(column) for column, cell in enumerate(cells))
    if words > 1 or (words and not cells[0]):
        return True
    # A question with several columns is named over the first alone, and nothing stands over the respondents' ids.
    unnamed = [column for column, name in enumerate(names[: len(cells)]) if not name]
    all_named_below = bool(unnamed) and all(cells[column] and not cells[column][0].isdigit() for column in unnamed)
    return all_named_below and not cells[0] and "" not in under(0)


def with_option_names(names: Sequence[str], cells: Sequence[str]) -> list[str]:
    """The columns of a question that has several are named for it and their option: “Channels: Email”."""
    joined = list(names)
    question = ""
    for column, (name, option) in enumerate(zip(names, cells, strict=False)):
        question = name or question
        is_shared = not name or (column + 1 < min(len(names), len(cells)) and not names[column + 1])
        if is_shared and option and option not in _ONE_ANSWER:
            joined[column] = f"{question}: {option}"
    return joined
