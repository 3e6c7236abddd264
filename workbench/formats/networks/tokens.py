"""A cursor over the text of a network file, which knows its line for error messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_ESCAPE = re.compile(r'\\(["\\nrt]|\r?\n[ \t]*)')
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}
_ESCAPES = {ord(character): "\\" + letter for letter, character in _ESCAPED.items()}
_TOO_DEEP = re.compile(rf"\((?:\s*+\(){{{limits.NESTING.most}}}")
_NOT_GIVEN = ("@undef", "@imposs", "*")


def quote(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def unquote(token: str) -> str:
    """A backslash at the end of a line continues the string."""
    if len(token) > 1 and token[0] == token[-1] == '"':
        return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], ""), token[1:-1])
    return token


def parse_numbers(text: str) -> Floats:
    try:
        return np.array(text.replace(",", " ").split(), dtype=np.float64)
    except ValueError as error:
        raise InputError(f"{str(error)[:90]}. Write numbers like 0.25.") from None


def on_line(line: int, problem: object) -> InputError:
    return InputError(f"line {line}: {str(problem).removesuffix('.')}.")


class Tokens:
    """A token is a quoted string, one of `punctuation`, or a run of anything else; "" is the end of the file.

    Comments are as in C, and also run from `remark`, if there is one, to the end of the line.
    """

    def __init__(self, text: str, punctuation: str, progress: Progress, remark: str = "") -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.text, self._punctuation, self._progress = text, punctuation, progress
        marks = re.escape(punctuation)
        comment = r"//[^\n]*|/\*.*?(?:\*/|\Z)" + (rf"|{remark}[^\n]*" if remark else "")
        self._comment = re.compile(comment, re.DOTALL)
        self._token = re.compile(
            rf'(?:\s+|{comment})*+({_QUOTED}|[{marks}"]|(?:[^\s{marks}{remark}"/]++|/(?![/*]))++|)', re.DOTALL
        )
        self._numbers = re.compile(rf"(?:[-+.\deE\s,]+|{comment})*+", re.DOTALL)
        self._nested_numbers = re.compile(rf"(?:[-+.\deE\s,()]+|{comment})*+", re.DOTALL)
        self._advance(0)
        if deep := _TOO_DEEP.search(text):
            with self.at(deep.start()):
                limits.NESTING.check(limits.NESTING.most + 1, "the file")

    def _advance(self, position: int) -> None:
        self._progress.check()
        match = self._token.match(self.text, position)
        assert match is not None
        self.next: str = match[1]
        self.position, self._end = match.span(1)

    def take(self) -> str:
        token = self.next
        if not token:
            raise self.error("the file ends too early. It may have been cut short")
        if token == '"':
            raise self.error("a quotation mark is never closed. Add the closing one")
        self._advance(self._end)
        return token

    def accept(self, token: str) -> bool:
        """Takes the next token if it is this one, in any letter case."""
        if found := self.next.lower() == token:
            self._advance(self._end)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"“{token}”")

    def name(self) -> str:
        if len(self.next) == 1 and self.next in self._punctuation:
            raise self.unexpected("a name")
        return unquote(self.take())

    def names_until(self, closing: str, separators: str = ",") -> list[str]:
        names = []
        while not self.accept(closing):
            if len(self.next) == 1 and self.next in separators:
                self.take()
            else:
                names.append(self.name())
        return names

    def numbers(self) -> Floats:
        """All the numbers that follow, apart by commas or spaces, in one step."""
        return self._run_of(self._numbers)

    def so_many_numbers(self, count: int) -> Floats:
        return self._run_of(re.compile(rf"(?:(?:\s+|{self._comment.pattern})*+[-+.\deE]++){{0,{count}}}+", re.DOTALL))

    def nested_numbers(self) -> Floats:
        """The numbers up to a semicolon, whatever parentheses they are in. One marked as not given is NaN."""
        parts = [self._run_of(self._nested_numbers)]
        while self.next in _NOT_GIVEN:
            self.take()
            parts += [np.full(1, np.nan), self._run_of(self._nested_numbers)]
        if not self.accept(";"):
            raise self.unexpected("a number or “;”")
        return np.concatenate(parts)

    def formulas(self) -> str:
        """The text up to a semicolon, without its comments, if it begins with a function; otherwise nothing."""
        comment = self._comment.pattern
        start = rf"(?:[\s(]+|{comment})*+[A-Za-z]++\s*+\("
        match = re.compile(rf"{start}(?:{comment}|[^;])*+", re.DOTALL).match(self.text, self.position)
        if match is None:
            return ""
        self._advance(match.end())
        self.expect(";")
        return self._comment.sub(" ", match[0])

    def _run_of(self, pattern: re.Pattern[str]) -> Floats:
        match = pattern.match(self.text, self.position)
        assert match is not None
        try:
            numbers = parse_numbers(self._comment.sub(" ", match[0]).replace("(", " ").replace(")", " "))
        except InputError as error:
            raise self.error(str(error)) from None
        self._advance(match.end())
        return numbers

    def skip_block(self) -> None:
        """Passes over what follows an opening brace, and its closing one."""
        depth = 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self.take(), 0)
            self.check_depth(depth)

    def check_depth(self, depth: int) -> None:
        if depth > limits.NESTING.most:
            with self.at(self.position):
                limits.NESTING.check(depth, "the file")

    @contextmanager
    def at(self, position: int) -> Iterator[None]:
        """Gives any problem inside the line of this position."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error), position) from None

    def unexpected(self, wanted: str) -> InputError:
        found = f"“{self.next[:40]}”" if self.next else "the end of the file"
        return self.error(f"expected {wanted} but found {found}")

    def error(self, message: str, position: int | None = None) -> InputError:
        return on_line(self.text.count("\n", 0, self.position if position is None else position) + 1, message)
