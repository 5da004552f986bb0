"""The input of every model, made once per run from the dbt marts or from a path table."""

from collections.abc import Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from attribution_assets.evidence import Evidence, ViewWeighting
from attribution_assets.path_table import PathRows, read_path_table
from attribution_assets.paths import (
    Bools,
    Converted,
    Floats,
    Ints,
    Paths,
    Sequences,
    offsets_of,
    ranges,
    sum_by,
)

CORE_MARTS = ("channels", "touchpoints", "segments", "period", "paths", "converted_journeys")
_PATH_AMOUNTS = ("conversions", "value", "converting_journeys", "non_conversions")
PATH_MART_COLUMNS = ("channel_ids", "segment_id", *_PATH_AMOUNTS)
"""All that is read of the mart `paths`. Its text would more than double its size."""
_LISTS = ["channel_ids", "touchpoint_ids", "touch_times"]
_HASH_BITS, _HASHED_ROWS = 58, 1 << 15


class Untouched(NamedTuple):
    """Conversions and refunds without a touch, a row each."""

    conversions: Floats
    value: Floats
    journeys: Floats
    segment_ids: Ints

    @property
    def totals(self) -> list[float]:
        return [self.conversions.sum(), self.value.sum()]


class Events(NamedTuple):
    """What an event log tells beyond its paths."""

    conversions: pa.Table
    """Ids and dates, for the rows of `Converted` and then those of `Untouched`."""
    touchpoint_ids: Ints
    touched_at: pa.Array
    touchpoints: pa.Table


@dataclass(frozen=True, eq=False)
class Dataset:
    evidence: Evidence
    untouched: Untouched
    path_of_converted: Ints
    """Per converting row, its row in `evidence.paths`."""
    path_segment_ids: Ints
    segments: pa.Table | None = None
    segment_names: tuple[str, ...] = ()
    events: Events | None = None
    has_times: bool = False
    memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_paths(cls, table: Any) -> Self:
        """From a pandas or Arrow table, or a dict of columns, in the shape of the `paths` input."""
        return cls._from_path_rows(read_path_table(table))

    @classmethod
    def from_marts(
        cls, marts: Mapping[str, pa.Table], views: ViewWeighting, segment_names: tuple[str, ...]
    ) -> Self:
        channels = marts["channels"].sort_by("channel_id")
        with ThreadPoolExecutor(1) as thread:
            journeys = thread.submit(_sorted_journeys, marts["converted_journeys"])
            rows, keys = _sorted_path_rows(marts["paths"], channels)
            dataset = cls._from_path_rows(rows)
        if marts["converted_journeys"].num_rows:
            dataset = dataset._with_events(journeys.result(), marts["touchpoints"], keys)
        return replace(
            dataset,
            evidence=replace(dataset.evidence, views=views),
            segments=marts["segments"],
            segment_names=segment_names,
            has_times=marts["period"]["as_of"].null_count < marts["period"].num_rows,
        )

    @cached_property
    def total_conversions(self) -> float:
        return float(self.evidence.converted.conversions.sum() + self.untouched.conversions.sum())

    def reweighted(self, converted: Converted, non_conversions: Floats, **changes: Any) -> Evidence:
        """The evidence with other amounts in its converting rows, and other non-converters."""
        sequences = self.evidence.paths.sequences
        conversions, value, journeys = (
            sum_by(self.path_of_converted, amounts, len(sequences))
            for amounts in (converted.conversions, converted.value, converted.journeys)
        )
        paths = Paths(sequences, conversions, value, journeys, non_conversions)
        return replace(self.evidence, paths=paths, converted=converted, **{"memo": {}, **changes})

    @classmethod
    def _from_path_rows(cls, rows: PathRows) -> Self:
        has_touch = rows.offsets[1:] > rows.offsets[:-1]
        converts = (rows.conversions != 0) | (rows.value != 0)
        columns = (rows.conversions, rows.value, rows.converting_journeys)
        lone = np.flatnonzero(converts & ~has_touch)
        kept = slice(None) if has_touch.all() else has_touch
        sequences = _sequences(rows.offsets, rows.codes, has_touch, len(rows.channels))
        amounts = [column[kept] for column in columns]
        paths = Paths(sequences, amounts[0], amounts[1], amounts[2], rows.non_conversions[kept])

        path_of_converted = np.flatnonzero(converts[kept])
        if len(path_of_converted) < len(sequences):
            sequences = sequences.take(path_of_converted)
            amounts = [amount[path_of_converted] for amount in amounts]
        is_view = np.zeros(len(sequences.codes), np.bool_)
        converted = Converted(sequences, amounts[0], amounts[1], amounts[2], is_view, None)
        return cls(
            Evidence(rows.channels, rows.is_direct, paths, converted),
            Untouched._make([*(column[lone] for column in columns), rows.segment_ids[lone]]),
            path_of_converted,
            rows.segment_ids[kept],
        )

    def _with_events(self, table: pa.Table, touchpoints: pa.Table, path_keys: Ints) -> Self:
        """Put single journeys in the place of the converting paths."""
        keys = table["path_key"].drop_null().to_numpy()
        path_rows, count = np.searchsorted(path_keys, keys), len(keys)
        if (np.append(path_keys, np.uint64(0))[path_rows] != keys).any():
            raise ValueError("The mart converted_journeys holds a path that the mart paths lacks.")
        offsets, codes = _flat(table["channel_ids"])
        has_touch = offsets[1:] > offsets[:-1]
        sequences = _sequences(offsets, codes, has_touch, len(self.evidence.channels))

        touchpoints = touchpoints.sort_by("touchpoint_id")
        touchpoint_ids = _flat(table["touchpoint_ids"])[1]
        touched_at = _times(pc.list_flatten(table["touch_times"]), len(codes))
        converted_at = _times(table["converted_at"][:count], count).to_numpy(zero_copy_only=False)
        ages = None
        if count and not touched_at.null_count and not np.isnat(converted_at).any():
            waits = sequences.per_touch(converted_at) - touched_at.to_numpy()
            ages = waits / np.timedelta64(1, "D")

        conversions, value = _column(table, "conversions"), _column(table, "value")
        converted = Converted(
            sequences,
            conversions[:count],
            value[:count],
            np.ones(count),
            _column(touchpoints, "is_view", np.bool_)[touchpoint_ids],
            ages,
            None if ages is None else converted_at,
            table["journey_id"][:count].combine_chunks(),
        )
        segment_ids = _column(table, "segment_id", np.int64)[count:]
        ones = np.ones(len(segment_ids))
        facts = table.select(["conversion_id", "user_id", "converted_at", "date"])
        return replace(
            self,
            evidence=replace(self.evidence, converted=converted),
            untouched=Untouched(conversions[count:], value[count:], ones, segment_ids),
            path_of_converted=path_rows,
            events=Events(facts, touchpoint_ids, touched_at, touchpoints),
        )


def _sorted_journeys(table: pa.Table) -> pa.Table:
    """In the order of their paths, and then those without a touch."""
    keys = _path_keys(table)
    table = table.append_column("path_key", pa.array(keys, mask=keys >> _HASH_BITS == 0))
    order = table.select(["path_key", "journey_id", "conversion_id", "value"]).combine_chunks()
    rows = pc.sort_indices(order, [(name, "ascending") for name in order.column_names]).to_numpy()
    # Arrow would work out the place of each touch again for every list.
    offsets = _flat(table["channel_ids"])[0]
    lengths = np.diff(offsets)[rows]
    touches, taken = ranges(offsets[rows], lengths), table.drop_columns(_LISTS).take(rows)
    for name in _LISTS:
        items = pc.list_flatten(table[name]).combine_chunks().take(touches)
        taken = taken.append_column(name, pa.ListArray.from_arrays(offsets_of(lengths), items))
    return taken


def _sorted_path_rows(table: pa.Table, channels: pa.Table) -> tuple[PathRows, Ints]:
    """The paths in an order of their own, and the keys of those with touches."""
    keys = _path_keys(table)
    order = np.argsort(keys)
    offsets, codes = _flat(table["channel_ids"].combine_chunks().take(order))
    conversions, value, converting, others = (
        _column(table, name).take(order) for name in _PATH_AMOUNTS
    )
    rows = PathRows(
        tuple(channels["channel"].to_pylist()),
        _column(channels, "is_direct", np.bool_),
        offsets,
        codes,
        conversions,
        value,
        converting,
        others,
        _column(table, "segment_id", np.int64)[order],
    )
    return rows, keys[order[np.count_nonzero(offsets[1:] == 0) :]]


def _path_keys(table: pa.Table) -> Ints:
    """Each row's length, above a hash of its segment and channel codes.

    Sorted by these, rows of one length stand side by side, which speeds up every pass over them.
    """
    parts = [np.zeros(0, np.uint64)]
    for block in table.select(["channel_ids", "segment_id"]).to_batches(_HASHED_ROWS):
        offsets, codes = _flat(block["channel_ids"])
        rows = Sequences(offsets, codes, 0)
        salts = np.random.PCG64(0).random_raw(rows.lengths.max(initial=0) + 1)
        running = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(salts.take(rows.positions) * (codes + 1).astype(np.uint64), out=running[1:])
        hashes = np.diff(running[offsets])
        hashes += np.random.PCG64(1).random_raw(1) * _column(block, "segment_id", np.uint64)
        lengths = np.minimum(rows.lengths, 2 ** (64 - _HASH_BITS) - 1).astype(np.uint64)
        parts.append(lengths << _HASH_BITS | hashes >> (64 - _HASH_BITS))
    return np.concatenate(parts)


def _flat(lists: pa.Array | pa.ChunkedArray) -> tuple[Ints, Ints]:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return offsets_of(lengths), pc.list_flatten(lists).cast(pa.int32()).to_numpy()


def _sequences(offsets: Ints, codes: Ints, has_touch: Bools, channel_count: int) -> Sequences:
    kept = offsets if has_touch.all() else offsets[np.append(True, has_touch)]
    return Sequences(kept, codes, channel_count)


def _column(table: pa.Table, name: str, kind: type[np.generic] = np.float64) -> NDArray[Any]:
    column = table[name].cast(pa.from_numpy_dtype(kind), safe=False)
    values: NDArray[Any] = column.fill_null(kind(0).item()).to_numpy()
    return values


def _times(times: pa.ChunkedArray, count: int) -> pa.Array:
    kind = pa.timestamp("us")
    return times.cast(kind).combine_chunks() if len(times) == count else pa.nulls(count, kind)
