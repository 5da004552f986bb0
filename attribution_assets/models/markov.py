"""Markov chains: removal effects, and three ways to bring them down to single journeys."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator

from attribution_assets.channel_sets import channel_sets
from attribution_assets.credit import per_channel_weights
from attribution_assets.evidence import Evidence
from attribution_assets.models.contract import ChannelWeights, Model, Need, SetWeights, Weights
from attribution_assets.models.engines.chain_tables import chain_tables
from attribution_assets.models.engines.endings import best_order, chance_of_conversion
from attribution_assets.models.engines.removal import removal_effects
from attribution_assets.paths import Floats, Tables, ratio

_MOST_CORRECTIONS = 2_000


class ChainModel(Model):
    order: Literal[1, 2, 3, 4, 5, "auto"] | None = None
    """How many consecutive touches make a state. By default that of `markov`, or else 1."""

    @field_validator("order", mode="before")
    @classmethod
    def _read_digits(cls, order: Any) -> Any:
        return int(order) if str(order).isdecimal() else order

    def beside(self, others: Mapping[str, Model]) -> Self:
        order = self.order or getattr(others.get(Markov.name), "order", None)
        return self.model_copy(update={"order": order})

    def order_for(self, evidence: Evidence) -> int:
        return best_order(evidence.whole) if self.order == "auto" else self.order or 1

    def effects(self, evidence: Evidence) -> Floats:
        return removal_effects(evidence, self.order_for(evidence))

    def predict(self, evidence: Evidence) -> Floats:
        return chance_of_conversion(evidence.paths, self.order_for(evidence))


class Markov(ChainModel):
    """Credit by the share of conversions that a Markov chain loses without each channel."""

    name = "markov"
    rank = 10

    def fit(self, evidence: Evidence) -> ChannelWeights:
        conversions, value = self.effects(evidence)
        note = f"Chose order {self.order_for(evidence)}." if self.order == "auto" else None
        return ChannelWeights(conversions, value, note=note)

    def explain(self, evidence: Evidence, fitted: Weights) -> Tables:
        return chain_tables(evidence, self.order_for(evidence))


class MarkovPath(ChainModel):
    """Each journey shared among its channels by their removal effects."""

    name = "markov_path"
    rank = 11

    def fit(self, evidence: Evidence) -> SetWeights:
        return per_channel_weights(self.effects(evidence)[0], evidence.converted)


class MarkovCorrected(ChainModel):
    """Removal effects within journeys, rescaled until the channel totals match `markov`."""

    name = "markov_corrected"
    rank = 12

    def fit(self, evidence: Evidence) -> SetWeights:
        effects, converted = self.effects(evidence)[0], evidence.converted
        sets = channel_sets(converted.sequences)
        presence, holders = sets.presence, sets.presence.T
        amounts = ratio(sets.total(converted.conversions), converted.conversions.sum())
        target = ratio(effects, effects.sum())
        # A resample needs only enough digits to measure its spread.
        goal, least_progress = (1e-11, 1e-5) if evidence.draw is None else (1e-5, 1e-3)

        weights, best, gap = target, target, np.inf
        for _ in range(_MOST_CORRECTIONS):
            current = weights * (holders @ ratio(amounts, presence @ weights))
            previous, gap = gap, np.abs(current - target).sum() / 2
            if gap >= previous * (1 - least_progress):
                gap = previous
                break
            best, weights = weights, weights * ratio(target, current)
            if gap < goal or weights[weights > 0].min(initial=1) < 1e-200 * weights.max():
                break
            weights = ratio(weights, weights.max())
        note = f"No split of journeys matches markov: {gap:.2%} of conversions go elsewhere."
        return SetWeights(best[sets.members.codes], note=note if gap >= 5e-5 else None)


class MarkovOdds(Model):
    """Each journey shared by the odds that a journey holding the channel converts."""

    name = "markov_odds"
    rank = 13
    needs = frozenset({Need.NON_CONVERTERS})

    def fit(self, evidence: Evidence) -> SetWeights:
        sets, converting, _ = evidence.set_counts
        yes = converting @ sets.presence
        no = sets.total(evidence.paths.non_conversions) @ sets.presence
        smoothing = 0.5 * ((yes == 0) | (no == 0))
        return per_channel_weights((yes + smoothing) / (no + smoothing), evidence.converted)
