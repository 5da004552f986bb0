"""From a model's weights to credit. Every grain of every model goes through here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attribution_assets.channel_sets import ChannelSets, channel_sets, touch_roles
from attribution_assets.models.contract import ChannelWeights, SetWeights, TouchWeights, Weights
from attribution_assets.paths import Converted, Floats, Matrix, Sequences, ratio


@dataclass(frozen=True, eq=False)
class Split:
    """How each converting journey is shared: by its weights, over their total."""

    journeys: Sequences
    sets: ChannelSets | None
    """Where given, the rows of what follows are these sets instead of the journeys."""
    weights: Matrix
    totals: Floats
    baseline: Floats | None

    def by_channel(self, amounts: Floats) -> Floats:
        """Share out an amount per journey: credit by channel code, then for the baseline."""
        per_weight = (amounts if self.sets is None else self.sets.total(amounts)) / self.totals
        baseline = 0.0 if self.baseline is None else self.baseline @ per_weight
        return np.append(self._by_column @ per_weight, baseline)

    def touch_shares(self) -> Floats:
        """Per touch, its share of its journey."""
        if self.sets is not None:
            return self.role_shares()[touch_roles(self.journeys).of_touch]
        totals = self.journeys.per_touch(self.totals)
        return np.asarray(np.divide(self.weights.data, totals, out=totals))

    def role_shares(self) -> Floats:
        """The same for each of the `touch_roles`, where the weights are by set."""
        assert self.sets is not None
        _, members, repeats = touch_roles(self.journeys)
        shares: Floats = self.weights.data / self.sets.members.per_touch(self.totals)
        return np.asarray(shares[members] / repeats)

    def baseline_shares(self) -> Floats:
        """Per journey."""
        return (
            np.zeros(len(self.journeys)) if self.baseline is None else self.baseline / self.totals
        )

    @cached_property
    def _by_column(self) -> Matrix:
        return self.weights.T


def split_of(fitted: TouchWeights | SetWeights, journeys: Sequences) -> Split:
    sets = channel_sets(journeys) if isinstance(fitted, SetWeights) else None
    rows = journeys if sets is None else sets.members
    weights = np.asarray(fitted.weights, np.float64)
    if weights.min(initial=0) < 0:
        weights = np.maximum(weights, 0)
    matrix = rows.matrix(weights)
    totals = matrix @ np.ones(rows.channel_count)
    baseline = None
    if isinstance(fitted, TouchWeights) and fitted.baseline is not None:
        baseline = np.maximum(fitted.baseline, 0)
        totals += baseline
    if not np.isfinite(totals.sum()):
        raise ArithmeticError("The model gave weights that are not finite.")
    # Dividing by a total this near to zero would overflow.
    if (is_blank := totals < 1e-280).any():
        matrix = rows.matrix(np.where(rows.per_touch(is_blank), 1.0, weights))
        totals = np.where(is_blank, rows.lengths, totals)
    return Split(journeys, sets, matrix, totals, baseline)


def per_channel_weights(weights: Floats, converted: Converted) -> SetWeights:
    """Give each channel the same weight in every journey that holds it."""
    return SetWeights(weights[channel_sets(converted.sequences).members.codes])


def channel_credit(fitted: Weights | Split, converted: Converted) -> Floats:
    """Two rows, conversions and value, by channel code and then for the baseline."""
    amounts = converted.conversions, converted.value
    if isinstance(fitted, ChannelWeights):
        weights = fitted.conversions, fitted.value
        return np.array([_scaled(*pair, converted) for pair in zip(weights, amounts, strict=True)])
    split = fitted if isinstance(fitted, Split) else split_of(fitted, converted.sequences)
    return np.array([split.by_channel(amount) for amount in amounts])


def _scaled(weights: Floats, amounts: Floats, converted: Converted) -> Floats:
    weights = np.maximum(weights, 0)
    if weights.any() or not amounts.any():
        credit = np.append(ratio(weights, weights.sum()) * amounts.sum(), 0)
        return credit[: converted.sequences.channel_count + 1]
    return split_of(per_channel_weights(weights, converted), converted.sequences).by_channel(
        amounts
    )
