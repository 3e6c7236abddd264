"""Blocks of `name = value;` fields, as in Hugin's and Netica's files."""

from dataclasses import dataclass, field

from workbench.arrays import Floats
from workbench.formats.networks.tokens import Tokens, parse_numbers, unquote


@dataclass
class Fields:
    """A block, with the words that `head` it. Values lose their parentheses.

    `table` is the field of probabilities, and `formulas` its text where Hugin gives distributions instead.
    """

    position: int
    head: list[str]
    values: dict[str, list[str]] = field(default_factory=dict)
    table: Floats | None = None
    formulas: str = ""
    blocks: list["Fields"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.head[0].lower()

    def words(self, key: str) -> list[str]:
        return self.values.get(key, [])

    def text(self, key: str) -> str:
        return "".join(self.words(key))

    def numbers(self, key: str) -> Floats:
        return parse_numbers(" ".join(self.words(key)))

    def inner(self, kind: str) -> list["Fields"]:
        return [block for block in self.blocks if block.kind == kind]


def read_fields(tokens: Tokens, table_key: str, block: Fields, depth: int = 0) -> Fields:
    """Fills `block` up to its closing brace, or at depth 0 to the end of the file. Keys are put in lower case."""
    tokens.check_depth(depth)
    while not tokens.accept("}" if depth else ""):
        if tokens.accept(";"):
            continue
        position, word = tokens.position, tokens.name()
        if not tokens.accept("="):
            inner = Fields(position, [word, *tokens.names_until("{", ",|()")])
            block.blocks.append(read_fields(tokens, table_key, inner, depth + 1))
        elif word.lower() == table_key and table_key == "data" and (formulas := tokens.formulas()):
            block.formulas = formulas
        elif word.lower() == table_key:
            block.table = tokens.nested_numbers()
        else:
            block.values[word.lower()] = _value(tokens)
    return block


def _value(tokens: Tokens) -> list[str]:
    """An empty place in a list, as in `(, "b")`, stays as an empty word."""
    words, previous = [], ""
    while (token := tokens.next) != ";":
        if token in ("=", "}"):
            raise tokens.unexpected("“;”")
        tokens.take()
        if token == "{":
            tokens.skip_block()
        elif token not in ("(", ")", ","):
            words.append(unquote(token))
        elif previous + token in ("(,", ",,", ",)"):
            words.append("")
        previous = token
    return words
