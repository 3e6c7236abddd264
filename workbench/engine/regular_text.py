"""Compiled loops that turn regular delimited text into columns, laid out as Arrow lays them out.

They read and write whole words, so every array of bytes needs `SLACK` spare ones at its end.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.cpython.unsafe.numbers import trailing_zeros

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel

SLACK = 64
_LINE_END, _RETURN, _QUOTE, _MINUS = b'\n\r"-'
_ONE, _MIXER = np.uint64(1), np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_FEWEST_SLOT_BITS = 12
_EVERY_BYTE = 0x0101010101010101
# The last power of ten that a float holds exactly.
_MOST_DIGITS = 22
_SIGNED_POWERS = np.array([float(sign * 10**power) for power in range(_MOST_DIGITS + 1) for sign in (1, -1)])


def _intrinsic(declaration: Callable[..., Any]) -> Callable[..., Any]:
    """For an instruction that Python has no words for."""
    return extending.intrinsic(declaration)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


@_intrinsic
def _word(typing: Any, text: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.uint64(text, types.int64), build


@_intrinsic
def _put_word(typing: Any, text: Any, place: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.void(text, types.int64, types.uint64), build


@_intrinsic
def _matches(typing: Any, text: Any, place: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `place`, set where it equals `byte`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        half, whole = ir.VectorType(ir.IntType(8), 32), ir.IntType(64)
        wanted = builder.insert_element(half(None), arguments[2], ir.IntType(32)(0))
        wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), 32)(None))
        first, bits = _pointer(context, builder, signature, arguments, half), whole(0)
        for index in range(2):
            equal = builder.icmp_unsigned("==", builder.load(builder.gep(first, [whole(index)]), align=1), wanted)
            found = builder.zext(builder.bitcast(equal, ir.IntType(32)), whole)
            bits = builder.or_(bits, builder.shl(found, whole(32 * index)))
        return bits

    return types.uint64(text, types.int64, types.uint8), build


@_intrinsic
def _ones(typing: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@_intrinsic
def _multiply_add(typing: Any, first: Any, second: Any, third: Any) -> Any:
    """Rounds once."""
    real = types.float64
    return real(real, real, real), lambda context, builder, signature, arguments: builder.fma(*arguments)


@kernel
def find_cells(text: Array, separator: int, quoted: bool, width: int, ends: Integers) -> tuple[int, bool]:
    """Fills `ends` with -1 and the place after each cell. Gives the rows, 0 if irregular, and whether all is ASCII.

    In regular text each line has `width` cells, and quotes only enclose whole cells that have no quotes inside.
    """
    cells = lines = 0
    inside = after_return = after_closing = faults = all_bits = np.uint64(0)
    after_mark = _ONE
    ends[0] = -1
    for block in range(0, len(text) - SLACK, 64):
        line_ends, returns = _matches(text, block, _LINE_END), _matches(text, block, _RETURN)
        marks = _matches(text, block, separator) | line_ends
        quotes = _matches(text, block, _QUOTE) if quoted else np.uint64(0)
        within = quotes
        for shift in range(6):
            within ^= within << np.uint64(1 << shift)
        within ^= inside
        marks &= ~within
        closing = quotes & ~within
        faults |= line_ends & within
        faults |= (returns << _ONE | after_return) & ~line_ends
        faults |= quotes & within & ~(marks << _ONE | after_mark)
        faults |= (closing << _ONE | after_closing) & ~(marks | returns)
        last = np.uint64(63)
        after_mark, after_return, after_closing = marks >> last, returns >> last, closing >> last
        inside = np.uint64(0) - (within >> last)
        lines += _ones(line_ends)
        for step in range(8):
            all_bits |= _word(text, block + 8 * step)
        # Writing in eights, past the last mark, spares the processor a wrong guess at the length of the loop.
        count = _ones(marks)
        for first in range(cells + 1, cells + 1 + count, 8):
            for cell in range(8):
                ends[np.uint64(first + cell)] = block + np.int64(trailing_zeros(marks))
                marks &= marks - _ONE
        cells += count
    if faults or cells != lines * width:
        return 0, False
    for line in range(lines):
        if text[ends[(line + 1) * width]] != _LINE_END:
            return 0, False
    return lines, not all_bits >> np.uint64(7) & np.uint64(_EVERY_BYTE)


# The helpers have no branches, or numba would count references to their arrays at every cell.
@inlined
def _cell(ends: Integers, cell: int) -> tuple[Any, Any, Any]:
    """Its start, its length, and whether anything was typed."""
    start, stop = np.int64(ends[np.uint64(cell)]) + 1, np.int64(ends[np.uint64(cell + 1)])
    return start, stop - start, stop > start


@inlined
def _contents(text: Array, start: int, length: int, quoted: bool) -> tuple[Any, Any, Any]:
    """The same without a carriage return or quotes. Two quotes alone count as typed."""
    length -= text[np.uint64(max(start + length - 1, 0))] == _RETURN
    enclosed = np.int64(quoted & (text[np.uint64(start)] == _QUOTE))
    return start + enclosed, length - 2 * enclosed, length > 0


@inlined
def _beginning(text: Array, start: int, length: int) -> np.uint64:
    return _word(text, start) & _FIRST_BYTES[np.uint64(min(length, 8))]


@kernel
def copy_cells(
    text: Array, ends: Integers, quoted: bool, width: int, columns: Integers, spelled: Array, offsets: Integers,
    present: Array,
) -> int:  # fmt: skip
    """Puts the cells of `columns` end to end in `spelled`, and gives the bytes used."""
    rows, place = present.shape[1], 0
    for index in range(len(columns)):
        column = columns[index]
        for row in range(rows):
            start, length, typed = _cell(ends, row * width + column)
            if quoted | (column == width - 1):
                start, length, typed = _contents(text, start, length, quoted)
            offsets[index, row], present[index, row] = place, typed
            _put_word(spelled, place, _word(text, start))
            _put_word(spelled, place + 8, _word(text, start + 8))
            if length > 16:
                for step in range(16, length, 8):
                    _put_word(spelled, place + step, _word(text, start + step))
            place += length
        offsets[index, rows] = place
    return place


@kernel
def encode_cells(
    text: Array, ends: Integers, quoted: bool, width: int, columns: Integers, spelled: Array, offsets: Integers,
    present: Array, codes: Integers, firsts: Integers,
) -> int:  # fmt: skip
    """Numbers each column's spellings in the order in which they appear, and gives the bytes used in `spelled`.

    The spellings of column `index` lie between `offsets[firsts[index]]` and `offsets[firsts[index + 1]]`.
    """
    rows, bits = present.shape[1], _FEWEST_SLOT_BITS
    while 1 << bits < 2 * rows:
        bits += 1
    # A slot holds a spelling's number over all columns, so one from an earlier column counts as free.
    slots, keys = np.full(1 << bits, -1, np.int32), np.empty((rows, 2), np.uint64)
    shift, wrap = np.uint64(64 - bits), np.uint64((1 << bits) - 1)
    count = place = offsets[0] = 0
    for index in range(len(columns)):
        column, first = columns[index], count
        firsts[index] = first
        for row in range(rows):
            start, length, typed = _cell(ends, row * width + column)
            if quoted | (column == width - 1):
                start, length, typed = _contents(text, start, length, quoted)
            present[index, row] = typed
            if not typed:
                codes[index, row] = 0
                continue
            key = _beginning(text, start, length)
            if length > 8:
                for step in range(8, length, 8):
                    key = (key ^ key >> np.uint64(29)) * _MIXER + _beginning(text, start + step, length - step)
            slot = (key ^ key >> np.uint64(29)) * _MIXER >> shift
            code = slots[slot] - first
            while code >= 0:
                differ = (keys[np.uint64(code), 0] ^ key) | (keys[np.uint64(code), 1] ^ np.uint64(length))
                if length > 8 and not differ:
                    # Equal keys and equal later words leave the first words no room to differ.
                    for step in range(8, length, 8):
                        known = _beginning(spelled, offsets[first + code] + step, length - step)
                        differ |= known ^ _beginning(text, start + step, length - step)
                if not differ:
                    break
                slot = (slot + _ONE) & wrap
                code = slots[slot] - first
            if code < 0:
                code = count - first
                slots[slot], keys[code, 0], keys[code, 1] = count, key, length
                for step in range(0, length, 8):
                    _put_word(spelled, place + step, _word(text, start + step))
                count, place = count + 1, place + length
                offsets[count] = place
            codes[index, row] = code
    firsts[-1] = count
    return place


@inlined
def _digits(text: Array, start: Any, count: Any, point: Any) -> tuple[Any, Any]:
    """The value of up to eight digits, passing over the byte at `point`, and bits that are set if one is no digit."""
    before = _FIRST_BYTES[np.uint64(min(max(point, 0), 8))]
    word = _word(text, start) & before | _word(text, start + 1) & ~before
    half = np.uint64(4 * (8 - count))
    word = (word ^ np.uint64(0x30 * _EVERY_BYTE)) << half << half
    faults = (word | word + np.uint64(0x76 * _EVERY_BYTE)) & np.uint64(_EVERY_BYTE) << np.uint64(7)
    word = (word * np.uint64(10 << 8 | 1) >> np.uint64(8)) & np.uint64(0x00FF00FF00FF00FF)
    word = (word * np.uint64(100 << 16 | 1) >> np.uint64(16)) & np.uint64(0x0000FFFF0000FFFF)
    return np.int64(word * np.uint64(10_000 << 32 | 1) >> np.uint64(32)), faults


@inlined
def _quotient(whole: int, power: float) -> Any:
    """Correctly rounded, or NaN if it lies too near the middle between two floats to tell."""
    rounded = np.float64(whole)
    rough = rounded / power
    # The remainder of a division is exact, which leaves the correction a relative error below 2⁻⁵¹.
    correction = (_multiply_add(-rough, power, rounded) + (whole - np.int64(rounded))) / power
    low, high = rough + correction * (1 - 2.0**-48), rough + correction * (1 + 2.0**-48)
    return low if low == high else np.nan


@kernel
def read_decimals(text: Array, starts: Integers, mark: int, numbers: Floats) -> int:
    """Reads numbers such as -12.5, correctly rounded. Leaves NaN for any other cell, and gives the number of those."""
    unread = 0
    for row in range(len(numbers)):
        start, stop = np.int64(starts[row]), np.int64(starts[row + 1])
        is_negative = text[np.uint64(start)] == _MINUS
        start += is_negative
        point = np.int64(trailing_zeros(np.uint32(_matches(text, start, mark))))
        count = stop - start - (point < stop - start)
        number = np.nan
        if 0 < count <= _MOST_DIGITS:
            power = _SIGNED_POWERS[np.uint64(2 * max(count - point, 0) + is_negative)]
            if count <= 8:
                # Both are exact as floats, so one division rounds correctly.
                whole, faults = _digits(text, start, count, point)
                number = np.nan if faults else whole / power
            else:
                second, third = max(count - 16, 0), count - 8
                first, faults = _digits(text, start, second, point)
                middle, more_faults = _digits(text, start + second, third - second, point - second)
                last, last_faults = _digits(text, start + third, 8, point - third)
                if not faults | more_faults | last_faults and first < 900:
                    number = math.copysign(_quotient((first * 10**8 + middle) * 10**8 + last, power), power)
        numbers[row] = number
        unread += number != number
    return unread
