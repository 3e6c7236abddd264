"""The options with which a table is read, for the import preview and for the commands."""

import codecs
from typing import Literal

from pydantic import field_validator

from workbench.analyses.settings import Settings, option
from workbench.errors import InputError
from workbench.wording import listed

KINDS = ("number", "category", "date", "text")


class ImportSettings(Settings):
    sheet: str | None = option(None, "Sheet", "The sheet of a workbook to read.", in_form=False)
    encoding: str | None = option(None, "Encoding", "How the text is stored, such as utf-8 or cp1252.", in_form=False)
    separator: Literal["comma", "semicolon", "tab", "bar", "spaces", "none"] | None = option(
        None, "Separator", "What stands between the cells of a row.", choices={"none": "None: one column"}
    )
    decimal: Literal["point", "comma"] | None = option(
        None, "Decimal mark", "The mark before the decimals, in every column.",
        choices={"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    )  # fmt: skip
    header_row: int | None = option(None, "Header row", "The line that names the columns; 0 if none does.", ge=0)
    missing: str | None = option(
        None, "Missing-value marks", "The words that mean a missing value, with spaces between them.", metavar="WORDS"
    )
    date_order: Literal["day-first", "month-first"] | None = option(
        None, "Date order", "Whether 01/02/2024 is in February or in January.",
        choices={"day-first": "Day first", "month-first": "Month first"},
    )  # fmt: skip
    uneven_rows: Literal["refuse", "pad", "skip"] = option(
        "refuse", "Uneven rows", "What to do with a row that has too few or too many cells.",
        choices={"refuse": "Point them out", "pad": "Pad short, leave out long", "skip": "Leave them out"},
        advanced=True,
    )  # fmt: skip
    empty_rows: Literal["skip", "keep"] | None = option(
        None, "Empty rows", "Whether an empty row between others is a case with every value missing.",
        choices={"skip": "Pass over them", "keep": "Keep as missing"}, advanced=True,
    )  # fmt: skip
    keep_all_rows: bool = option(
        False, "Keep all rows", "Keeps rows that look like units, totals or the header again as data.", advanced=True
    )
    keep_spellings: bool = option(
        False, "Keep Yes and yes apart", "Makes separate states of spellings that differ in case.", advanced=True
    )
    keep_answers: bool = option(
        False,
        "Keep answers as typed",
        "Makes no yes/no columns of tick boxes and of cells that list several options.",
        advanced=True,
    )
    kinds: dict[str, str] = option(
        {}, "Kinds", f"A column's kind: {listed(KINDS).replace(' and ', ' or ')}.",
        flag="kind", metavar="COLUMN=KIND", in_form=False,
    )  # fmt: skip

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            b"a".decode(name or "ascii", errors="replace")
        except (LookupError, UnicodeError):
            raise InputError(f"“{name}” is not an encoding. Try utf-8 or cp1252.", "encoding") from None
        return name and codecs.lookup(name).name.replace("ascii", "utf-8")

    @field_validator("kinds")
    @classmethod
    def _known_kinds(cls, kinds: dict[str, str]) -> dict[str, str]:
        if unknown := [kind for kind in kinds.values() if kind not in KINDS]:
            raise InputError(f"“{unknown[0]}” is not a kind. The kinds are {listed(KINDS)}.", "kinds")
        return kinds
