#!/usr/bin/env python3
"""Derives the polynomials and split constants of the device library's maths functions.

It needs mpmath, and rewrites kernel-core/library/core/float/math/*_fit.rs.
"""

import struct
from pathlib import Path

import mpmath as m
from mpmath import mpf

m.mp.dps = 90
NODES = 120
HALF_LN_2 = m.log(2) / 2 * 1.001
MAX_REDUCED = m.pi / 4 * 1.01
ATANH_LIMIT = (3 - 2 * m.sqrt(2)) * 1.001


def odd_tail(f, limit):
    """`p` for f(x) = x + x³ p(x²), with the weight that makes its error a relative error of f."""
    return (0, limit**2, lambda z: (f(m.sqrt(z)) - m.sqrt(z)) / z**1.5, lambda z: z**1.5 / f(m.sqrt(z)))


def polynomials(bits):
    """Name, description, error allowed in bits beyond the format's, interval, function and weight."""
    root = m.sqrt
    erf_limit = 4 if bits == 24 else 6
    return [
        ("exp_tail", "`exp(x) = 1 + x + x² p(x)`", 3.5, -HALF_LN_2, HALF_LN_2,
         lambda x: (m.expm1(x) - x) / x**2, lambda x: x**2 / m.exp(x)),
        ("exp_m1_tail", "`exp(x) - 1 = x + x² p(x)`", 3, -HALF_LN_2, HALF_LN_2,
         lambda x: (m.expm1(x) - x) / x**2, lambda x: x**2 / abs(m.expm1(x))),
        ("exp2_tail", "`2^x = 1 + x p(x)`", 2, -0.5, 0.5, lambda x: (2**x - 1) / x, lambda x: abs(x) / 2**x),
        ("ln_tail", "`ln(1 + x) = x + x² p(x)`", 1, root(0.5) - 1, root(2) - 1,
         lambda x: (m.log1p(x) - x) / x**2, lambda x: x**2 / abs(m.log1p(x))),
        ("atanh_tail", "`atanh(x) = x + x³ / 3 + x⁵ p(x²)`", 11, 0, ATANH_LIMIT**2,
         lambda z: (m.atanh(root(z)) - root(z) - z**1.5 / 3) / z**2.5, lambda z: z**2),
        ("sin_tail", "`sin(x) = x + x³ p(x²)`", 3, *odd_tail(m.sin, MAX_REDUCED)),
        ("cos_tail", "`cos(x) = 1 - x² / 2 + x⁴ p(x²)`", 3, 0, MAX_REDUCED**2,
         lambda z: (m.cos(root(z)) - 1 + z / 2) / z**2, lambda z: z**2 / m.cos(root(z))),
        ("asin_tail", "`asin(x) = x + x³ p(x²)`", 2.5, *odd_tail(m.asin, mpf(0.5))),
        ("atan_tail", "`atan(x) = x + x³ p(x²)`", 2.5, *odd_tail(m.atan, mpf(1))),
        ("sinh_tail", "`sinh(x) = x + x³ p(x²)`", 2, *odd_tail(m.sinh, mpf(1.5))),
        ("tanh_tail", "`tanh(x) = x + x³ p(x²)`", 2, *odd_tail(m.tanh, mpf(0.625))),
        ("tanh_far", "`(1 - x) / (1 + x) = 1 + x p(x)`", 2, 0, m.exp(-2 * mpf(0.625)),
         lambda x: -2 / (1 + x), lambda x: x),
        ("erf_near", "`erf(x) = x + x p(x²)`", 2, 0, 1,
         lambda z: m.erf(root(z)) / root(z) - 1, lambda z: root(z) / m.erf(root(z))),
        ("erf_far", "`erf(1 + x) = 1 - 2^p(x)`", 1.5, 0, erf_limit - 1,
         lambda x: m.log(m.erfc(1 + x), 2), lambda x: (m.erfc(1 + x) + mpf(2) ** (-bits + 8)) * m.log(2)),
        ("inverse_cbrt", "`1 / cbrt(x)` for `x` from 1 to 1.27", 17 - bits, 0.999, 1.27, lambda x: 1 / m.cbrt(x), m.cbrt),
    ]


def rounded(value, bits):
    with m.workprec(bits):
        return +mpf(value)


def fit(points, count, bits):
    """Weighted least squares, pushed towards minimax by Lawson's rule. Coefficients are then rounded from the
    lowest up, and the others are fitted again each time to make up for it."""
    powers = [[x**k for k in range(2 * count)] for x, _, _ in points]
    emphasis = [mpf(1)] * len(points)

    def errors(coefficients):
        return [abs(m.fdot(coefficients, row) - y) * w for row, (_, y, w) in zip(powers, points)]

    def solve(fixed):
        weights = [e * w * w for e, (_, _, w) in zip(emphasis, points)]
        moments = [m.fdot(weights, column) for column in zip(*powers)]
        left = [w * (y - m.fdot(fixed, row)) for w, row, (_, y, _) in zip(weights, powers, points)]
        free = range(len(fixed), count)
        matrix = m.matrix([[moments[i + j] for j in free] for i in free])
        return fixed + list(m.lu_solve(matrix, [m.fdot(left, [row[i] for row in powers]) for i in free]))

    for _ in range(8):
        found = errors(solve([]))
        worst = max(found)
        emphasis = [e * (error / worst + 0.01) for e, error in zip(emphasis, found)]
    fixed: list[mpf] = []
    while len(fixed) < count:
        fixed.append(rounded(solve(fixed)[len(fixed)], bits))
    return fixed, max(errors(fixed))


def sampled(low, high, f, weight):
    nodes = [(low + high + (high - low) * m.cos(m.pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    return [(x, f(x), weight(x)) for x in nodes]


def shortest_fit(low, high, f, weight, allowed, bits):
    points = sampled(low, high, f, weight)
    count = 2
    while count < 32:
        coefficients, error = fit(points, count, bits)
        if error <= allowed:
            return coefficients, error
        count += max(1, int(m.log(error / allowed, 2) / 12))
    raise ValueError("no polynomial is accurate enough")


def scaled_exp(bits):
    """The constants of `exp`: a scale c, a step that is very nearly c ln 2, and `p` for exp(x / c) = 1 + x p(x).

    The step is short enough that its multiples are exact. The scale makes the leading coefficient one, so that
    the polynomial starts with a sum, for which a GPU needs no constant in a register."""
    count, step_bits, tries = (6, 16, 300) if bits == 24 else (11, 42, 50_000)
    free, _ = fit(sampled(-HALF_LN_2, HALF_LN_2, lambda x: m.expm1(x) / x, lambda x: abs(x) / m.exp(x)), count, bits)
    ideal = rounded(m.root(free[-1], count) * m.log(2), step_bits)
    unit = m.ldexp(1, m.frexp(ideal)[1] - step_bits)
    steps = [ideal + i * unit for i in range(-tries, tries)]
    step = min(steps, key=lambda step: abs(rounded(step / m.log(2), bits) - step / m.log(2)))
    scale = rounded(step / m.log(2), bits)
    points = sampled(-HALF_LN_2 * scale, HALF_LN_2 * scale,
                     lambda x: m.expm1(x / scale) / x - x ** (count - 1), lambda x: abs(x) / m.exp(x / scale))
    coefficients, error = fit(points, count - 1, bits)
    return scale, step, [*coefficients, mpf(1)], error


def rsqrt_seed(bits):
    """The constants of `rsqrt`'s first step `y (sum - x y²)`, where the high word of y is `base - high(x) / 2`."""
    fraction_bits, bias = (23, 127) if bits == 24 else (20, 1023)

    def from_log(log):
        return m.ldexp(1 + m.frac(log), int(m.floor(log)))

    def extremes(offset):
        ratios = [from_log(offset - mpf(i) / 512) * m.sqrt(from_log(mpf(i) / 256)) for i in range(512)]
        return min(ratios), max(ratios)

    def errors(offset):
        """At both ends, which `total` makes equal, and at the maximum between them."""
        low, high = extremes(offset)
        total = low**2 + low * high + high**2
        return total, low * (total - low**2) - 1, 2 * (total / 3) ** 1.5 - 1

    offset = m.findroot(lambda offset: sum(errors(offset)[1:]), (-0.5, -0.3), solver="anderson", tol=1e-20)
    return int((1.5 * bias + offset) * 2**fraction_bits), rounded(errors(offset)[0], 20)


def literal(value, bits):
    value = float(value)
    for digits in range(1, 10 if bits == 24 else 1):
        if struct.pack("f", float(f"{value:.{digits}g}")) == struct.pack("f", value):
            return repr(float(f"{value:.{digits}g}"))
    return repr(value)


def split(value, parts, bits):
    """Floats that add up to `value`, the greatest first."""
    found: list[mpf] = []
    for _ in range(parts):
        found.append(rounded(value - sum(found), bits))
    return [literal(part, bits) for part in found]


def horner(function, description, coefficients, error, name, bits):
    first, *middle, last = [literal(c, bits) for c in reversed(coefficients)]
    lines = ["", f"/// {description}, to {float(-m.log(error, 2)):.1f} bits."]
    lines += [f"pub fn {function}(x: {name}) -> {name} {{", f"    let p: {name} = {first};"]
    return lines + [f"    let p = fma(p, x, {c});" for c in middle] + [f"    fma(p, x, {last})", "}"]


def source(name, bits):
    lines = [f"//! Constants and polynomials for `{name}`, written by tools/fit_maths.py.", ""]
    lines += ["use super::Wide;", "use crate::intrinsics::mul_add as fma;", ""]
    constants = {"LN_2": m.log(2), "LOG2_E": 1 / m.log(2), "LOG10_E": 1 / m.log(10), "LOG10_2": m.log10(2),
                 "THIRD": mpf(1) / 3, "HALF_PI": m.pi / 2}
    for constant, value in constants.items():
        high, low = split(value, 2, bits)
        lines += [f"pub const {constant}: Wide = Wide {{", f"    high: {high},", f"    low: {low},", "};"]
    lines += ["/// The third term of π/2, after the two of `HALF_PI`."]
    lines += [f"pub const HALF_PI_REST: {name} = {split(m.pi / 2, 3, bits)[2]};"]
    lines += [f"pub const TWO_OVER_PI: {name} = {split(2 / m.pi, 1, bits)[0]};"]
    scale, step, tail, error = scaled_exp(bits)
    base, total = rsqrt_seed(bits)
    lines += [f"pub const EXP_SCALE: {name} = {literal(scale, bits)};"]
    lines += [f"/// `EXP_SCALE ln 2`, to {float(-m.log(abs(scale * m.log(2) / step - 1), 2)):.1f} bits. Its low bits are zero."]
    lines += [f"pub const EXP_STEP: {name} = {literal(step, bits)};"]
    lines += [f"pub const RSQRT_BASE: u32 = {base:#_x};", f"pub const RSQRT_SUM: {name} = {literal(total, bits)};"]
    lines += horner("scaled_exp_tail", "`exp(x / EXP_SCALE) = 1 + x p(x)`", tail, error, name, bits)
    for function, description, extra, low, high, f, weight in polynomials(bits):
        coefficients, error = shortest_fit(mpf(low), mpf(high), f, weight, mpf(2) ** -(bits + extra), bits)
        lines += horner(function, description, coefficients, error, name, bits)
    return "\n".join(lines) + "\n"


def pi_table():
    with m.workprec(1400):
        words = [int(2 / m.pi * mpf(2) ** (64 * i)) % 2**64 for i in range(20)]
        quarter = int(m.pi / 2 * 2**63)
    lines = ["//! The digits that reduce huge angles, written by tools/fit_maths.py.", "", "/// π/2 times 2^63."]
    lines += [f"pub const HALF_PI: u64 = {quarter:#_x};", "", "/// 2/π in base 2^64, from its whole part on."]
    lines += ["pub static TWO_OVER_PI: [u64; 20] = ["] + [f"    {word:#021_x}," for word in words] + ["];"]
    return "\n".join(lines) + "\n"


FOLDER = Path(__file__).parent.parent / "kernel-core/library/core/float/math"
(FOLDER / "pi_fit.rs").write_text(pi_table())
(FOLDER / "single_fit.rs").write_text(source("f32", 24))
(FOLDER / "double_fit.rs").write_text(source("f64", 53))
