"""Turns a survey's tick boxes and lists of options into yes/no columns."""

from collections.abc import Collection, Sequence

from workbench.models.tables.cells.choices import likely_separator, option_columns
from workbench.models.tables.cells.spelled import Remarks
from workbench.models.tables.cells.ticks import as_ticks, tick_columns
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted, unused_name

Read = tuple[Column, Remarks]
_WAY_BACK = "“Keep answers as typed” undoes this."


def with_answers_read(read: Sequence[Read], settled: Collection[str]) -> list[Read]:
    """`settled` names the columns whose kind the user chose, which stay as they are."""
    read = list(read)
    columns = [column for column, _ in read]
    ticks = [place for place in tick_columns(columns) if columns[place].name not in settled]
    for place in ticks:
        read[place] = (as_ticks(columns[place]).read_from(columns[place].cells_read()), Remarks())
    if ticks:
        names = quoted((columns[place].name for place in ticks), 4)
        read[ticks[0]][1].notes.append(f"Read as ticked or not, so that a blank is “no”: {names}. {_WAY_BACK}")
    taken = {column.name for column in columns}
    answers = []
    for column, remarks in read:
        answers += [(column, remarks)] if column.name in settled else _by_option(column, remarks, taken)
    return answers


def _by_option(column: Column, remarks: Remarks, taken: set[str]) -> list[Read]:
    separator, verdict = likely_separator(column)
    if verdict == "perhaps" and column.kind == "number":
        remarks.questions.append(
            f"Does “{column.name}” list options? A cell such as 1,4 was read as the number 1.4. If it means options 1 "
            "and 4, add the step “Make yes/no columns”."
        )
    if verdict == "no" or (verdict == "perhaps" and column.kind == "number"):
        return [(column, remarks)]
    options = [option.renamed(unused_name(option.name, taken)) for option in option_columns(column, separator)]
    options = [option.read_from(column.cells_read(), column.name, len(options)) for option in options]
    taken.update(option.name for option in options)
    note = (
        f"“{column.name}” lists options, so it became {counted(len(options), 'yes/no column')}. "
        f"A blank is “no” in each. {_WAY_BACK}"
    )
    return [(option, Remarks([note] if option is options[0] else [])) for option in options]
