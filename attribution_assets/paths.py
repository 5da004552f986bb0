"""Paths as offsets and integer codes, so that no Python loop runs per path."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
Tables = Mapping[str, pa.Table]
Matrix = Any
"""A sparse or dense matrix. SciPy has no types of its own."""

UNATTRIBUTED = "(unattributed)"
BASELINE = "(baseline)"
DIRECT_NAMES = frozenset(
    {"direct", "(direct)", "(none)", "(direct) / (none)", "(direct)/(none)", "direct / none"}
)
"""The channel names, in lower case, that stand for direct visits."""


class _Remembers(Protocol):
    @property
    def memo(self) -> dict[Hashable, Any]: ...


_Owner = TypeVar("_Owner", bound=_Remembers)
_Result = TypeVar("_Result")
_Rest = ParamSpec("_Rest")


def memoised(
    function: Callable[Concatenate[_Owner, _Rest], _Result],
) -> Callable[Concatenate[_Owner, _Rest], _Result]:
    """Keep the result in the first argument's `memo`, so that models and resamples share it."""

    @wraps(function)
    def remembering(owner: _Owner, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Result:
        key = (function, args, *kwargs.items())
        if key not in owner.memo:
            # Models run in threads, and one that finds another at this work waits for it.
            with owner.memo.setdefault((Lock, key), Lock()):
                if key not in owner.memo:
                    owner.memo[key] = function(owner, *args, **kwargs)
        return cast(_Result, owner.memo[key])

    return remembering


@dataclass(frozen=True, eq=False)
class Sequences:
    """Non-empty runs of channel codes: row i is `codes[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    codes: Ints
    channel_count: int
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def rows(self) -> Ints:
        """The row of each touch."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def firsts(self) -> Ints:
        """Per row, the index of its first touch."""
        return self.offsets[:-1].astype(np.intp)

    @cached_property
    def lasts(self) -> Ints:
        """Per row, the index of its last touch."""
        return self.offsets[1:].astype(np.intp) - 1

    @property
    def positions(self) -> Ints:
        """Per touch, its place in its row, from 0."""
        starts: Ints = self.per_touch(self.offsets[:-1])
        return np.arange(len(self.codes), dtype=np.int32) - starts

    @cached_property
    def by_length(self) -> list[tuple[Ints, Ints]]:
        """For each length, its rows, and a matrix with the indices of each one's touches."""
        groups = [(size, np.flatnonzero(self.lengths == size)) for size in np.unique(self.lengths)]
        return [(rows, self.firsts[rows, None] + np.arange(size)) for size, rows in groups]

    def per_touch(self, per_row: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(per_row, self.lengths)

    def matrix(self, per_touch: Floats | None = None) -> Matrix:
        """Rows by channels, with an entry per touch: 1 unless given. Nothing is copied."""
        from scipy.sparse import csr_array

        entries = np.ones(len(self.codes)) if per_touch is None else per_touch
        return csr_array((entries, self.codes, self.offsets), shape=(len(self), self.channel_count))

    def lists(self, names: pa.Array | None = None) -> pa.ListArray:
        values = self.codes if names is None else names.take(self.codes)
        return pa.ListArray.from_arrays(self.offsets, values)

    def touches_of(self, rows: Ints) -> Ints:
        return ranges(self.firsts[rows], self.lengths[rows])

    def take(self, rows: Ints) -> Self:
        taken = self.lists().take(rows)
        return type(self)(taken.offsets.to_numpy(), taken.values.to_numpy(), self.channel_count)


@dataclass(frozen=True, eq=False)
class Paths:
    """Paths with their outcomes. Models fit on journeys, and share out conversions.

    A path may stand in several rows. In a resample or a segment, counts may be fractions or zero.
    """

    sequences: Sequences
    conversions: Floats
    value: Floats
    converting_journeys: Floats
    non_conversions: Floats

    @cached_property
    def journeys(self) -> Floats:
        return self.converting_journeys + self.non_conversions


@dataclass(frozen=True, eq=False)
class Converted:
    """What gets credit: one row per converting journey, or per converting row of a path table."""

    sequences: Sequences
    conversions: Floats
    value: Floats
    journeys: Floats
    """How many journeys each row stands for: 1, except in a path table or a resample.

    In a segment it is 0 for the rows of other segments, as are their conversions and value.
    """
    is_view: Bools
    """Per touch."""
    age_days: Floats | None
    """Per touch, the time from it to the conversion. None where the input has no times."""
    converted_at: NDArray[np.datetime64] | None = None
    """Per row, in UTC microseconds. None where the input has no times."""
    journey_ids: pa.Array | None = None
    """Per row, to join a model's own marts. None for a path table."""

    def take(self, rows: Ints) -> Self:
        touches = self.sequences.touches_of(rows)
        return type(self)(
            self.sequences.take(rows),
            self.conversions[rows],
            self.value[rows],
            self.journeys[rows],
            self.is_view[touches],
            None if self.age_days is None else self.age_days[touches],
            None if self.converted_at is None else self.converted_at[rows],
            None if self.journey_ids is None else self.journey_ids.take(rows),
        )

    def times(self, factors: Floats, value_factors: Floats | None = None) -> Self:
        return replace(
            self,
            conversions=self.conversions * factors,
            value=self.value * (factors if value_factors is None else value_factors),
            journeys=self.journeys * factors,
        )


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """All of `range(start, start + length)`, one after the other."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """`top / bottom`, and 0 where the bottom is 0."""
    quotient: Floats = np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
    return quotient


def sum_by(groups: Ints, amounts: Floats, group_count: int) -> Floats:
    return np.bincount(groups, amounts, group_count).astype(np.float64, copy=False)


def number_distinct(keys: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """Each key's number, and the distinct keys in order of first appearance."""
    encoded = pa.array(keys).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
