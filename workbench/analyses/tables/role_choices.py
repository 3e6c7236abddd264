"""The flags that settle a table's roles, and the question that asks for one."""

from collections.abc import Mapping, Sequence

from workbench.analyses.settings import Settings, option
from workbench.errors import InputError
from workbench.models.matching import folded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.questions import Question
from workbench.models.tables.roles.role import OF_CELLS, Role, RoleKind
from workbench.models.tables.roles.wording import codes_text
from workbench.typed_numbers import typed_number

NONE = "none"
OPTION_OF: Mapping[RoleKind, str] = {
    "subject": "group",
    "count": "weight",
    "time": "time",
    "limit flag": "limit_flag",
    "missing codes": "missing_code",
}


class RoleSettings(Settings):
    group: str | None = option(
        None, "Subject", "The column that says which rows belong together, or none.", metavar="COLUMN"
    )
    weight: str | None = option(
        None, "Count", "The column that says how many cases each row stands for, or none.", metavar="COLUMN"
    )
    time: str | None = option(None, "Time", "The column that says when each row happened, or none.", metavar="COLUMN")
    limit_flag: dict[str, str] = option(
        {}, "Limit flag", "The column that marks a number as only a limit, or none.", metavar="COLUMN=FLAG"
    )
    missing_code: dict[str, str] = option(
        {}, "Missing codes", "The numbers that mean missing in a column, or none.", metavar="COLUMN=A,B"
    )

    def requests(self) -> list[tuple[RoleKind, str, str]]:
        """Each role that is set: its kind, its column, and the flag or codes of a role of cells."""
        requests: list[tuple[RoleKind, str, str]] = []
        for kind, name in OPTION_OF.items():
            given = getattr(self, name)
            if kind in OF_CELLS:
                requests += [(kind, column, value) for column, value in given.items()]
            elif given is not None:
                requests.append((kind, given, ""))
        return requests


def named_role(table: Dataset, kind: RoleKind, name: str, field: str, detail: str = "") -> Role:
    """The user's choice, as typed. `detail` is the flag or the codes of a role of cells."""
    if kind not in OF_CELLS and _declines(table, name):
        return Role(kind, "", "declined")
    column = table.column(name, field)
    if kind == "time" and column.kind not in ("number", "date"):
        raise InputError(f"“{column.name}” holds neither numbers nor dates. Choose another column, or none.", field)
    if kind not in OF_CELLS:
        return Role(kind, column.name, "chosen")
    if _declines(table, detail):
        return Role(kind, column.name, "declined")
    column.stand_ins(field)
    if kind == "limit flag":
        return Role(kind, column.name, "chosen", flag=table.column(detail, field).name)
    return Role(kind, column.name, "chosen", codes=_codes(detail, field))


def _declines(table: Dataset, text: str) -> bool:
    return folded(text) in (NONE, "") and text not in table.names


def _codes(text: str, field: str) -> tuple[float, ...]:
    codes = set()
    for word in text.replace(",", " ").replace(";", " ").split():
        try:
            codes.add(float(typed_number(word.replace("−", "-"))))
        except ValueError:
            raise InputError(f"“{word}” is not a number. Write codes such as 999, -1.", field) from None
    return tuple(sorted(codes))


class OpenQuestionError(InputError):
    """Only the user knows a role of this table. The message names the flags that settle it, and `question` does not.

    `flags` has any that are not spelled as usual, by option.
    """

    def __init__(self, table: Dataset, roles: Sequence[Role], flags: Mapping[str, str] | None = None) -> None:
        self.table = table
        self.question = Question(tuple(roles))
        name = OPTION_OF[roles[0].kind]
        flag = (flags or {}).get(name) or RoleSettings.options()[name].flag
        ways = self.question.ways_to_agree()
        if_so = " or ".join(" ".join(f"{flag} {_value(role)}" for role in way) for way in ways)
        if_not = " ".join(f"{flag} {_value(role.declined())}" for role in ways[0])
        super().__init__(f"In “{table.name}”: {self.question.text} If so, add {if_so}; if not, {if_not}.")


def _value(role: Role) -> str:
    """What follows the flag."""
    if role.kind not in OF_CELLS:
        return _word(role.column or NONE)
    return _word(f"{role.column}={','.join(codes_text(role.codes)) or role.flag or NONE}")


def _word(text: str) -> str:
    return text if all(letter.isalnum() or letter in "=,.-_:" for letter in text) else f'"{text}"'
