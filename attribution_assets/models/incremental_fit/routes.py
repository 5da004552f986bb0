"""Whether the visit in which someone converts has caused it.

Two stories fit a channel that closes many conversions. Its visits come by themselves and some end
in a purchase: it is a cause. Or people who have decided to buy pass through it: it is a route.
They differ in two ways.

- By day. A cause closes more on the days when it brings more visits. A route does not.
- By person. Earlier ads make people keener. A cause gets no more visits from the keen, so more of
  their visits convert and fewer do not. A route gets as many as ever that do not convert, and the
  buyers on top.

Where neither story is clearly right, the closing visit gets only what earlier touches do not
explain.
"""

from typing import NamedTuple

import numpy as np

from attribution_assets.least_squares import unexplained
from attribution_assets.models.incremental_fit.activity import Activity, daily_volume
from attribution_assets.models.incremental_fit.histories import DAY, Histories
from attribution_assets.models.incremental_fit.moments import Moments
from attribution_assets.models.incremental_fit.rates import Rates, Side
from attribution_assets.paths import Floats, Ints, ratio, sum_by

_FEW_DAYS = 14
_BLOCK = 1_024
_OFFSETS = np.linspace(-0.06, 0.06, 61)
_SCATTERS = np.array([0.002, 0.005, 0.015, 0.05, 0.15])
"""How far, in standard deviations of keenness, visitors may differ for reasons of no interest."""


class Visits(NamedTuple):
    """Touches as moments, and their channels."""

    side: Side
    channel: Ints


def judge(
    rates: Rates, activity: Activity, at_risk: Side, visits: list[Visits], channels: Ints
) -> Floats:
    """The chance that each of `channels` is a route, then that it is a cause.

    `visits` are those that close nothing, then those that close a conversion.
    """
    sides = [at_risk, *(each.side for each in visits)]
    lifts = [rates.lifts(side, channels)[:, :-1] for side in sides]
    # By column, with two to spare for each channel's habit in turn: these are large.
    features = [np.pad(activity.features(side.moments).T, [(0, 2), (0, 0)]).T for side in sides]
    findings = []
    for place, channel in enumerate(channels):
        rows = [slice(None), *(each.channel == channel for each in visits)]
        # Keenness is what other channels have built, beyond what activity and habit predict.
        keenness = [(x[r].sum(axis=1) - x[r, place]) for x, r in zip(lifts, rows, strict=True)]
        controls = [x[r] for x, r in zip(features, rows, strict=True)]
        for x, r, side in zip(controls, rows, sides, strict=True):
            x[:, -2:] = _habit(side.moments, channel)[r]
        others, closers = (s.moments.weight[r] for s, r in zip(sides[1:], rows[1:], strict=True))
        days = np.concatenate([s.moments.day[r] for s, r in zip(sides[1:], rows[1:], strict=True)])
        chances = at_risk.moments.weight * at_risk.activity
        chances = chances * daily_volume(days, np.ones(len(days)), at_risk.moments, chances)
        slopes = _slopes(controls[0], keenness[0], chances)
        of_others, of_closers = (keenness[n] - controls[n] @ slopes for n in (1, 2))
        weights, surprises = np.append(others, closers), np.append(of_others, of_closers)
        unit = np.sqrt(weights.sum() * (weights @ surprises**2))
        noise = ratio(((weights * surprises) ** 2).sum(), unit**2) + 2 / len(chances)
        moved = ratio(np.array([others @ of_others, closers @ of_closers]), unit)
        findings.append([*moved, noise])
    by_day = _daily_evidence(at_risk.moments.histories, channels)
    of_others, of_closers, noise = np.reshape(findings, (-1, 3)).T
    return _posterior(of_others, of_closers, noise, by_day)


def _slopes(controls: Floats, values: Floats, weights: Floats) -> Floats:
    """Weighted least squares, summed in blocks that fit the cache."""
    roots, products = np.sqrt(weights), np.zeros((controls.shape[1],) * 2)
    for start in range(0, len(roots), _BLOCK):
        block = controls[start : start + _BLOCK] * roots[start : start + _BLOCK, None]
        products += block.T @ block
    return np.asarray(np.linalg.lstsq(products, (weights * values) @ controls)[0], np.float64)


def _daily_evidence(h: Histories, channels: Ints) -> Floats:
    """By channel, the log-likelihoods of a route, a cause and neither, from its daily closings."""
    size, day = len(h.is_direct), np.maximum(h.time - h.start, 0) // DAY
    days, cells = int(day.max()) + 1, day * size + h.channel
    weight = h.weight[h.journey] * ~h.is_closing
    visits, squares, closed = (
        sum_by(cells, x, days * size).reshape(days, size)
        for x in (weight, weight**2, h.is_closing.astype(np.float64))
    )
    orders = np.bincount(np.minimum((h.end[h.is_converted] - h.start) // DAY, days - 1), None, days)
    usual = visits * ratio(closed.sum(axis=0), visits.sum(axis=0))
    evidence = np.zeros((3, len(channels)))
    for place, channel in enumerate(channels):
        own, part = visits[:, channel], closed[:, channel]
        rows = np.flatnonzero((own > 0) & (orders > 0))[1:-1]
        share = part[rows].sum() / max(orders[rows].sum(), 1)
        if len(rows) < _FEW_DAYS or not 0 < share < 0.95:
            continue
        rivals = [np.log1p(x.sum(axis=1) - x[:, channel])[rows] for x in (visits, usual)]
        controls = np.column_stack([np.ones(len(rows)), rows, *rivals])
        precision = orders[rows] * share * (1 - share)
        series = np.array([np.log(own[rows]), (part[rows] - share * orders[rows]) / precision])
        (volume, odds), freedom = unexplained(series, controls, precision)
        spread = volume @ volume + 1e-9
        slope = volume @ odds / spread
        variance = max(((odds - slope * volume) ** 2).sum() / (freedom - 1), 1) / spread
        # Counting noise in the visits dilutes a cause's slope of 1.
        real = max(1 - precision @ (squares[rows, channel] / own[rows] ** 2) / spread, 0)
        flat, rising, any_slope = (
            _log_normal(slope - mean, variance + (sd * real) ** 2)
            for mean, sd in ((0, 0.1), (real, 0.25), (real / 2, 0.6))
        )
        # A route may also rise, by taking buyers from other routes.
        evidence[:, place] = (
            np.logaddexp(flat + np.log(0.9), rising + np.log(0.1)),
            rising,
            any_slope,
        )
    return evidence


def _log_normal(gap: Floats, variance: Floats) -> Floats:
    return np.asarray(-(gap**2 / variance + np.log(variance)) / 2)


def _habit(moments: Moments, channel: int) -> Floats:
    """Whether, and how often, the person came through this channel before."""
    h = moments.histories
    so_far = np.append(0, np.cumsum(h.channel == channel))
    count = so_far[moments.latest + 1] - so_far[h.first[moments.latest]]
    return np.column_stack([count > 0, np.log1p(count)])


def _posterior(others: Floats, closers: Floats, noise: Floats, by_day: Floats) -> Floats:
    """A route leaves the keenness of `others` at 0, and a cause lowers it by that of `closers`.

    All channels share an unknown offset and scatter, and any of them may fit neither story.
    """
    from scipy.special import logsumexp, softmax

    offset, variance = _OFFSETS[:, None, None], _SCATTERS[:, None] ** 2 + noise

    stories = np.stack(
        [
            _log_normal(others - offset, variance) + np.log(0.35),
            _log_normal(others + closers - offset, variance) + np.log(0.55),
            _log_normal(others - offset, variance + 0.2**2) + np.log(0.1),
        ]
    )
    stories += by_day[:, None, None]
    prior = _log_normal(_OFFSETS[:, None], 4 * _SCATTERS**2 + 0.005**2)
    shared = softmax(logsumexp(stories, axis=0).sum(axis=-1) + prior)
    return np.asarray((softmax(stories, axis=0) * shared[..., None]).sum(axis=(1, 2))[:2])
