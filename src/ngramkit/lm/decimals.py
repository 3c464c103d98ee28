"""Floats to and from decimal text, inside kernels."""

import numpy as np

from ngramkit.runtime.arrays import U8, Out, signed, unsigned
from ngramkit.runtime.intrinsics import load_8_bytes, store_8_bytes
from ngramkit.runtime.jit import inlined

MAX_DECIMAL_BYTES = 24  # what `write_decimal` may touch

_MINUS, _PLUS, _POINT, _ZERO, _E = b"-+.0e"
_LOWER_CASE = 0x20
_INF = unsigned(int.from_bytes(b"inf", "little"))
_THREE_BYTES, _LOWER_CASE_THREE = unsigned(0xFFFFFF), unsigned(0x202020)
_MAX_POWER = 80  # Beyond it a float32 is zero or infinite.
_POWERS = np.array([float(f"1e{power}") for power in range(-_MAX_POWER, _MAX_POWER + 1)])
_FOUR_DIGITS = np.frombuffer("".join(f"{n:04}" for n in range(10_000)).encode(), "<u4")


@inlined
def _ten_to(power: int) -> float:
    return float(_POWERS[min(max(power, -_MAX_POWER), _MAX_POWER) + _MAX_POWER])


@inlined
def _read_digits(text: U8, at: int, number: float) -> tuple[int, float]:
    while np.uint8(text[unsigned(at)] - _ZERO) <= 9:
        number, at = 10 * number + (text[unsigned(at)] - _ZERO), at + 1
    return at, number


@inlined
def read_decimal(text: U8, start: int, end: int) -> float:
    """The number in `text[start:end]`, which white space follows. NaN if it is none."""
    sign = -1.0 if text[start] == _MINUS else 1.0
    start += text[start] == _MINUS or text[start] == _PLUS
    at, number = _read_digits(text, start, 0.0)
    digits, power = at - start, signed(0)
    if text[at] == _POINT:
        point = at + 1
        at, number = _read_digits(text, point, number)
        digits, power = digits + at - point, point - at
    if not 0 < digits < _MAX_POWER:
        infinite = (load_8_bytes(text, start) & _THREE_BYTES) | _LOWER_CASE_THREE == _INF
        return sign * np.inf if infinite and (end - start == 3 or end - start == 8) else np.nan
    if text[at] | _LOWER_CASE == _E:
        negative = text[at + 1] == _MINUS
        first = at + 1 + (negative or text[at + 1] == _PLUS)
        at, exponent = _read_digits(text, first, 0.0)
        if at == first:
            return np.nan
        power += signed(min(exponent, 1000.0)) * (-1 if negative else 1)
    return sign * number * _ten_to(power) if at == end else np.nan


@inlined
def _write_digits(out: Out[U8], at: int, number: int, digits: int) -> int:
    """Write a number below 10**16 with this many digits, zeros in front."""
    for part in range(1 + (digits > 8)):
        size = digits - 8 if digits > 8 and part == 0 else min(digits, 8)
        eight = unsigned(number // 10**8 if digits > 8 and part == 0 else number % 10**8)
        high, low = eight // unsigned(10_000), eight % unsigned(10_000)
        text = unsigned(_FOUR_DIGITS[high]) | (unsigned(_FOUR_DIGITS[low]) << unsigned(32))
        store_8_bytes(out, at, text >> unsigned(64 - 8 * size))
        at += size
    return at


@inlined
def write_decimal(out: Out[U8], at: int, value: float) -> int:
    """Write a finite float32 with 8 or 9 digits, so that it reads back. Return where it ends."""
    out[at] = _MINUS
    at, value = at + (value < 0), abs(value)
    if value == 0:
        out[at] = _ZERO
        return at + 1
    power = signed(value >= 1) + signed(value >= 0.1) - 2  # of the first digit
    while value < _ten_to(power):
        power -= 1
    while value >= _ten_to(power + 1):
        power += 1

    shift = 7 - power
    digits = signed(value * _ten_to(shift) + 0.5)
    if np.float32(digits * _ten_to(-shift)) != value:
        shift += 1
        digits = signed(value * _ten_to(shift) + 0.5)
    if not 0 < shift <= 15:
        at = _write_digits(
            out, at, digits, shift + power + 1 + (digits >= _ten_to(shift + power + 1))
        )
        out[at], out[at + 1] = _E, _MINUS if shift > 0 else _PLUS
        return _write_digits(out, at + 2, abs(shift), 2)

    whole = signed(digits / _ten_to(shift))
    at = _write_digits(out, at, whole, max(power, 0) + 1 + (whole >= _ten_to(max(power, 0) + 1)))
    out[at] = _POINT
    at = _write_digits(out, at + 1, digits - whole * signed(_ten_to(shift)), shift)
    while out[at - 1] == _ZERO:
        at -= 1
    return at - signed(out[at - 1] == _POINT)
