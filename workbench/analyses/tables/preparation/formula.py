"""Formulas over a table's columns. They are parsed and walked here, never run, and a gap in gives a gap out."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from workbench import limits
from workbench.analyses.tables.preparation.values import compared, containing, day_number, equal_to, magnitudes
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.tables.censoring import GAP, Bounds
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.fills import is_wholly_modelled
from workbench.models.tables.limit_arithmetic import (
    COMPARISONS,
    added,
    divided,
    from_zero,
    multiplied,
    negated,
    rising,
    stepped,
    subtracted,
)
from workbench.models.tables.row_set import RowSet
from workbench.wording import listed

_LENGTH = limits.Limit(2000, "characters")
_TEXT = r""""([^"]*)"|'([^']*)'|“([^”]*)”"""
_TOKEN = re.compile(rf"\[([^\]]+)\]|{_TEXT}|[\d.]+(?:[eE][+-]?\d+)?|([^\W\d]\w*)(\s*\()?|[<>!=]+|\S")
_SPELLINGS = {"=": "==", "<>": "!=", "^": "**", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
_JOINTS = ("and", "or", "not")
_ANSWERS = ("no", "yes")
_ARITHMETIC = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.Mod: np.mod,
}  # fmt: skip
_COMPARISONS = {
    ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal,
    ast.Gt: np.greater, ast.GtE: np.greater_equal,
}  # fmt: skip
_MIRRORED: dict[np.ufunc, np.ufunc] = {
    np.less: np.greater,
    np.greater: np.less,
    np.less_equal: np.greater_equal,
    np.greater_equal: np.less_equal,
}
_OF_ONE_NUMBER: dict[str, Callable[[Floats], Floats]] = {
    "abs": np.abs, "sqrt": np.sqrt, "ln": np.log, "log": np.log, "log10": np.log10, "exp": np.exp,
    "floor": np.floor, "ceil": np.ceil,
}  # fmt: skip
_OF_A_DATE: dict[str, Callable[[Any], Any]] = {
    "year": lambda dates: dates.astype("datetime64[Y]").astype(int) + 1970,
    "month": lambda dates: dates.astype("datetime64[M]").astype(int) % 12 + 1,
    "day": lambda dates: (dates.astype("datetime64[D]") - dates.astype("datetime64[M]")).astype(int) + 1,
    "weekday": lambda dates: (dates.astype("datetime64[D]").astype(int) + 3) % 7 + 1,
    "hour": lambda dates: dates.astype("datetime64[h]").astype(int) % 24,
}
_WITH_LIMITS = {ast.Add: added, ast.Sub: subtracted, ast.Mult: multiplied, ast.Div: divided}
FUNCTIONS = ("if", "missing", "is_limit", "limit", "contains", "round", "min", "max", *_OF_ONE_NUMBER, *_OF_A_DATE)

Value = Column | str


def computed_column(name: str, formula: str, table: Dataset) -> Column:
    try:
        _LENGTH.check(len(formula), "The formula")
        walker = _Walker(table)
        with np.errstate(all="ignore"):
            column = walker.column(walker.value(walker.parse(formula), 0))
    except InputError as error:
        raise InputError(str(error), "formula") from error
    predictions = [used for used in walker.names.values() if isinstance(used, Column) and is_wholly_modelled(used)]
    shaped_by = [used.trained_on for used in walker.names.values() if isinstance(used, Column) and used.trained_on]
    filled = [used.filled for used in walker.names.values() if isinstance(used, Column) and used.filled is not None]
    return replace(
        column,
        name=name,
        trained_on=reduce(RowSet.union, shaped_by) if shaped_by else None,
        filled=np.logical_or.reduce(filled) & ~column.is_missing() if filled and not predictions else None,
    )


def columns_in(formula: str, table: Dataset) -> list[Column]:
    walker = _Walker(table)
    walker.parse(formula)
    return list(dict.fromkeys(used for used in walker.names.values() if isinstance(used, Column)))


def as_written(name: str) -> str:
    """A column's name in a formula."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _JOINTS else f"[{name}]"


def truth(column: Column) -> Floats:
    """1 for yes, 0 for no, and NaN where it is not known."""
    if column.kind != "category" or not set(column.states) <= set(_ANSWERS):
        raise InputError("A condition is needed here, such as age >= 18.", "formula")
    return np.array([*map(_ANSWERS.index, column.states), np.nan])[column.values]


def _answer(holds: Any, unknown: Any) -> Column:
    return Column.of_categories("", np.where(unknown, -1, holds), _ANSWERS)


class _Walker:
    """Columns and quoted text are replaced by plain names before parsing, so that any name can be used."""

    def __init__(self, table: Dataset) -> None:
        self._table = table
        self.names: dict[str, Value] = {}

    def parse(self, formula: str) -> ast.expr:
        try:
            return ast.parse(" ".join(map(self._word, _TOKEN.finditer(formula.lstrip("= ")))), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError(
                "The formula cannot be read. Check its brackets, and put [square brackets] around a name with spaces."
            ) from None

    def _word(self, token: re.Match[str]) -> str:
        bracketed, *texts, bare, opening = token.groups()
        if bare and bare.lower() in _JOINTS:
            return bare.lower() + (opening or "")
        if opening:
            if bare.lower() not in FUNCTIONS:
                raise InputError(f"There is no function “{bare}”. The functions are {listed(FUNCTIONS, 30)}.")
            return f"_{bare.lower()}("
        text = next((text for text in texts if text is not None), None)
        if text is None and not (bracketed or bare):
            return _SPELLINGS.get(token[0], token[0])
        self.names[name := f"v{len(self.names)}"] = self._table.column(bracketed or bare) if text is None else text
        return name

    def value(self, node: ast.expr, depth: int) -> Value:
        limits.NESTING.check(depth, "The formula")

        def of(part: ast.expr) -> Value:
            return self.value(part, depth + 1)

        match node:
            case ast.Name(id=name):
                return self.names[name]
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e308:
                return Column.of_numbers("", np.full(self._table.rows, float(number)))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=part):
                bounds = self._bounds(of(part))
                return Column.of_bounds("", negated(bounds) if isinstance(sign, ast.USub) else bounds)
            case ast.UnaryOp(op=ast.Not(), operand=part):
                holds = truth(self.column(of(part)))
                return _answer(holds == 0, np.isnan(holds))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _ARITHMETIC:
                sides = [of(left), of(right)]
                if _any_limits(sides) and type(operator) in _WITH_LIMITS:
                    return Column.of_bounds("", _WITH_LIMITS[type(operator)](*map(self._bounds, sides)))
                return _finite(_ARITHMETIC[type(operator)](*map(self._numbers, sides)))
            case ast.BoolOp(op=joint, values=parts):
                return _joined([self.column(of(part)) for part in parts], isinstance(joint, ast.Or))
            case ast.Compare(left=left, ops=tests, comparators=rest) if all(type(t) in _COMPARISONS for t in tests):
                sides = [of(part) for part in (left, *rest)]
                return _joined([self._compared(sides[at], test, sides[at + 1]) for at, test in enumerate(tests)], False)
            case ast.Call(func=ast.Name(id=name), args=parts, keywords=[]) if name.startswith("_"):
                return self._call(name[1:], [of(part) for part in parts])
        raise InputError("The formula may use + - * / ^, comparisons, and, or, not, and functions, but nothing else.")

    def column(self, value: Value) -> Column:
        if isinstance(value, Column):
            return value
        return Column.of_categories("", np.full(self._table.rows, 0 if value else -1), [value] if value else [])

    def _bounds(self, value: Value) -> Bounds:
        if isinstance(value, Column) and value.limits is not None:
            return value.stated_bounds()
        return Bounds.exactly(self._numbers(value))

    def _numbers(self, value: Value) -> Floats:
        """NaN for a limit, which the step then reports."""
        if isinstance(value, str) and (day := day_number(value)) is not None:
            return np.full(self._table.rows, day)
        column = self.column(value)
        if column.kind in ("number", "date"):
            return magnitudes(column if column.limits is None else column.with_gaps(column.is_limit()))
        if column.states == _ANSWERS:
            return truth(column)
        raise InputError(f"“{value if isinstance(value, str) else column.name}” is not a number or a date.")

    def _compared(self, left: Value, test: ast.cmpop, right: Value) -> Column:
        compare, is_equality = _COMPARISONS[type(test)], isinstance(test, ast.Eq | ast.NotEq)
        if isinstance(left, str) != isinstance(right, str):
            column, text = (right, left) if isinstance(left, str) else (left, right)
            assert isinstance(column, Column) and isinstance(text, str)
            if is_equality and column.kind == "text":
                return _answer(compare(equal_to(column, text), True), column.is_missing())
            holds = compared(column, _MIRRORED.get(compare, compare) if isinstance(left, str) else compare, text)
            if holds is None:
                raise InputError(f"“{text}” is not a value of “{column.name}”. {listed(column.states, 12)}".strip())
            return _answer(holds == 1, np.isnan(holds))
        first, second = self.column(left), self.column(right)
        unknown = first.is_missing() | second.is_missing()
        if is_equality and {first.kind, second.kind} <= {"category", "text"}:
            return _answer(compare(*_shared_codes(first, second)[:2]), unknown)
        if _any_limits([first, second]):
            holds = COMPARISONS[compare](self._bounds(first), self._bounds(second))
            return _answer(holds == 1, np.isnan(holds))
        return _answer(compare(self._numbers(first), self._numbers(second)), unknown)

    def _call(self, name: str, parts: list[Value]) -> Column:
        match name, parts:
            case "sqrt" | "ln" | "log" | "log10" | "exp", [part] if _any_limits(parts):
                bounds = self._bounds(part) if name == "exp" else from_zero(self._bounds(part))
                return Column.of_bounds("", rising(_OF_ONE_NUMBER[name], bounds))
            case _, [part] if name in _OF_ONE_NUMBER:
                return _finite(_OF_ONE_NUMBER[name](self._numbers(part)))
            case _, [Column(kind="date") as dates] if name in _OF_A_DATE:
                return _finite(np.where(dates.is_missing(), np.nan, _OF_A_DATE[name](dates.values)))
            case "round", [part, *digits] if len(digits) < 2:
                scale = 10 ** self._numbers(digits[0]) if digits else 1
                return Column.of_bounds("", stepped(partial(_rounded, scale=scale), self._bounds(part)))
            case "min" | "max", [_, _, *_]:
                extreme = partial(stepped, np.minimum if name == "min" else np.maximum)
                return Column.of_bounds("", reduce(extreme, map(self._bounds, parts)))
            case "is_limit", [Column() as column]:
                return _answer(column.is_limit(), column.is_missing())
            case "limit", [Column(kind="number") as column]:
                return _finite(np.where(column.as_bounds().is_unstated(), np.nan, column.stand_ins()))
            case "missing", [Column() as column]:
                return _answer(column.is_missing(), False)
            case "contains", [Column() as column, str() as text]:
                return _answer(containing(column, text), column.is_missing())
            case "if", [condition, then, otherwise]:
                return _chosen(truth(self.column(condition)), self.column(then), self.column(otherwise))
        raise InputError(f"{name}(…) was given the wrong number or kind of values.")


def _any_limits(parts: list[Value]) -> bool:
    return any(isinstance(part, Column) and part.limits is not None for part in parts)


def _rounded(numbers: Floats, scale: Floats | int) -> Floats:
    """Halves go away from zero, as in a spreadsheet."""
    return np.sign(numbers) * np.floor(np.abs(numbers) * scale + 0.5) / scale


def _finite(numbers: Floats) -> Column:
    return Column.of_numbers("", np.where(np.isfinite(numbers), numbers + 0.0, np.nan))


def _joined(conditions: list[Column], is_or: bool) -> Column:
    """One deciding answer settles it, even if the others are unknown."""
    truths = np.array([truth(condition) for condition in conditions])
    decided = (truths == is_or).any(axis=0)
    return _answer(decided == is_or, ~decided & np.isnan(truths).any(axis=0))


def _shared_codes(first: Column, second: Column) -> tuple[Any, Any, tuple[str, ...]]:
    (codes, labels), (other_codes, other_labels) = first.categories(), second.categories()
    index = {label: code for code, label in enumerate(dict.fromkeys([*labels, *other_labels]))}
    return codes, recoded(other_codes, [index[label] for label in other_labels]), tuple(index)


def _chosen(holds: Floats, then: Column, otherwise: Column) -> Column:
    """Empty text on one side gives a gap."""
    filled = [side for side in (then, otherwise) if side.kind != "category" or side.states]
    if {side.kind for side in filled} == {"number"}:
        yes, no = (side.as_bounds() if side in filled else GAP for side in (then, otherwise))
        return Column.of_bounds("", yes.where(holds == 1, no).where(~np.isnan(holds), GAP))
    if {side.kind for side in filled} == {"date"}:
        gap = np.array("NaT", filled[0].values.dtype)
        first, second = (side.values if side in filled else gap for side in (then, otherwise))
        return Column("", "date", np.where(np.isnan(holds), gap, np.where(holds == 1, first, second)))
    first, second, states = _shared_codes(then, otherwise)
    return Column.of_categories("", np.where(np.isnan(holds), -1, np.where(holds == 1, first, second)), states)
