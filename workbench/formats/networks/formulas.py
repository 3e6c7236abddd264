"""The formulas of Hugin's and GeNIe's number nodes. They are evaluated, never run, and only as far as they are linear.

A value is a constant, plus multiples of the numeric parents, plus normal noise; or the exponential of such a sum.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from workbench import limits
from workbench.errors import InputError

_TOKEN = re.compile(r'(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|"[^"]*"|<=|>=|<>|!=|==|\S')
_COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LEVELS = (tuple(_COMPARISONS), ("+", "-"), ("*", "/"), ("^",))
_OF_CONSTANTS: Mapping[str, Callable[..., float]] = {
    "sqrt": math.sqrt,
    "abs": abs,
    "log10": math.log10,
    "pow": math.pow,
    "min": min,
    "max": max,
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "not": operator.not_,
}
_FRAMES_FOR_A_LEVEL = 3
"""How many levels of nesting one bracket counts as, since each takes several calls to read."""


class Call(NamedTuple):
    """A function, or with the name "" a chain whose arguments are a formula, a sign, a formula and so on."""

    name: str
    arguments: Sequence["Formula"]


Formula: TypeAlias = Call | str


@dataclass(frozen=True)
class Linear:
    """`states` are those of the discrete parent whose index this is."""

    constant: float = 0.0
    slopes: Mapping[str, float] = field(default_factory=dict)
    variance: float = 0.0
    exponentiated: bool = False
    states: Sequence[str] = ()

    @property
    def is_constant(self) -> bool:
        return not (self.variance or self.exponentiated or any(self.slopes.values()))


class Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)[::-1]

    def whole(self) -> Formula:
        formula = self._chain(0, 0)
        if self._tokens:
            raise InputError(f"cannot be read from “{self._tokens[-1][:40]}” on")
        return formula

    def each(self) -> list[Formula]:
        """Function calls one after another, in any brackets."""
        found = []
        while self._tokens:
            if not (self._accept("(") or self._accept(")")):
                found.append(self._operand(0))
        return found

    def _accept(self, token: str) -> bool:
        if found := bool(self._tokens) and self._tokens[-1] == token:
            self._tokens.pop()
        return found

    def _chain(self, level: int, depth: int) -> Formula:
        if level == len(_LEVELS):
            return self._operand(depth)
        parts = [self._chain(level + 1, depth)]
        while self._tokens and self._tokens[-1] in _LEVELS[level]:
            parts += [self._tokens.pop(), self._chain(level + 1, depth)]
        return parts[0] if len(parts) == 1 else Call("", parts)

    def _operand(self, depth: int) -> Formula:
        limits.NESTING.check(depth, "is nested so deeply that it")
        depth += _FRAMES_FOR_A_LEVEL
        if not self._tokens:
            raise InputError("ends too early")
        token = self._tokens.pop()
        if token in ("-", "+"):
            return Call("", ["0", token, self._chain(len(_LEVELS) - 1, depth)])
        if token != "(" and not self._accept("("):
            return token
        arguments = [self._chain(0, depth)]
        while token != "(" and self._accept(","):
            arguments.append(self._chain(0, depth))
        if not self._accept(")"):
            raise InputError("lacks a closing bracket")
        return arguments[0] if token == "(" else Call(token, arguments)


class Evaluator:
    """`spread` turns the second argument of `Normal` into a variance. Each problem is the end of a sentence."""

    def __init__(self, parents: Mapping[str, Linear], spread: Callable[[float], float]) -> None:
        self._parents = parents
        self._spread = spread

    def value(self, formula: Formula) -> Linear:
        if isinstance(formula, str):
            return self._word(formula)
        try:
            return self._call(formula) if formula.name else self._chain(formula.arguments)
        except (ArithmeticError, ValueError, TypeError, IndexError):
            raise InputError(f"has no value for some arguments of {formula.name or 'its arithmetic'}") from None

    def _word(self, word: str) -> Linear:
        if word in self._parents:
            return self._parents[word]
        if not (word[0].isdecimal() or word[0] == "."):
            raise InputError(f"uses “{word[:40]}”, which is not one of its parents")
        try:
            return Linear(float(word))
        except ValueError:
            raise InputError(f"uses “{word[:40]}”, which is not a number") from None

    def _chain(self, parts: Sequence[Formula]) -> Linear:
        if parts[1] in _COMPARISONS and len(parts) == 3:
            return Linear(float(_COMPARISONS[str(parts[1])](*self._compared(parts[0], parts[2]))))
        total = self.value(parts[0])
        for sign, formula in zip(parts[1::2], parts[2::2], strict=True):
            total = _combined(total, str(sign), self.value(formula))
        return total

    def _compared(self, *sides: Formula) -> list[float]:
        """A state's name in quotation marks stands for its index."""
        values = [None if isinstance(side, str) and side[0] == '"' else self.value(side) for side in sides]
        states = next((value.states for value in values if value is not None), ())
        found = []
        for side, value in zip(sides, values, strict=True):
            if value is None and str(side)[1:-1] not in states:
                raise InputError(f"compares with {str(side)[:40]}, which is not a state of that parent")
            found.append(states.index(str(side)[1:-1]) if value is None else _constant(value, "compares a number"))
        return found

    def _call(self, call: Call) -> Linear:
        name = call.name.lower()
        first, *rest = call.arguments
        if name in ("if", "choose"):
            choice = _constant(self.value(first), "chooses by a number")
            place = int(not choice) if name == "if" else range(len(rest)).index(choice)  # type: ignore[arg-type]
            return self.value(rest[place])
        if name == "switch":
            pairs = zip(rest[::2], rest[1::2], strict=False)
            matching = (then for case, then in pairs if operator.eq(*self._compared(first, case)))
            return self.value(next(matching, None) or rest[len(rest) // 2 * 2])
        if name not in ("normal", "lognormal", "exp", "ln", "log", *_OF_CONSTANTS):
            raise InputError(f"uses {call.name[:40]}, where only normal noise can be")
        value, *others = map(self.value, call.arguments)
        if name in ("normal", "lognormal"):
            (spread,) = others
            size = _constant(spread, "has noise whose size depends on a number")
            if size < 0:
                raise InputError("has noise of a negative size")
            return replace(_sum(value, Linear(variance=self._spread(size))), exponentiated=name == "lognormal")
        if name == "exp" and not value.exponentiated:
            return Linear(math.exp(value.constant)) if value.is_constant else replace(value, exponentiated=True)
        if name in ("ln", "log") and value.exponentiated:
            return replace(value, exponentiated=False)
        constants = [_constant(each, f"takes {call.name[:40]} of a number") for each in (value, *others)]
        return Linear(float(_OF_CONSTANTS.get(name, math.log)(*constants)))


def _constant(value: Linear, problem: str) -> float:
    if not value.is_constant:
        raise InputError(problem)
    return value.constant


def _combined(left: Linear, sign: str, right: Linear) -> Linear:
    if sign in ("+", "-"):
        return _sum(left, right if sign == "+" else _times(right, -1))
    if sign == "*":
        left, right = sorted((left, right), key=lambda value: value.is_constant)
        return _times(left, _constant(right, "multiplies numbers by each other"))
    if sign == "/":
        return _times(left, 1 / _constant(right, "divides by a number"))
    if sign == "^":
        return Linear(math.pow(*(_constant(value, "raises a number to a power") for value in (left, right))))
    raise InputError("has comparisons in a row")


def _sum(left: Linear, right: Linear) -> Linear:
    _refuse_exponentials(left, right)
    slopes = {name: left.slopes.get(name, 0.0) + right.slopes.get(name, 0.0) for name in {*left.slopes, *right.slopes}}
    return Linear(left.constant + right.constant, slopes, left.variance + right.variance)


def _times(value: Linear, factor: float) -> Linear:
    _refuse_exponentials(value)
    slopes = {name: slope * factor for name, slope in value.slopes.items()}
    return Linear(value.constant * factor, slopes, value.variance * factor**2)


def _refuse_exponentials(*values: Linear) -> None:
    if any(value.exponentiated for value in values):
        raise InputError("computes with an exponential, or with a parent on a log scale without taking its logarithm")
