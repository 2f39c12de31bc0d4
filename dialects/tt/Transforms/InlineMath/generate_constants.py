#!/usr/bin/env python3
"""Print Constants.h: the polynomials behind the inline math functions.

Needs mpmath and NumPy:

    OPENBLAS_CORETYPE=Haswell generate_constants.py | clang-format-22 > Constants.h

The variable fixes how NumPy's least squares round on x86. Without it, the last digits of some f64
coefficients depend on the processor, though each polynomial still meets its tolerance.

Each polynomial has the lowest degree whose weighted error meets its tolerance. It starts as a
Chebyshev interpolant. Its coefficients are then rounded one at a time, and after each rounding
Lawson's iteration moves the others towards the minimax fit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np
from numpy.typing import NDArray

Function = Callable[[mp.mpf], mp.mpf]
Floats = NDArray[np.float64]

mp.mp.prec = 200
SAMPLES = 240
SINGLE, DOUBLE = 2.0**-25, 2.0**-55
LN2 = mp.log(2)


@dataclass
class Fit:
    name: str
    meaning: str
    function: Function
    interval: tuple[float, float]
    weight: Function = lambda _: 1
    center: float = 0.0
    # The tolerance for f32, if there is such a form, and for f64.
    single: float | None = None
    double: float | None = DOUBLE
    # The power whose f32 coefficient must end in the byte 127; see buildFastExp.
    shifter: int | None = None


def chebyshev_nodes(low: float, high: float, count: int) -> list[mp.mpf]:
    """Slightly off centre, so that no node falls on a removable singularity."""
    angles = (mp.pi * (k + mp.mpf("0.499")) / count for k in range(count))
    return [(low + high) / 2 + (high - low) / 2 * mp.cos(angle) for angle in angles]


def lawson(basis: Floats, target: Floats) -> Floats:
    """The combination of the columns that has the smallest largest error."""
    emphasis = np.ones(len(target))
    for _ in range(60):
        root = np.sqrt(emphasis)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        emphasis *= np.abs(basis @ solution - target) + 1e-40
        emphasis /= emphasis.max()
    return np.asarray(solution, dtype=np.float64)


def round_to_shifter(value: float) -> float:
    bits = int(np.float32(value).view(np.uint32))
    return float(np.uint32((bits + 1) // 256 * 256 + 127).view(np.float32))


class Fitter:
    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        nodes = chebyshev_nodes(*fit.interval, SAMPLES)
        self.points = [x - fit.center for x in nodes]
        self.values = [fit.function(x) for x in nodes]
        self.weights = np.array([float(abs(fit.weight(x))) for x in nodes])

    def errors(self, coefficients: list[mp.mpf]) -> Floats:
        pairs = zip(self.points, self.values, strict=True)
        misses = [float(value - mp.polyval(coefficients[::-1], x)) for x, value in pairs]
        weighted: Floats = np.array(misses) * self.weights
        return weighted

    def interpolate(self, count: int) -> list[mp.mpf]:
        nodes = chebyshev_nodes(*self.fit.interval, count)
        powers = mp.matrix([[(x - self.fit.center) ** k for k in range(count)] for x in nodes])
        return list(mp.lu_solve(powers, [self.fit.function(x) for x in nodes]))

    def improve(self, coefficients: list[mp.mpf], free: list[int]) -> None:
        points = np.array([float(x) for x in self.points])
        radius = np.abs(points).max()
        basis = np.stack([(points / radius) ** k * self.weights for k in free], axis=1)
        for k, step in zip(free, lawson(basis, self.errors(coefficients)), strict=True):
            coefficients[k] += mp.mpf(step) / mp.mpf(radius) ** k

    def solve(self, tolerance: float, kind: type[np.floating]) -> list[float]:
        for count in range(2, 40):
            coefficients, free = self.interpolate(count), list(range(count))
            if np.abs(self.errors(coefficients)).max() > 16 * tolerance:
                continue
            self.improve(coefficients, free)
            if np.abs(self.errors(coefficients)).max() <= tolerance:
                break
        else:
            raise ValueError(f"no polynomial fits {self.fit.name}")
        for k in sorted(free, key=lambda k: k != self.fit.shifter):
            self.improve(coefficients, free)
            value = float(coefficients[k])
            rounded = round_to_shifter(value) if k == self.fit.shifter else float(kind(value))
            coefficients[k] = mp.mpf(rounded)
            free.remove(k)
        return [float(value) for value in coefficients]


def odd_tail(function: Function) -> Function:
    """Q, where function(x) = x + x^3 Q(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def log_tail(f: mp.mpf) -> mp.mpf:
    return (mp.log1p(f) - f) / f**2


def significand(x: mp.mpf) -> mp.mpf:
    return 2 * mp.frexp(x)[0]


def erfcx_scaled(t: mp.mpf) -> mp.mpf:
    x = 4 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (x + 0.5)


def erfinv_ratio(w: mp.mpf) -> mp.mpf:
    """erfinv(y) / y, where w = -log(1 - y^2)."""
    y = mp.sqrt(-mp.expm1(-w))
    log_complement = -w - mp.log1p(y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_complement, mp.sqrt(w) * 0.9) / y


def stirling_tail(z: mp.mpf) -> mp.mpf:
    x = 1 / mp.sqrt(z)
    return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x


def bessel_fits(n: int) -> list[Fit]:
    def series(function: Callable[[int, mp.mpf], mp.mpf]) -> Function:
        return lambda z: (function(n, mp.sqrt(z)) * (2 / mp.sqrt(z)) ** n - 1) / z

    def regular_y(z: mp.mpf) -> mp.mpf:
        x = mp.sqrt(z)
        return (mp.bessely(n, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(n, x) - n / x)) / x**n

    def hankel(u: mp.mpf) -> mp.mpc:
        phase = 1 / u - (2 * n + 1) * mp.pi / 4
        return mp.hankel1(n, 1 / u) * mp.expj(-phase) / mp.sqrt(2 * u)

    def scaled_i(u: mp.mpf) -> mp.mpf:
        return mp.besseli(n, 1 / u) * mp.exp(-1 / u) / mp.sqrt(u)

    lead, factor = ("x/2 ", "x ") if n else ("", "")
    pole = " - 1/x" if n else ""
    wave = f"(J{n} + i Y{n})(x) = sqrt(2/x) (P + i Q)(1/x) exp(i (x - {2 * n + 1} pi/4))"
    return [
        Fit(f"J{n}", f"J{n}(x) = {lead}(1 + x^2 P(x^2))", series(mp.besselj), (0, 16), abs, 8),
        Fit(
            f"Y{n}",
            f"Y{n}(x) = 2/pi (log(x) J{n}(x){pole}) + {factor}P(x^2)",
            regular_y,
            (0, 16),
            center=8,
        ),
        Fit(f"HankelP{n}", f"P in {wave}", lambda u: hankel(u).real, (0, 0.25), center=0.125),
        Fit(f"HankelQ{n}", f"Q in {wave}", lambda u: hankel(u).imag, (0, 0.25), center=0.125),
        Fit(
            f"I{n}",
            f"I{n}(x) = {lead}(1 + x^2 P(x^2))",
            series(mp.besseli),
            (0, 144),
            lambda z: 1 / (1 / z + series(mp.besseli)(z)),
        ),
        Fit(
            f"I{n}Far",
            f"I{n}(x) = exp(x) / sqrt(x) P(1/x)",
            scaled_i,
            (1 / 720, 1 / 12),
            center=1 / 32,
        ),
    ]


MANTISSA = (-0.2929, 0.4143)
FITS = [
    Fit(
        "FastExp",
        "exp(r/2) = 1 + r P(r)",
        lambda r: mp.expm1(r / 2) / r,
        (-0.6932, 0.6932),
        lambda r: r * mp.exp(-r / 2) * significand(mp.exp(r)),
        single=2e-7,
        double=None,
        shifter=2,
    ),
    Fit(
        "Exp",
        "exp(r) = 1 + r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        (-0.3466, 0.3466),
        abs,
        single=SINGLE,
    ),
    Fit(
        "Exp2",
        "exp2(r) = 1 + r P(r)",
        lambda r: mp.expm1(r * LN2) / r,
        (-0.5, 0.5),
        lambda r: r * (1 if r < 0 else 0.5),
        single=1e-7,
    ),
    Fit("Sinh", "sinh(x) = x + x^3 P(x^2)", odd_tail(mp.sinh), (0, 1), abs, single=SINGLE),
    Fit("Log", "log(1 + f) = f + f^2 P(f)", log_tail, MANTISSA, abs, single=4e-8),
    Fit(
        "Log2ForPow",
        "log2(1 + f) = f P(f), to 32 bits",
        lambda f: mp.log1p(f) / f / LN2,
        MANTISSA,
        double=2.0**-32,
    ),
    Fit(
        "Atanh",
        "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), to 66 bits",
        lambda z: 2 * (odd_tail(mp.atanh)(z) - mp.mpf(1) / 3) / z,
        (0, 0.02944),
        lambda z: z * z,
        double=2.0**-66,
    ),
    Fit("Sin", "sin(x) = x + x^3 P(x^2)", odd_tail(mp.sin), (0, 0.79), abs, single=SINGLE),
    Fit(
        "Cos",
        "cos(x) = 1 + x^2 P(x^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        (0, 0.79),
        abs,
        single=SINGLE,
    ),
    Fit("Asin", "asin(x) = x + x^3 P(x^2)", odd_tail(mp.asin), (0, 0.25), abs, single=SINGLE),
    Fit("Atan", "atan(x) = x + x^3 P(x^2)", odd_tail(mp.atan), (0, 1), abs, single=SINGLE),
    Fit(
        "Erf",
        "erf(x) = x + x P(x^2)",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        (0, 1),
        single=SINGLE * 2,
    ),
    Fit(
        "LogErfcSingle",
        "log(erfc(x)) = P(x)",
        lambda x: mp.log(mp.erfc(x)),
        (1, 4),
        mp.erfc,
        center=1,
        single=SINGLE,
        double=None,
    ),
    Fit("Erfcx", "(x + 1/2) erfcx(x) = P((x - 4) / (x + 4))", erfcx_scaled, (-1, 1)),
    Fit("Erfinv", "erfinv(y) = y P(w), w = -log(1 - y^2)", erfinv_ratio, (0, 4), center=2),
    Fit(
        "ErfinvTail",
        "erfinv(y) = y P(sqrt(w))",
        lambda root: erfinv_ratio(root**2),
        (2, 5),
        lambda root: 1 / root,
        center=3.5,
    ),
    Fit(
        "ErfinvFar",
        "erfinv(y) = y sqrt(w) P(w^(-1/4))",
        lambda v: erfinv_ratio(v**-4) * v * v,
        (0.19, 0.4473),
        center=0.3125,
    ),
    Fit("Lgamma", "lgamma(2 + t) = t P(t)", lambda t: mp.loggamma(2 + t) / t, (-0.5, 0.5)),
    Fit(
        "Stirling",
        "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi)/2 + P(1/x^2) / x",
        stirling_tail,
        (0, 1 / 56),
        mp.sqrt,
    ),
    *bessel_fits(0),
    *bessel_fits(1),
]


def print_fit(fit: Fit) -> None:
    fitter = Fitter(fit)
    low, high = fit.interval
    print(f"/// {fit.meaning}, on [{low:.4g}, {high:.4g}].")
    print(f"inline const Polynomial k{fit.name} = {{")
    if fit.center:
        print(f".center = {float(fit.center)},")
    if fit.single:
        values = fitter.solve(fit.single, np.float32)
        print(f".forF32 = {{{', '.join(f'{value:.9g}' for value in values)}}},")
    if fit.double:
        values = fitter.solve(fit.double, np.float64)
        print(f".forF64 = {{{', '.join(map(repr, values))}}},")
    print("};\n")


def main() -> None:
    print("// Generated by generate_constants.py. Do not edit.\n\n#pragma once\n")
    print('#include "dialects/tt/Transforms/InlineMath/Polynomial.h"\n')
    print("namespace tilewright::inlinemath {\n// NOLINTBEGIN(modernize-use-std-numbers)\n")
    for fit in FITS:
        print_fit(fit)
    print("// NOLINTEND(modernize-use-std-numbers)\n} // namespace tilewright::inlinemath")


if __name__ == "__main__":
    main()
