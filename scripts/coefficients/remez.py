"""Weighted minimax polynomials by Remez exchange on a fixed grid, in high precision."""
from mpmath import cos, lu_solve, matrix, mp, mpf, nstr, pi, polyval

mp.dps = 90
GRID = 240


def alternating_peaks(errors, count):
    """The largest error of each run of one sign, trimmed at the ends to `count` of them."""
    peaks = []
    for k, error in enumerate(errors):
        if not peaks or error * errors[peaks[-1]] < 0:
            peaks.append(k)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = k
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def fit(samples, terms, tolerance):
    """Coefficients, constant first, whose weighted error is within `tolerance`; None if `terms` are too few."""
    reference = [round((k + 0.3) * (GRID - 1) / (terms + 0.6)) for k in range(terms + 1)]
    for _ in range(12):
        chosen = [samples[k] for k in reference]
        rows = [[x**p for p in range(terms)] + [(-1) ** k / weight] for k, (x, _, weight) in enumerate(chosen)]
        *coefficients, level = lu_solve(matrix(rows), matrix([y for _, y, _ in chosen]))
        # The levelled error is a lower bound on the best possible one.
        if abs(level) > tolerance:
            return None
        errors = [(polyval(coefficients[::-1], x) - y) * weight for x, y, weight in samples]
        worst = max(map(abs, errors))
        if worst < 1.05 * abs(level):
            break
        reference = alternating_peaks(errors, terms + 1)
    return coefficients if worst <= tolerance else None


def trimmed(coefficients, samples, allowance):
    """Each coefficient in its fewest digits, such that all together add at most `allowance` to the weighted error."""
    for power, exact in enumerate(coefficients):
        reach = max(abs(x**power) * weight for x, _, weight in samples)
        decimals = (mpf(nstr(exact, digits)) for digits in range(1, 17))
        yield next((d for d in decimals if abs(d - exact) * reach * len(coefficients) <= allowance), exact)


def shortest(function, low, high, weight, tolerances):
    """For each tolerance, from loose to tight, the shortest polynomial that meets it. `weight` takes (x, y)."""
    low, high = mpf(low), mpf(high)
    xs = [(low + high) / 2 - (high - low) / 2 * cos(pi * (k + 0.5) / GRID) for k in range(GRID)]
    samples = [(x, y, abs(weight(x, y))) for x, y in zip(xs, map(function, xs))]
    terms = 2
    for tolerance in tolerances:
        while (coefficients := fit(samples, terms, tolerance)) is None:
            terms += 1
        # Digits that cannot matter would only swell every browser bundle.
        yield list(trimmed(coefficients, samples, tolerance / 8))
