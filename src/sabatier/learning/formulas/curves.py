"""Swap a factor for another curve of the same product, such as 1/(1 + c*x) for exp(c*x).

Such curves look alike over a short range, yet no small step leads from one to another. So each is tried
over a grid of c, with the exponents outside it chosen anew.
"""

import math
from collections.abc import Iterator

import numpy as np

from sabatier.learning.formulas.fitting import Fit
from sabatier.learning.formulas.products import gains
from sabatier.learning.formulas.tree import (
    ONE,
    Factor,
    Floats,
    Powers,
    Site,
    Sum,
    Term,
    evaluate,
    is_regular,
    powers_of,
    raised,
    sites,
)

PICKS = 3  # curves kept for each product
# Values of c*x where x is largest, and the finer grid around the best of them.
_REACHES = np.outer([1, -1], [0.3, 0.55, 0.75, 0.9, 0.98, 1.5, 2.5, 4, 7, 12, 25, 100]).ravel()
_NEARBY = 1.06 ** np.arange(-5, 6)
_ROWS = 250  # are enough to pick a curve, which is then fitted to all


def swapped(fit: Fit) -> Iterator[Sum]:
    """Replace each factor by the curves that fit best."""
    for index, site in enumerate(sites(fit.formula)):
        for factor in site.term.factors:
            yield from _in_place_of(factor, fit, index, site)


def merged(fit: Fit) -> Iterator[Sum]:
    """Replace two terms a + b by a times a curve of b/a."""
    for site in sites(fit.formula):
        first = site.term
        for second in site.terms[site.position + 1 :]:
            ratio = second.times(1 / first.coefficient, raised(first.powers, -1))
            if not (first.factors or second.factors) and is_regular((ratio,), fit.samples.columns):
                joined = first.times(1.0, (), bracket := Factor("sum", (ONE, ratio)))
                terms = tuple(joined if term is first else term for term in site.terms if term is not second)
                start = Fit(site.with_sum(terms), fit.samples)
                yield from _in_place_of(bracket, start, start.terms.index(joined), site._replace(terms=terms))


def _curves(x: Term) -> list[Factor]:
    growth, decay = (Term(1.0, (), (Factor("exp", (x.times(sign),)),)) for sign in (1, -1))
    return [
        Factor("exp", (x,)),
        Factor("log", (ONE, x)),
        *(Factor("log", (x,), power) for power in (1.0, -1.0)),
        *(Factor("sum", (ONE, x), power) for power in (1.0, -1.0, 0.5, -0.5, 2.0, -2.0)),
        *(Factor("sum", (growth, Term(sign)), power) for power in (1.0, -1.0) for sign in (1.0, -1.0)),
        Factor("sum", (growth, Term(-1.0)), 2.0),
        Factor("sum", (growth, decay.times(-1))),
    ]


_CURVES = [(Term(1.0, (), (factor,)),) for factor in _curves(Term(1.0, ((0, 1.0),)))]


def _in_place_of(old: Factor, fit: Fit, index: int, site: Site) -> Iterator[Sum]:
    """Try the curves instead of a factor of the term at `site`, which is the formula's `index`th."""
    samples, rest = fit.samples, site.term.without(old)
    rows = slice(None, None, math.ceil(len(samples) / _ROWS))
    added, scaled = (part[:, rows] for part in fit.sensitivities())
    residual, own = fit.residual[rows], scaled[index]
    bare = added[index] * evaluate((rest,), samples.columns[:, rows])
    others = np.delete(scaled, range(index, index + len(list(sites((site.term,))))), axis=0)

    def trial(x: Floats, constants: Floats, logs: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the share of the loss removed, the coefficient and the shifts of exponents [curve, c]."""
        grids = np.multiply.outer(constants, x).reshape(len(_CURVES), 1, -1)
        values = np.concatenate(list(map(evaluate, _CURVES, grids))).reshape(-1, len(x))
        # In logarithms, the exponents that make up for the change of curve follow from one linear fit.
        misfit = residual + own * np.log(np.abs(own / bare / values))
        design = np.vstack([own * logs, own, others])
        sizes = np.linalg.norm(design, axis=1) + 1e-300
        solver = np.linalg.pinv(design / sizes[:, None]) / sizes
        shifts = np.where(np.isfinite(misfit), misfit, 0.0) @ solver[:, : len(logs)]
        shares, slopes = gains(values * np.exp(shifts @ logs), bare[None], others, residual + own)
        grid = constants.shape
        return shares.reshape(grid), slopes.reshape(grid), shifts.reshape(*grid, len(logs))

    for powers in dict.fromkeys(_products_in(old)):
        x = evaluate((Term(1.0, powers),), samples.columns)
        columns = [column for column, _ in powers if samples.positive[column]]
        coarse = _REACHES / np.abs(x).max()
        x, logs = x[rows], samples.logs[columns, rows]
        shares = trial(x, np.tile(coarse, (len(_CURVES), 1)), logs)[0]
        constants = np.outer(coarse[shares.argmax(axis=1)], _NEARBY)
        shares, slopes, shifts = trial(x, constants, logs)
        for curve in np.argsort(-shares.max(axis=1), kind="stable")[:PICKS]:
            if shares[best := (curve, shares[curve].argmax())] > 0:
                factor = _curves(Term(float(constants[best]), powers))[curve]
                coefficient = float(slopes[best] * np.exp(-shifts[best] @ samples.log_scales[columns]))
                outside = tuple(zip(columns, shifts[best].tolist(), strict=True))
                yield site.with_terms(rest.times(coefficient, outside, factor))


def _products_in(factor: Factor) -> Iterator[Powers]:
    """Name the simple products that a factor may really depend on."""
    terms = [site.term for site in sites(factor.terms)]
    inner = [term.powers for term in terms]
    if factor.kind == "sum" and len(factor.terms) == 2:
        first, second = factor.terms
        inner.append(second.times(1.0, raised(first.powers, -1)).powers)
    for powers in filter(None, inner):
        largest = max(abs(exponent) for _, exponent in powers)
        for scale in (1, 1 / largest, -1 / largest):
            if simple := powers_of({column: round(scale * exponent) for column, exponent in powers}):
                yield simple
