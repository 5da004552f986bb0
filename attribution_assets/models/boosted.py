"""Gradient boosting on journey features, credited by Shapley values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from attribution_assets.channel_sets import channel_sets, touch_roles
from attribution_assets.models.engines.coalitions import MOST_EXACT, Block, game_of, shapley_values
from attribution_assets.models.engines.features import Features
from attribution_assets.models.engines.prefixes import Examples, Histories, PrefixModel
from attribution_assets.paths import Floats, Ints, Sequences, ranges, ratio

_COALITIONS_TO_VALUE = 1_500_000
_FEWEST_EXACT = 4
_BATCH_TOUCHES = 1 << 16


class Boosted(PrefixModel):
    """Shapley values of gradient boosting, on the journey rebuilt from each set of its channels."""

    name = "boosted"
    rank = 40

    trees: int = Field(100, ge=1, le=10_000)
    """At most: it stops once more no longer help."""
    learning_rate: float = Field(0.15, gt=0, le=1)

    def train(self, training: Examples, stopping: Examples | None) -> "_Trees":
        from sklearn.ensemble import HistGradientBoostingClassifier

        features = Features.learn(training)
        classifier = HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_iter=self.trees if stopping else min(self.trees, 20),
            max_leaf_nodes=15,
            l2_regularization=10,
            max_bins=63,
            early_stopping=stopping is not None,
            n_iter_no_change=5,
            random_state=self.seed,
        )
        validation = stopping and {
            "X_val": features.of(stopping.histories),
            "y_val": stopping.labels,
            "sample_weight_val": stopping.weights,
        }
        weights = training.weights / training.weights.mean()
        classifier.fit(
            features.of(training.histories), training.labels, weights, **validation or {}
        )
        return _Trees(features, classifier)


@dataclass(frozen=True, eq=False)
class _Trees:
    features: Features
    classifier: Any

    def chances(self, histories: Histories) -> Floats:
        return np.concatenate(
            [
                self.classifier.predict_proba(self.features.of(histories.take(rows)))[:, 1]
                for rows in _batches(histories.sequences.lengths)
            ]
        )

    def weights(self, histories: Histories) -> Floats:
        journeys = histories.sequences
        sets, roles = channel_sets(journeys), touch_roles(journeys)
        members, repeats = roles.members[roles.of_touch], roles.repeats[roles.of_touch]
        teams = sets.members.take(sets.of_row)
        slots = members + journeys.per_touch(teams.firsts - sets.members.firsts[sets.of_row])

        def worth(block: Block) -> Floats:
            masks, lengths = block.game.masks.astype(np.bool_), journeys.lengths[block.rows]
            touches = ranges(journeys.firsts[block.rows], lengths)
            own_members = np.repeat(block.slots, lengths, axis=0)
            kept = masks[:, (own_members == slots[touches, None]).argmax(axis=1)]
            counts = np.add.reduceat(kept, lengths.cumsum() - lengths, axis=1, dtype=np.intp)
            rebuilt = histories.regrouped(touches[np.nonzero(kept)[1]], counts.ravel())
            return self.chances(rebuilt).reshape(counts.shape).T

        of_channels = np.maximum(shapley_values(teams, worth, _most_exact(teams)), 0)
        losses = self._losses(histories, np.flatnonzero(repeats > 1))
        of_channel = np.bincount(slots, losses)[slots]
        within = np.where(of_channel > 0, ratio(losses, of_channel), 1 / repeats)
        weights: Floats = of_channels[slots] * within
        return weights

    def _losses(self, histories: Histories, touches: Ints) -> Floats:
        """Per touch, what its journey's chance loses without it. Only these are measured."""
        journeys, whole = histories.sequences, self.chances(histories)
        losses = np.zeros(len(journeys.codes))
        for batch in _batches(journeys.lengths[journeys.rows[touches]]):
            rows = journeys.rows[touches[batch]]
            lengths = journeys.lengths[rows]
            kept = ranges(journeys.firsts[rows], lengths)
            without = histories.regrouped(kept[kept != touches[batch].repeat(lengths)], lengths - 1)
            losses[touches[batch]] = np.maximum(whole[rows] - self.chances(without), 0)
        return losses


def _batches(lengths: Ints) -> list[Ints]:
    """Rows in runs of a bounded number of touches, which bounds the memory of their features."""
    cuts = np.flatnonzero(np.diff(lengths.cumsum() // _BATCH_TOUCHES)) + 1
    return np.split(np.arange(len(lengths)), cuts) if len(lengths) else []


def _most_exact(teams: Sequences) -> int:
    """Every coalition costs a prediction, so sampling starts earlier where journeys are many."""
    for most in range(MOST_EXACT, _FEWEST_EXACT, -1):
        sizes = ((len(rows), slots.shape[1]) for rows, slots in teams.by_length)
        if sum(n * len(game_of(size, most).masks) for n, size in sizes) <= _COALITIONS_TO_VALUE:
            return most
    return _FEWEST_EXACT
