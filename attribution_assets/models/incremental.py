"""Credit for what each touch adds to the rate of conversion, above a baseline."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from attribution_assets.evidence import Evidence
from attribution_assets.experiments.overlap import LEAST_OVERLAP, share_inside
from attribution_assets.models.contract import ChannelWeights, Model, Need, TouchWeights, Weights
from attribution_assets.models.incremental_fit.calibration import Reading, calibrated
from attribution_assets.models.incremental_fit.effects import Effects, learn_effects
from attribution_assets.models.incremental_fit.fade_table import fade_table
from attribution_assets.models.incremental_fit.histories import Histories
from attribution_assets.models.incremental_fit.segment import segment_weights
from attribution_assets.models.incremental_fit.sharing import Claims
from attribution_assets.paths import Floats, ratio

_FEW_JOURNEYS, _FEW_OTHERS = 300, 0.1
_LEAST_BASELINE = 0.005


@dataclass(frozen=True, eq=False, kw_only=True)
class _Fitted(TouchWeights):
    histories: Histories
    noise: Floats
    """By draw and channel, in shares of the converting journeys."""


class Incremental(Model):
    """What each touch adds to a person's rate of conversion, fading with age, above a baseline."""

    name = "incremental"
    rank = 0
    needs = frozenset({Need.TIMES, Need.NON_CONVERTERS})
    marts = ("exposure_journeys", "exposure_touches", "period", "lift_tests")

    def fit(self, evidence: Evidence) -> Weights:
        histories = Histories.from_marts(evidence.marts, evidence.is_direct)
        effects = learn_effects(histories)
        claims = Claims.of(evidence.converted, effects.rates, histories.window)
        if readings := _readings(evidence, claims, effects):
            effects = calibrated(effects, histories, readings)
            claims = Claims.of(evidence.converted, effects.rates, histories.window)

        # Where channels need each other, their losses add up to more than they bring together,
        # and all shrink alike. A lift test measures such a loss, so then they shrink only to fit.
        room = 1 - max(0.0 if readings else effects.baseline, _LEAST_BASELINE)
        scale = room / max(effects.holdouts.sum(), room, 1e-12)
        shares = claims.shares(effects.parts * max(scale, 0))
        journeys = evidence.converted.sequences
        tested = sorted(evidence.channels[code] for code in readings)
        return _Fitted(
            shares,
            np.maximum(1 - np.add.reduceat(shares, journeys.firsts), 1e-12),
            {
                "channel_fades": fade_table(effects, histories, evidence.channels),
                "calibrated": pa.table({"channel": pa.array(tested, pa.string())}),
            },
            _note(evidence, histories, tested, scale),
            histories=histories,
            noise=effects.noise * scale,
        )

    def refit(self, evidence: Evidence, fitted: Weights) -> Weights:
        """The resample gives the luck in amounts, and a draw from the fit the luck in effects."""
        assert isinstance(fitted, _Fitted)
        assert evidence.draw is not None
        assert evidence.origin is not None
        converted, noise = evidence.converted, fitted.noise[evidence.draw % len(fitted.noise)]
        shares = converted.sequences.matrix(fitted.weights)
        held = converted.journeys @ shares
        journeys = evidence.origin.converted.journeys
        drawn = np.maximum(journeys @ shares / journeys.sum() + noise, 0)

        def weights(amounts: Floats) -> Floats:
            usual = amounts.sum() / converted.journeys.sum()
            credit = drawn * np.where(held > 0, ratio(amounts @ shares, held), usual)
            return np.append(credit, usual - credit.sum())

        return ChannelWeights(weights(converted.conversions), weights(converted.value))

    def fit_segment(self, evidence: Evidence, fitted: Weights) -> Weights:
        assert isinstance(fitted, _Fitted)
        assert evidence.segment is not None
        return segment_weights(fitted, evidence.converted, fitted.histories, evidence.segment)


def _readings(evidence: Evidence, claims: Claims, effects: Effects) -> dict[int, Reading]:
    """Each channel's tests, scaled to everyone over the whole period and pooled by precision."""
    tests = evidence.marts["lift_tests"].to_pylist()
    if not tests:
        return {}
    converted, journeys = evidence.converted, evidence.converted.sequences
    assert converted.converted_at is not None
    assert converted.age_days is not None
    # The small addition dates the credit of a channel that the logs give none.
    parts = effects.parts + np.array([[1e-4], [1e-8]])
    credit = claims.shares(parts / max(1.1 * parts.sum(), 1))
    converted_at = journeys.per_touch(converted.converted_at)
    touched_at = converted_at - np.round(converted.age_days * 864e8).astype("timedelta64[us]")
    by_channel = defaultdict(list)
    for test in tests:
        code = test["channel_id"]
        inside = share_inside(test["first_day"], test["last_day"], evidence.marts["period"])
        if code is None or evidence.is_direct[code] or inside < LEAST_OVERLAP:
            continue
        # Touches before a test reach both of its groups, and purchases after it are not counted.
        started, ended = (np.datetime64(test[end], "us") for end in ("started_at", "ended_at"))
        own = credit * (journeys.codes == code)
        if seen := own @ (
            journeys.per_touch(converted.conversions)
            * ((touched_at >= started) & (converted_at < ended))
        ):
            per_conversion = inside * own.sum() / seen / test["coverage"] / len(journeys)
            figures = test["incremental_conversions"], test["standard_error"]
            by_channel[code].append(np.array(figures) * per_conversion)
    return {code: _pooled(np.array(figures)) for code, figures in by_channel.items()}


def _pooled(figures: Floats) -> Reading:
    precisions = np.maximum(figures[:, 1], 1e-9) ** -2
    return Reading(np.average(figures[:, 0], weights=precisions), precisions.sum() ** -0.5)


def _note(evidence: Evidence, h: Histories, tested: list[str], scale: float) -> str | None:
    sentences = []
    if tested:
        sentences.append(f"Calibrated to lift tests of {', '.join(tested)}.")
    if h.weight @ (~h.is_converted & ~h.is_repeat) < _FEW_OTHERS * (h.weight @ ~h.is_repeat):
        sentences.append(
            "Nearly everyone in the log converts. If it holds only buyers, effects cannot be "
            "measured: export the people who did not buy as well."
        )
    if (count := len(evidence.converted.sequences)) < _FEW_JOURNEYS:
        sentences.append(
            f"With {count} converting journeys, most effects cannot be told from chance and "
            "stay in (baseline)."
        )
    elif 0 < scale < 0.9:
        sentences.append(
            f"Channels need each other here: holding one out would lose {1 / scale:.1f} times "
            "its credit."
        )
    return " ".join(sentences) or None
