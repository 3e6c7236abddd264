"""Numbers as people type them into a field or a cell."""

import re
import unicodedata
from decimal import Decimal

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def typed_number(text: str, percent: bool = False) -> int | float:
    """Reads `1,000`, `0,5`, `1e-6`, `1/3` and `95 %`. With `percent` the sign is implied. Raises ValueError."""
    text = "".join(text.split()).replace("−", "-")
    scale = 100 if percent or text.endswith("%") else 1
    text = text.removesuffix("%")
    text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text.replace(",", ".")
    numerator, _, denominator = text.partition("/")
    try:
        value = Decimal(numerator) / Decimal(denominator or 1) / scale
        return int(value) if abs(value) < 2**63 and value == int(value) else float(value)
    except ArithmeticError:
        raise ValueError(text) from None


def typed_amount(text: str) -> int | float:
    """Also reads money as spreadsheets show it: `$500`, `-200 €`, and `(70)` for a loss. Raises ValueError."""
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Sc").strip()
    return typed_number(f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text)


def number_as_typed(value: float, percent: bool = False) -> str:
    if percent:
        return f"{(Decimal(str(value)) * 100).normalize():f} %"
    return f"{int(value):,}" if abs(value) < 2**63 and value == int(value) else str(value)
