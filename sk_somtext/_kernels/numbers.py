"""Reading lines of decimal numbers that end in a label, without keeping the zeros."""

import math

import numpy as np

from .jit import Array, high_product, inlined, kernel, leading_zeros, u

_LOWEST_POWER, _HIGHEST_POWER = -300, 280
_SPACE, _NEWLINE, _PLUS, _MINUS, _POINT, _ZERO, _E = b" \n+-.0e"


def _power_of_ten(power: int) -> tuple[int, int]:
    """Give the first 64 bits of 10 ** power, and the power of two that they stand at."""
    scaled = (10**power << 1100) if power >= 0 else (1 << 1100) // 10**-power
    return scaled >> scaled.bit_length() - 64, scaled.bit_length() - 64 - 1100


_POWERS = [_power_of_ten(power) for power in range(_LOWEST_POWER, _HIGHEST_POWER + 1)]
_MANTISSAS = np.array([mantissa for mantissa, _ in _POWERS], np.uint64)
_EXPONENTS = np.array([exponent for _, exponent in _POWERS])
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])


@inlined
def _nearest_float(digits: int, power: int) -> float:
    """Give digits * 10 ** power, correctly rounded, or NaN where 64 bits cannot decide that."""
    if digits >> u(53) == 0 and -22 <= power <= 0:  # both are exact, so the quotient rounds once
        return digits / _EXACT_POWERS[u(-power)]
    if not _LOWEST_POWER <= power <= _HIGHEST_POWER:
        return math.nan
    shift, at = leading_zeros(digits), power - _LOWEST_POWER
    product = high_product(digits << u(shift), _MANTISSAS[u(at)])  # too low by less than 2
    extra = u(10) + (product >> u(63))
    half = u(1) << extra - u(1)
    rest = product & half * u(2) - u(1)
    if half - u(2) <= rest <= half:
        return math.nan
    rounded = (product >> extra) + u(rest > half)
    return math.ldexp(rounded + 0.0, _EXPONENTS[u(at)] + np.int64(extra) + 64 - shift)


@inlined
def _number(text: Array, i: int) -> tuple[float, int]:
    """Read the field at `i`. Gives its value, or NaN if it needs a closer look, and its end."""
    negative = text[u(i)] == _MINUS
    i += negative
    digits, seen, significant, power, point = u(0), 0, 0, 0, 0
    while True:
        digit = u(text[u(i)] - _ZERO)
        if digit < u(10):
            digits = digits * u(10) + digit
            seen += 1
            significant += significant + digit != 0
            power -= point
        elif text[u(i)] == _POINT and not point:
            point = 1
        else:
            break
        i += 1
    plain = seen > 0 and significant <= 19
    if text[u(i)] | 32 == _E:
        sign = -1 if text[u(i + 1)] == _MINUS else 1
        i += 1 + (text[u(i + 1)] == _MINUS or text[u(i + 1)] == _PLUS)
        exponent, start = 0, i
        while u(text[u(i)] - _ZERO) < u(10):
            exponent = exponent * 10 + text[u(i)] - _ZERO
            i += 1
        plain &= 0 < i - start < 6
        power += sign * exponent
    while text[u(i)] > _SPACE:
        plain = False
        i += 1
    if not plain:
        return math.nan, i
    value = _nearest_float(digits, power) if digits else 0.0
    return -value if negative else value, i


@kernel
def read_rows(
    text: Array,
    width: int,
    values: Array,
    columns: Array,
    places: Array,
    rows: Array,
    labels: Array,
) -> tuple[int, int, int]:
    """Read lines of up to `width` numbers and a label. `text` ends in a newline.

    The numbers that are not 0 go to `values`, and their places in the row and in the text to
    `columns` and `places`. Each line that is not blank gets a row in `rows`: its number, its count
    of numbers, and the count of values so far. Its label goes to `labels`, ending in a newline.
    Returns the counts of lines, of rows and of the bytes of labels.
    """
    i = n = n_rows = at = line = 0
    while i < len(text):
        column = 0
        while True:
            while text[u(i)] <= _SPACE and text[u(i)] != _NEWLINE:
                i += 1
            if text[u(i)] == _NEWLINE or column == width:
                break
            if text[u(i)] == _ZERO and text[u(i + 1)] == _SPACE:
                i += 2
            else:
                places[u(n)], columns[u(n)] = i, column
                values[u(n)], i = _number(text, i)
                n += values[u(n)] != 0
            column += 1
        if column:
            start = at
            while text[u(i)] != _NEWLINE:
                labels[u(at)] = text[u(i)]
                at += 1
                i += 1
            while at > start and labels[u(at - 1)] <= _SPACE:
                at -= 1
            labels[u(at)] = _NEWLINE
            at += 1
            rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2] = line, column, n
            n_rows += 1
        i += 1
        line += 1
    return line, n_rows, at
