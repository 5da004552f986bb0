"""Intervals and stability, from a bootstrap that reweights journeys instead of rebuilding them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from attribution_assets.credit import Split, channel_credit, split_of
from attribution_assets.dataset import Dataset
from attribution_assets.evaluation.thinning import Thinned, thinned
from attribution_assets.evidence import Evidence
from attribution_assets.models.contract import ChannelWeights, Model, TouchWeights, Weights
from attribution_assets.paths import Converted, Floats, memoised, ratio
from attribution_assets.spec import Spec

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 100, 30
_TOUCHES_TO_RESAMPLE = 30_000_000
_STABILITY_RESAMPLES = 2
_FEWEST_PATHS_TO_COMPARE, _MOST_ORDER_VARIANCE = 20, 4.0


class IntervalSettings(Spec):
    """95% intervals on each channel's credit. The same resamples give each model's stability."""

    enabled: bool = True
    resamples: int | None = Field(None, ge=10, le=10_000)
    """By default 100, falling to 30 as the input grows."""
    costly: bool = False
    """Whether the costly models get intervals too."""
    seed: int = Field(0, ge=0)


class Spread(NamedTuple):
    bounds: Floats | None = None
    """Low and high, each in the shape of the credit."""
    stability: float | None = None


def measure_spread(
    model: Model,
    dataset: Dataset,
    evidence: Evidence,
    fitted: Weights,
    split: Split | None,
    credit: Floats,
    settings: IntervalSettings,
) -> Spread:
    if not settings.enabled:
        return Spread()
    has_intervals = settings.costly or not model.is_costly
    count = _resample_count(dataset, settings) if has_intervals else _STABILITY_RESAMPLES
    if (thin := thinned(dataset)) is None:
        draws = _resample(model, dataset, evidence, fitted, split, count, settings.seed)
    else:
        draws = credit + _deviations(model, thin, evidence, fitted, count, settings.seed)
        # Where a channel has next to no credit, the sample's luck can exceed it.
        draws[..., :-1] = np.maximum(draws[..., :-1], 0)
    return Spread(_bounds(credit, draws) if has_intervals else None, _stability(credit, draws))


def _deviations(
    model: Model, thin: Thinned, whole: Evidence, fitted: Weights, count: int, seed: int
) -> Floats:
    """How far the resamples of a sample stray from the sample's own credit."""
    evidence = replace(thin.dataset.evidence, marts=whole.marts)
    if isinstance(fitted, TouchWeights):
        weights = fitted.weights[whole.converted.sequences.touches_of(thin.rows)]
        baseline = None if fitted.baseline is None else fitted.baseline[thin.rows]
        fitted = replace(fitted, weights=weights, baseline=baseline)
    else:
        fitted = model.fit(evidence)
    journeys = evidence.converted.sequences
    split = None if isinstance(fitted, ChannelWeights) else split_of(fitted, journeys)
    own = channel_credit(split or fitted, evidence.converted)
    draws = _resample(model, thin.dataset, evidence, fitted, split, count, seed)
    draws -= np.column_stack([own, thin.dataset.untouched.totals])
    return draws


def _resample(
    model: Model,
    dataset: Dataset,
    evidence: Evidence,
    fitted: Weights,
    split: Split | None,
    count: int,
    seed: int,
) -> Floats:
    draws = np.empty((count, 2, len(evidence.channels) + 2))
    for number in range(count):
        random = np.random.default_rng([seed, number])
        converted, non_conversions, draws[number, :, -1] = _draw(dataset, random)
        if model.learns and len(converted.sequences):
            per_path = random.standard_gamma(evidence.paths.non_conversions)
            resample = dataset.reweighted(
                converted,
                per_path * (non_conversions / (per_path.sum() or 1)),
                marts=evidence.marts,
                origin=evidence,
                draw=number,
                memo=dataset.memo.setdefault(("resample", seed, number), {}),
            )
            draws[number, :, :-1] = channel_credit(model.refit(resample, fitted), converted)
        else:
            draws[number, :, :-1] = channel_credit(split or fitted, converted)
    return draws


def _resample_count(dataset: Dataset, settings: IntervalSettings) -> int:
    affordable = _TOUCHES_TO_RESAMPLE // (len(dataset.evidence.paths.sequences.codes) + 1)
    return settings.resamples or min(max(affordable, _FEWEST_RESAMPLES), _MOST_RESAMPLES)


def _draw(dataset: Dataset, random: np.random.Generator) -> tuple[Converted, float, Floats]:
    """The converting rows reweighted, the number of non-converters, and the unattributed totals.

    Each journey gets an exponential weight (Rubin's Bayesian bootstrap), so a row of n journeys
    gets a gamma weight and no rare channel drops out. The number of journeys is kept.
    """
    journeys, non_conversions = _journey_counts(dataset)
    weights = random.standard_gamma(journeys)
    scale = (journeys.sum() + non_conversions) / (
        weights.sum() + (others := random.standard_gamma(non_conversions)) or 1
    )
    factors = np.divide(weights * scale, journeys, out=np.ones(len(weights)), where=journeys > 0)
    of_value = factors
    if (shapes := _value_shapes(dataset)) is not None:
        of_value = factors * random.standard_gamma(shapes) / shapes
    count, lone = len(dataset.path_of_converted), dataset.untouched
    unattributed = np.array([factors[count:] @ lone.conversions, of_value[count:] @ lone.value])
    converted = dataset.evidence.converted.times(factors[:count], of_value[:count])
    return converted, others * scale, unattributed


@memoised
def _value_shapes(dataset: Dataset) -> Floats | None:
    """Per row, a gamma shape for the luck in order values that a path's total hides.

    A row of n orders shows the spread of one of them, and hides that of the other n - 1.
    """
    journeys, _ = _journey_counts(dataset)
    converted = dataset.evidence.converted
    if converted.journey_ids is not None or journeys.max(initial=0) <= 1:
        return None
    hidden = _order_variance(converted) * ratio(journeys - 1, journeys**2)
    return 1 / np.maximum(hidden, 1e-30) if hidden.max() > 1e-12 else None


def _order_variance(converted: Converted) -> float:
    """Of an order's value within a path, over the squared mean.

    The mean orders of paths differ by luck, which falls with their size, and in truth, which does
    not. A weighted regression tells the two apart.
    """
    from scipy.optimize import nnls

    counts, values = (
        each[converted.journeys >= 1] for each in (converted.journeys, converted.value)
    )
    if len(counts) < _FEWEST_PATHS_TO_COMPARE or not values.any():
        return 0.0
    squares = (values / counts * (counts.sum() / values.sum()) - 1) ** 2
    design, parts = np.column_stack([1 / counts, np.ones(len(counts))]), np.ones(2)
    for _ in range(4):
        variances = design @ parts + 1e-12
        parts = nnls(design / variances[:, None], squares / variances)[0]
    return min(float(parts[0]), _MOST_ORDER_VARIANCE)


@memoised
def _journey_counts(dataset: Dataset) -> tuple[Floats, float]:
    evidence = dataset.evidence
    converting = np.append(evidence.converted.journeys, dataset.untouched.journeys)
    return converting, float(evidence.paths.non_conversions.sum())


def _bounds(credit: Floats, draws: Floats) -> Floats:
    """A t interval around the square root, on which small counts are nearly symmetric.

    It needs a third of the resamples that percentiles do.
    """
    from scipy.special import stdtrit

    quantile = stdtrit(len(draws) - 1, 0.975)
    root, margin = np.sqrt(np.abs(credit)), quantile * np.sqrt(np.abs(draws)).std(axis=0, ddof=1)
    on_roots = np.array([np.maximum(root - margin, 0), root + margin]) ** 2
    # Refunds can take the unattributed value below zero, where there is no root.
    plain = credit + np.multiply.outer([-1, 1], quantile * draws.std(axis=0, ddof=1))
    low, high = np.where((draws < 0).any(axis=0) | (credit < 0), plain, on_roots)
    return np.array([np.minimum(low, credit), np.maximum(high, credit)])


def _stability(credit: Floats, draws: Floats) -> float | None:
    """The share of the attributed conversions that stays with its channel in a resample."""
    fitted, redrawn = credit[0, :-1], draws[:, 0, :-1]
    if not fitted.any():
        return None
    shares = ratio(redrawn, redrawn.sum(axis=1, keepdims=True))
    return float(np.minimum(shares, fitted / fitted.sum()).sum(axis=1).mean())
