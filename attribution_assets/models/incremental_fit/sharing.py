"""From what each channel causes in all to a share for every touch."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attribution_assets.channel_sets import channel_sets
from attribution_assets.models.incremental_fit.histories import DAY
from attribution_assets.models.incremental_fit.moments import SCALES, fades
from attribution_assets.models.incremental_fit.rates import Rates
from attribution_assets.paths import Converted, Floats, Ints, Matrix, Sequences, ratio
from attribution_assets.sampling import stratified_sample

_FAINT = 1e-3
"""Of the usual rate. Every touch claims this much, so that a lift test can raise any channel."""
_BLOCK = 1 << 14
_MOST_ROUNDS, _LAST_ROUNDS, _TOLERANCE = 200, 6, 1e-4
_JOURNEYS_PER_PART = 10_000


@dataclass(frozen=True, eq=False)
class Claims:
    """Each touch's term in its journey's conversion rate, where the baseline's is 1."""

    converted: Converted
    terms: Floats
    part: Ints
    """Per touch, its place in the flattened `Effects.parts`."""

    @classmethod
    def of(cls, converted: Converted, rates: Rates, window: int) -> Self:
        assert converted.age_days is not None
        codes, ages = converted.sequences.codes, converted.age_days - window / DAY
        if window == DAY:
            # A day on which the clocks change is an hour short.
            ages = np.floor(ages + 0.05)
        kinds, effects = 2 * codes + converted.is_view, np.ascontiguousarray(rates.effects.T)
        lifts, faint = np.empty((2, len(ages)))
        # In blocks that fit the cache, since there are several numbers per touch.
        for block in (slice(start, start + _BLOCK) for start in range(0, len(ages), _BLOCK)):
            faded = fades(np.maximum(ages[block], 0)).T
            lifts[block] = np.einsum("st,st->t", effects.take(kinds[block], axis=1), faded)
            faint[block] = (_FAINT / SCALES) @ faded
        faint += lifts / (rates.base.sum() + 0.05 * lifts.mean() or 1.0)
        is_closing, size = ages < 0, np.int32(converted.sequences.channel_count)
        return cls(converted, np.where(is_closing, 1.0, faint), codes + is_closing * size)

    def shares(self, parts: Floats) -> Floats:
        """Per touch, its share of its journey. The baseline has the rest.

        The terms of each part are scaled together until it holds its share of all journeys, or as
        much as the journeys that it is in allow.
        """
        journeys = Sequences(self.converted.sequences.offsets, self.part, parts.size)
        sets, ones = channel_sets(journeys), np.ones(len(journeys))
        holders = np.bincount(sets.of_row) @ sets.presence
        wanted = _reachable(parts * len(journeys), holders.reshape(parts.shape)).ravel()
        terms, factors = journeys.matrix(self.terms), (wanted > 0).astype(float)
        chances = _JOURNEYS_PER_PART / sets.least(holders)
        rounds = _MOST_ROUNDS
        if np.minimum(chances, 1).mean() < 0.5:
            # A part that nearly fills its journeys takes hundreds of rounds, which a sample spares.
            rows, counts = stratified_sample(sets.of_row, ones, chances, np.random.default_rng(0))
            factors, rounds = _rescaled(factors, terms[rows], counts, wanted, rounds), _LAST_ROUNDS
        factors = _rescaled(factors, terms, ones, wanted, rounds)
        weights = self.terms * factors[self.part]
        weights /= journeys.per_touch(1 + terms @ factors)
        return np.asarray(weights)


def _rescaled(
    factors: Floats, terms: Matrix, counts: Floats, wanted: Floats, rounds: int
) -> Floats:
    total = counts.sum()
    rest = max(total - wanted.sum(), 1e-6)
    for _ in range(rounds):
        per_term = counts / (1 + terms @ factors)
        held = factors * (per_term @ terms)
        if np.abs(held - wanted).sum() < _TOLERANCE * total:
            break
        factors = np.minimum(factors * ratio(wanted, held) * per_term.sum() / rest, 1e9)
    return factors


def _reachable(parts: Floats, room: Floats) -> Floats:
    """What a channel's earlier touches cannot hold goes to its closing ones, and back."""
    return np.minimum(parts + np.maximum(parts - room, 0)[::-1], room)
