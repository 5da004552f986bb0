"""The distinct sets of channels among paths: all that most data-driven models look at."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attribution_assets.paths import (
    Floats,
    Ints,
    Matrix,
    Sequences,
    memoised,
    number_distinct,
    sum_by,
)

_KEY_BITS = 64


@dataclass(frozen=True, eq=False)
class ChannelSets:
    members: Sequences
    """One row per distinct set, with its codes in rising order."""
    keys: NDArray[np.uint64]
    """Per set, the sum of its members' `channel_keys`."""
    of_row: Ints
    """Per path, its set."""

    def total(self, per_row: Floats) -> Floats:
        return sum_by(self.of_row, per_row, len(self.members))

    def least(self, per_channel: Floats) -> Floats:
        """Per path, the smallest among its channels."""
        members = self.members
        return np.minimum.reduceat(per_channel[members.codes], members.firsts)[self.of_row]

    @cached_property
    def presence(self) -> Matrix:
        """Sets by channels."""
        return self.members.matrix()

    def find(self, keys: NDArray[np.uint64]) -> Ints:
        """The set with each key, or -1."""
        found: Ints = self._index.get_indexer(keys)
        return found

    @cached_property
    def _index(self) -> Any:
        import pandas as pd

        return pd.Index(self.keys)

    def pair_totals(self, per_set: Floats) -> Matrix:
        """Channels by channels: the total over the sets that hold both."""
        counted = np.flatnonzero(per_set)
        members = self.members if len(counted) == len(per_set) else self.members.take(counted)
        weighted = members.matrix(members.per_touch(per_set[counted]))
        return (members.matrix().T @ weighted).tocsr().sorted_indices()


@cache
def channel_keys(channel_count: int) -> NDArray[np.uint64]:
    """A bit per channel; past 64 channels, random numbers whose sums do not collide in practice."""
    if channel_count <= _KEY_BITS:
        return np.uint64(1) << np.arange(channel_count, dtype=np.uint64)
    return np.random.default_rng(0).integers(2**_KEY_BITS, size=channel_count, dtype=np.uint64)


@memoised
def channel_sets(sequences: Sequences) -> ChannelSets:
    keys = channel_keys(sequences.channel_count)
    if sequences.channel_count <= _KEY_BITS:
        narrow = keys.astype(np.min_scalar_type(keys.max(initial=0)))
        row_keys = np.bitwise_or.reduceat(narrow[sequences.codes], sequences.firsts)
    else:
        distinct = _without_repeats(sequences)
        row_keys = np.add.reduceat(keys[distinct.codes], distinct.firsts)
    of_row, set_keys = number_distinct(row_keys)
    # Numbering sets by key makes seeded samples of them independent of the order of rows.
    order = np.argsort(set_keys)
    of_row = np.argsort(order).take(of_row)
    examples = np.empty(len(order), np.intp)
    examples[of_row] = np.arange(len(of_row))
    members = _without_repeats(sequences.take(examples))
    return ChannelSets(members, set_keys[order].astype(np.uint64), of_row)


class Roles(NamedTuple):
    """A role is a member of a set, and how often it occurs in a path of that set."""

    of_touch: Ints
    members: Ints
    """Per role, its index in `members.codes`."""
    repeats: Ints


@memoised
def touch_roles(sequences: Sequences) -> Roles:
    sets = channel_sets(sequences)
    width, places = sequences.channel_count, sets.members.positions
    pairs = sequences.per_touch(sets.of_row * width) + sequences.codes
    numbers, distinct = number_distinct(pairs)
    members = np.searchsorted(sets.members.rows * width + sets.members.codes, distinct)
    # A row has no more members than touches, so each member can count at one of its touches.
    slots = sequences.per_touch(sequences.firsts) + places[members][numbers]
    of_touch, roles = number_distinct(np.bincount(slots)[slots] * len(members) + numbers)
    return Roles(of_touch, members[roles % max(len(members), 1)], roles // max(len(members), 1))


def _without_repeats(sequences: Sequences) -> Sequences:
    matrix = sequences.matrix().copy()
    matrix.sum_duplicates()
    return Sequences(matrix.indptr, matrix.indices, sequences.channel_count)
