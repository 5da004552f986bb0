"""What the models that learn from sequences share: training on prefixes, free of leakage.

A whole journey gives its outcome away, since it stops at its conversion. A prefix is a journey as
it was known at one of its touches, and its label is whether a conversion followed within a horizon.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa
from pydantic import Field

from attribution_assets.credit import channel_credit, split_of
from attribution_assets.evidence import Evidence
from attribution_assets.models.contract import (
    ChannelWeights,
    HeldOut,
    Model,
    Need,
    TouchWeights,
    Weights,
)
from attribution_assets.paths import Bools, Floats, Ints, Sequences, offsets_of, ranges

MART = "journey_prefixes"
_LONGEST_PREFIX = 40
_FEWEST_OF_EACH_OUTCOME = 10
_JOURNEYS_TO_RECREDIT = 3_000
_TOO_FEW = "Too few journeys to learn from: touches share equally."
_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Histories:
    """Runs of touches with their kinds and times."""

    sequences: Sequences
    is_view: Bools
    days: Floats
    """Per touch, since 1970."""

    def __len__(self) -> int:
        return len(self.sequences)

    def regrouped(self, touches: Ints, lengths: Ints) -> Self:
        """New rows of these lengths, made of these touches."""
        codes = self.sequences.codes.take(touches)
        sequences = Sequences(offsets_of(lengths), codes, self.sequences.channel_count)
        return type(self)(sequences, self.is_view.take(touches), self.days.take(touches))

    def take(self, rows: Ints) -> Self:
        lengths = self.sequences.lengths[rows]
        return self.regrouped(ranges(self.sequences.firsts[rows], lengths), lengths)

    def gaps(self) -> Floats:
        """Per touch, the days since the one before: 0 for the first."""
        gaps = np.diff(self.days, prepend=0)
        gaps[self.sequences.firsts] = 0
        return gaps


class Examples(NamedTuple):
    histories: Histories
    labels: Bools
    weights: Floats

    def has_enough(self) -> bool:
        return bool(np.bincount(self.labels, minlength=2).min() >= _FEWEST_OF_EACH_OUTCOME)

    def slots(self, count: int) -> Ints:
        """Per channel, its rank by use here, or `count` for all that are rarer than that."""
        journeys = self.histories.sequences
        uses = np.bincount(journeys.codes, minlength=journeys.channel_count)
        ranks = np.argsort(np.argsort(-uses, kind="stable"))
        return np.where(uses > 0, np.minimum(ranks, count), count)


class Learner(Protocol):
    def chances(self, histories: Histories) -> Floats:
        """Per row, of a conversion within the horizon."""

    def weights(self, histories: Histories) -> Floats:
        """Per touch."""


@dataclass(frozen=True, eq=False)
class Learned(TouchWeights):
    scored: HeldOut | None = None


class PrefixModel(Model):
    needs = frozenset({Need.TIMES, Need.NON_CONVERTERS})
    marts = (MART,)
    runs_by_default = False
    is_costly = True

    horizon_days: float = Field(7, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)

    @abstractmethod
    def train(self, training: Examples, stopping: Examples | None) -> Learner:
        """`stopping` holds other people, to tell when to stop. None where they are too few."""

    def fit(self, evidence: Evidence) -> Learned:
        training, stopping, test, horizon = self._examples(evidence)
        weights = np.ones(len(evidence.converted.sequences.codes))
        if not training.has_enough():
            return Learned(weights, note=_TOO_FEW)
        learner = self.train(training, stopping if stopping.has_enough() else None)
        touches, histories = _converted(evidence, np.flatnonzero(evidence.converted.journeys))
        weights[touches] = learner.weights(histories)
        if evidence.segment is not None or not len(test.histories):
            return Learned(weights)
        converting, others = test.weights * test.labels, test.weights * ~test.labels
        cases = f"prefixes, within {horizon:.3g} days"
        return Learned(
            weights, scored=HeldOut(learner.chances(test.histories), converting, others, cases)
        )

    def refit(self, evidence: Evidence, fitted: Weights) -> Weights:
        """Train again in full, but measure the shift in credit on a sample of the journeys."""
        training, stopping, _, _ = self._examples(evidence)
        if not (isinstance(fitted, Learned) and training.has_enough()):
            return fitted
        learner = self.train(training, stopping if stopping.has_enough() else None)
        converted = evidence.converted
        count = len(converted.sequences)
        rows = np.arange(0, count, -(-count // _JOURNEYS_TO_RECREDIT))
        touches, histories = _converted(evidence, rows)
        before, after = (
            split_of(TouchWeights(weights), histories.sequences)
            for weights in (fitted.weights[touches], learner.weights(histories))
        )
        shift = [
            (after.by_channel(amounts[rows]) - before.by_channel(amounts[rows])) * count / len(rows)
            for amounts in (converted.conversions, converted.value)
        ]
        conversions, value = (channel_credit(fitted, converted) + shift)[:, :-1]
        return ChannelWeights(conversions, value)

    def fit_segment(self, evidence: Evidence, fitted: Weights) -> Weights:
        own = self.fit(evidence)
        return fitted if own.note == _TOO_FEW else own

    def held_out(self, evidence: Evidence, fitted: Weights) -> HeldOut | None:
        return fitted.scored if isinstance(fitted, Learned) else None

    def _examples(self, evidence: Evidence) -> tuple[Examples, Examples, Examples, float]:
        """To train on, to stop by and to score, split by person; and the horizon."""
        table = evidence.marts[MART].sort_by(
            [("person_number", "ascending"), ("touch_number", "ascending")]
        )
        column = {name: table[name].to_numpy() for name in table.column_names}
        people, observed = column["person_number"], column["days_observed"]
        # A short export gets a shorter horizon, so that most of its prefixes can be used.
        horizon = self.horizon_days
        if observed.any():
            horizon = min(horizon, np.quantile(observed[observed > 0], 0.25, method="lower"))
        labels = column["days_to_conversion"] <= horizon
        # A prefix watched for less is left out even if it converted: keeping only those would
        # make lateness look like success.
        usable = observed >= horizon
        if (segment := evidence.segment) is not None:
            usable &= np.where(
                labels,
                np.isin(column["segment_id"], segment.converting_ids),
                np.isin(column["segment_id"], segment.non_converting_ids),
            )
        weights = column["weight"]
        if evidence.draw is not None:
            random = np.random.default_rng([self.seed, evidence.draw])
            weights = weights * random.standard_exponential(people.max(initial=0) + 1)[people]

        touches = _touches_of(table, len(evidence.channels))
        lengths = np.minimum(column["prefix_length"], _LONGEST_PREFIX)

        def of_tenths(*tenths: int) -> Examples:
            rows = np.flatnonzero(usable & np.isin(people % 10, tenths))
            prefixes = ranges(rows + 1 - lengths[rows], lengths[rows])
            return Examples(touches.regrouped(prefixes, lengths[rows]), labels[rows], weights[rows])

        return of_tenths(*range(7)), of_tenths(7), of_tenths(8, 9), float(horizon)


def _touches_of(table: pa.Table, channel_count: int) -> Histories:
    codes = table["channel_id"].to_numpy().astype(np.int32)
    days = (table["touched_at"].to_numpy() - np.datetime64(0, "us")) / _DAY
    whole = Sequences(np.array([0, len(codes)]), codes, channel_count)
    return Histories(whole, table["is_view"].to_numpy(), days)


def _converted(evidence: Evidence, rows: Ints) -> tuple[Ints, Histories]:
    """These converting journeys, and the indices of their touches."""
    converted = evidence.converted
    if converted.converted_at is None or converted.age_days is None:
        raise ValueError("The converting journeys have no times.")
    journeys = converted.sequences
    ends = (converted.converted_at - np.datetime64(0, "us")) / _DAY
    whole = Histories(journeys, converted.is_view, journeys.per_touch(ends) - converted.age_days)
    touches = journeys.touches_of(rows)
    return touches, whole.regrouped(touches, journeys.lengths[rows])
