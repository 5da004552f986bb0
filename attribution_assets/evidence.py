"""Everything a model may learn from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pydantic import Field

from attribution_assets.channel_sets import ChannelSets, channel_sets
from attribution_assets.paths import Bools, Converted, Floats, Ints, Paths, ratio
from attribution_assets.spec import Spec

HELD_OUT_SHARE = 0.2


class ViewWeighting(Spec):
    """How a view counts against a click in the heuristics that spread credit."""

    view_weight: float = Field(1.0, ge=0)
    view_half_life_days: float | None = Field(None, gt=0)


class Segment(NamedTuple):
    """One value of a segment column, as the `segment_id`s of the journeys that its fit sees."""

    column: str
    value: str
    converting_ids: Ints
    non_converting_ids: Ints


class SetCounts(NamedTuple):
    """Journeys by their exact set of channels."""

    sets: ChannelSets
    converting: Floats
    journeys: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """Resamples and segments keep the rows of the whole data, and only weigh them otherwise."""

    channels: tuple[str, ...]
    """Names by code. A code is the `channel_id` of the marts."""
    is_direct: Bools
    paths: Paths
    converted: Converted
    views: ViewWeighting = field(default_factory=ViewWeighting)
    marts: Mapping[str, pa.Table] = field(default_factory=dict)
    """The dbt marts that the model names in `Model.marts`. They are never reweighted."""
    segment: Segment | None = None
    origin: "Evidence | None" = None
    """In a sample, a resample or a training split, the evidence that it was drawn from."""
    draw: int | None = None
    """In a resample, its number: a seed for a model that resamples its own marts."""
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """For `memoised`. It lasts for the run, even in a resample, so keep only small results."""

    @property
    def whole(self) -> "Evidence":
        return self.origin.whole if self.origin else self

    @cached_property
    def set_counts(self) -> SetCounts:
        sets = channel_sets(self.paths.sequences)
        return SetCounts(
            sets, sets.total(self.paths.converting_journeys), sets.total(self.paths.journeys)
        )

    @cached_property
    def split(self) -> tuple["Evidence", Floats, Floats]:
        """Evidence to train on, then the held-out converting and other journeys of each path."""
        paths, random = self.paths, np.random.default_rng(0)
        converting, others = (
            random.binomial(counts.astype(np.int64), HELD_OUT_SHARE).astype(np.float64)
            for counts in (paths.converting_journeys, paths.non_conversions)
        )
        kept = 1 - ratio(converting, paths.converting_journeys)
        training = Paths(
            paths.sequences,
            paths.conversions * kept,
            paths.value * kept,
            paths.converting_journeys - converting,
            paths.non_conversions - others,
        )
        return replace(self, paths=training, origin=self, memo={}), converting, others
