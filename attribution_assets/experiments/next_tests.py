"""Which channel to hold out next, and for how long."""

from dataclasses import dataclass
from math import hypot
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

from attribution_assets.budget.curves import value_sd
from attribution_assets.budget.experiment import design_test
from attribution_assets.experiments.overlap import LEAST_OVERLAP, share_inside
from attribution_assets.grains import stored_shares
from attribution_assets.paths import Tables, ratio, sum_by

MARTS = ("channels", "channel_spend", "lift_tests", "period")
_LATE = np.timedelta64(1, "D")
_TRUST_IN_SIGNS = 0.5
"""Other models' views and late touches are signs of error, and each counts at this share."""
_SHORTEST_DAYS, _PATIENCE_DAYS = 14, 28
_SCHEMA = pa.schema(
    dict.fromkeys(["model", "channel", "reason"], pa.string())
    | dict.fromkeys(["spend", "conversions", "value", "doubt", "at_stake"], pa.float64())
    | dict.fromkeys(["late_share", "holdout_share", "detectable_conversions"], pa.float64())
    | {"rank": pa.int32(), "days": pa.int64(), "is_late": pa.bool_()}
)


def next_tests(model: str, outputs: dict[str, Tables], credited: Tables, marts: Tables) -> pa.Table:
    account = _Account.of(model, outputs, credited, marts)
    rows = [row for name in sorted({*account.credit, *account.spend}) if (row := account.row(name))]
    rows.sort(key=lambda row: -row["at_stake"] * row["doubt"])
    ranked = [row | {"rank": rank, "model": model} for rank, row in enumerate(rows, 1)]
    return pa.Table.from_pylist(ranked, _SCHEMA)


@dataclass(frozen=True)
class _Account:
    credit: dict[str, dict[str, Any]]
    """The model's rows of `channel_attribution`, for the channels that can be held out."""
    views: list[dict[str, float]]
    """How each other model would share the same value."""
    late_shares: dict[str, float]
    spend: dict[str, float]
    roas: float
    conversions: float
    order_value: float
    days: int | None
    test_precisions: dict[str, float]
    """What lift tests have settled: one over the variance of a period's conversions."""

    @classmethod
    def of(
        cls, model: str, outputs: dict[str, Tables], credited: Tables, marts: Tables
    ) -> "_Account":
        testable = {row["channel"] for row in marts["channels"].to_pylist() if not row["is_direct"]}
        credits = {
            name: {
                r["channel"]: r
                for r in tables["channel_attribution"].to_pylist()
                if r["channel"] in testable
            }
            for name, tables in outputs.items()
        }
        totals = {name: sum(r["value"] for r in rows.values()) for name, rows in credits.items()}
        views = [
            {channel: row["value"] * totals[model] / totals[name] for channel, row in rows.items()}
            for name, rows in credits.items()
            if name != model and totals[name] > 0
        ]
        spend = {
            r["channel"]: r["spend"] for r in marts["channel_spend"].to_pylist() if r["spend"] > 0
        }
        earned = sum(row["value"] for channel, row in credits[model].items() if channel in spend)
        (period,) = marts["period"].to_pylist()
        days = period["first_day"] and (period["last_day"] - period["first_day"]).days + 1
        precisions: dict[str, float] = {}
        for test in marts["lift_tests"].to_pylist():
            if share_inside(test["first_day"], test["last_day"], marts["period"]) >= LEAST_OVERLAP:
                length = ((test["last_day"] - test["first_day"]).days + 1) / days if days else 1
                precision = (length * test["coverage"] / test["standard_error"]) ** 2
                precisions[test["channel"]] = precisions.get(test["channel"], 0) + precision
        return cls(
            credits[model],
            views,
            _late_shares(credited, outputs[model]),
            spend,
            earned / (sum(spend.values()) or 1),
            period["conversions"],
            max(period["value"], 0) / (period["conversions"] or 1),
            days,
            precisions,
        )

    def row(self, channel: str) -> dict[str, Any] | None:
        credit = self.credit.get(channel, {"conversions": 0.0, "value": 0.0})
        at_stake = max(credit["value"], self.spend.get(channel, 0) * self.roas)
        if not (at_stake > 0 and self.order_value > 0):
            return None
        late_share = self.late_shares.get(channel)
        doubts = (
            self._doubts(channel)
            if channel in self.credit
            else {"Its spend matches no touches.": at_stake}
        )
        doubt, reason = hypot(*doubts.values()), max(doubts, key=doubts.__getitem__)
        if precision := self.test_precisions.get(channel):
            doubt /= hypot(1, doubt / self.order_value * precision**0.5)
            reason = "A lift test has narrowed the doubt."
        effect = max(credit["conversions"], doubt / self.order_value, 1)
        return {
            "channel": channel,
            "spend": self.spend.get(channel),
            "conversions": credit["conversions"],
            "value": credit["value"],
            "doubt": doubt,
            "at_stake": at_stake,
            "late_share": late_share,
            "is_late": (late_share or 0) > 0.5,
            "detectable_conversions": effect,
            "reason": reason,
        } | self._holdout(effect)

    def _doubts(self, channel: str) -> dict[str, float]:
        value = self.credit[channel]["value"]
        gap = median([abs(view.get(channel, 0) - value) for view in self.views] or [0])
        late = self.late_shares.get(channel, 0) * value
        return {
            "Chance alone leaves its credit uncertain.": value_sd(self.credit[channel]),
            "The models disagree about it.": _TRUST_IN_SIGNS * gap,
            "Its credit comes from touches just before the purchase.": _TRUST_IN_SIGNS * late,
        }

    def _holdout(self, effect: float) -> dict[str, Any]:
        """The smallest holdout that answers soon enough, or else the quickest."""
        designs = design_test(effect, self.conversions, self.days).to_pylist()
        soon = [
            d for d in designs if (d["days"] or d["periods"] * _PATIENCE_DAYS) <= _PATIENCE_DAYS
        ]
        design = soon[-1] if soon else designs[0]
        days = design["days"] and max(design["days"], _SHORTEST_DAYS)
        return {"holdout_share": design["test_share"], "days": days}


def _late_shares(credited: Tables, tables: Tables) -> dict[str, float]:
    touches, orders = credited["credited_touches"], credited["credited_conversions"]
    is_timed = "touched_at" in touches.column_names and not touches["touched_at"].null_count
    shares = stored_shares(credited, tables)
    if not (is_timed and touches.num_rows) or shares is None:
        return {}
    order = touches["conversion_number"].to_numpy()
    ages = orders["converted_at"].to_numpy()[order] - touches["touched_at"].to_numpy()
    credit = shares * orders["conversions"].to_numpy()[order]
    channels = credited["credited_touchpoints"]["channel"].combine_chunks().dictionary_encode()
    codes = channels.indices.to_numpy()[touches["touchpoint_number"].to_numpy()]
    late, whole = (
        sum_by(codes, x, len(channels.dictionary)) for x in (credit * (ages < _LATE), credit)
    )
    return dict(zip(channels.dictionary.to_pylist(), ratio(late, whole).tolist(), strict=True))
