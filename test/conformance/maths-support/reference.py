"""Writes reference.json: special and complex functions by mpmath, at arguments that both f32 and f64 hold exactly."""
import json
import random
from pathlib import Path

import mpmath as m

m.mp.dps = 50
random.seed(1)


def short(x):
    with m.workprec(12):
        return float(+m.mpf(x))


def spread(low, high, count):
    return [short(random.uniform(low, high)) for _ in range(count)]


SMALL = [short(x) for x in (1e-20, 1e-6, 0.03)]
WAVES = SMALL + spread(0, 6, 10) + [5.0, 5.0078125] + spread(6, 40, 5) + [1000.0, short(3e9)]
GROWING = SMALL + spread(0, 3, 6) + spread(3, 14, 8) + [1.0, 12.0, 30.5, 80.0, 700.0]
ERRORS = SMALL + spread(-3, 3, 12) + [0.5, 1.0, 2.0, -5.5, 5.5, 8.75, 17.25, 26.0]
GAMMAS = SMALL + spread(0, 3, 8) + spread(3, 34, 8) + spread(-30, 0, 8) + [0.5, 1.5, 2.5, -0.5, -0.25, 8.0, 24.0, 171.5, -170.5]
SPECIAL = {
    "erf": (m.erf, ERRORS),
    "erfc": (m.erfc, ERRORS),
    "erfcx": (lambda x: m.exp(x * x) * m.erfc(x), ERRORS + [1000.0, short(1e12)]),
    "gamma": (m.gamma, GAMMAS),
    "lgamma": (lambda x: m.log(abs(m.gamma(x))), GAMMAS + [1.0009765625, 1.9990234375, short(1e20)]),
    "expint": (m.ei, GROWING + [-0.5, -7.0, 21.5, 22.5, 41.5, 42.5]),
    "expint1": (m.e1, GROWING + [1.0009765625]),
}
for letter, bessel in zip("JYIK", (m.besselj, m.bessely, m.besseli, m.besselk)):
    for order in (0, 1):
        points = (WAVES if letter in "JY" else GROWING) + ([-2.5, -13.5] if letter in "JI" else [])
        SPECIAL[f"bessel{letter}{order}"] = (lambda x, f=bessel, n=order: m.re(f(n, x)), points)

PLANE = list(zip(spread(-3, 3, 8), spread(-3, 3, 8))) + [(SMALL[1], -SMALL[1]), (1.0, SMALL[1]), (-30.0, 0.5), (0.25, 25.0)]
COMPLEX = "exp log sqrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh".split()


def parts(z):
    return [float(z.real), float(z.imag)]


reference = {
    "version": 1,
    "special": {name: {"x": xs, "y": [float(f(m.mpf(x))) for x in xs]} for name, (f, xs) in SPECIAL.items()},
    "plane": [part for point in PLANE for part in point],
    "complex": {name: [part for z in PLANE for part in parts(getattr(m, name)(m.mpc(*z)))] for name in COMPLEX},
}
(Path(__file__).parent / "reference.json").write_text(json.dumps(reference))
