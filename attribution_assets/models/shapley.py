"""Shapley values of observed conversion rates, and their simplified form."""

import numpy as np
import pyarrow as pa
from pydantic import Field

from attribution_assets.channel_sets import ChannelSets, channel_keys, channel_sets
from attribution_assets.credit import split_of
from attribution_assets.evidence import Evidence
from attribution_assets.models.contract import Model, Need, SetWeights, Weights
from attribution_assets.models.engines.coalitions import Block, shapley_values
from attribution_assets.models.engines.regression import presence_fit
from attribution_assets.paths import Floats, Ints, Sequences, Tables, memoised, number_distinct


class Shapley(Model):
    """Shapley values among a journey's channels, of the conversion rate of each set of them."""

    name = "shapley"
    rank = 20
    needs = frozenset({Need.NON_CONVERTERS})

    prior_strength: float = Field(20, ge=0)
    """How many journeys the logistic fit counts for in each set's rate."""

    def fit(self, evidence: Evidence) -> SetWeights:
        prior, rates = presence_fit(evidence), self._rates(evidence)

        def worth(block: Block) -> Floats:
            cells, observed = _observed(block, evidence.set_counts.sets)
            shape = len(block.members), len(block.game.masks)
            all_observed = len(cells) == shape[0] * shape[1]
            values = np.empty(shape) if all_observed else prior.of_coalitions(block)
            values.reshape(-1)[cells] = rates.take(observed)
            return values

        return SetWeights(shapley_values(channel_sets(evidence.converted.sequences).members, worth))

    def predict(self, evidence: Evidence) -> Floats:
        return self._rates(evidence)[evidence.set_counts.sets.of_row]

    def _rates(self, evidence: Evidence) -> Floats:
        """Per observed set. A set without journeys has only the logistic fit."""
        _, converting, journeys = evidence.set_counts
        prior, weight = presence_fit(evidence).of_sets(), journeys + self.prior_strength
        rates: Floats = np.divide(
            converting + self.prior_strength * prior, weight, out=prior, where=weight > 0
        )
        return rates


class ShapleySimplified(Model):
    """Shapley values of conversion counts (Zhao et al. 2018): an equal split among channels."""

    name = "shapley_simplified"
    rank = 21
    learns = False

    def fit(self, evidence: Evidence) -> SetWeights:
        return SetWeights(np.ones(len(channel_sets(evidence.converted.sequences).members.codes)))

    def explain(self, evidence: Evidence, fitted: Weights) -> Tables:
        assert isinstance(fitted, SetWeights)
        converted, width = evidence.converted, len(evidence.channels)
        journeys = converted.sequences
        numbers, cells = number_distinct(journeys.positions * np.int64(width) + journeys.codes)
        shares = Sequences(journeys.offsets, numbers, len(cells)).matrix(
            split_of(fitted, journeys).touch_shares()
        )
        ordered = {
            "channel": pa.array(evidence.channels).take(cells % width),
            "position": cells // width + 1,
            "conversions": converted.conversions @ shares,
            "value": converted.value @ shares,
        }
        return {"shapley_ordered": pa.table(ordered)}


@memoised
def _observed(block: Block, sets: ChannelSets) -> tuple[Ints, Ints]:
    """The cells of the block whose coalition is an observed set, and that set."""
    of_members = channel_keys(sets.members.channel_count)[block.members]
    found = sets.find((of_members @ block.game.masks.T.astype(np.uint64)).reshape(-1))
    cells = np.flatnonzero(found >= 0)
    return cells.astype(np.int32), found[cells].astype(np.int32)
