"""The journeys that the model learns from, with every touch that they had."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from attribution_assets.evidence import Segment
from attribution_assets.paths import Bools, Floats, Ints

DAY = 86_400
"""Times are whole seconds here, so that a journey and a time fit one sortable integer."""
HOUR = 3_600
_LONGEST = 1_000
"""Touches. A journey is watched only this far, so that one bot cannot outweigh a crowd."""


@dataclass(frozen=True, eq=False)
class Histories:
    """Touches in order of journey and time. Times count from the midnight before the first."""

    is_direct: Bools
    window: int
    """The length of a closing visit: an hour, or a day where times are only dates."""
    start: int
    """Nobody is at risk before the analysed period."""

    journey: Ints
    time: Ints
    kind: Ints

    end: Ints
    """Per journey, like all that follow: the conversion, the lapse or the period's end."""
    credit_from: Ints
    is_converted: Bools
    is_repeat: Bools
    weight: Floats
    """The journeys that it stands for, where a converting one stands for 1."""
    segment_id: Ints

    @classmethod
    def from_marts(cls, marts: Mapping[str, pa.Table], is_direct: Bools) -> Self:
        touches, journeys = marts["exposure_touches"], marts["exposure_journeys"]
        clock = _Clock.of(_seconds(touches["touched_at"]))
        time, ended = clock.read(touches["touched_at"]), clock.read(journeys["ended_at"])
        people = pc.unique(journeys["person_key"]).sort()

        def keys(table: pa.Table, column: str) -> Ints:
            """Exact times, where `time` may be rounded to dates."""
            ranks = pc.index_in(table["person_key"], people).fill_null(-1)
            return _key(ranks.to_numpy(), _seconds(table[column]) - clock.origin)

        by_end = np.lexsort([_values(journeys, "journey_number"), keys(journeys, "ended_at")])
        kind = 2 * _values(touches, "channel_id") + _values(touches, "is_view")
        touch_keys = keys(touches, "touched_at")
        by_time = np.lexsort([kind, touch_keys])
        # A touch belongs to the first of its person's journeys that does not end before it.
        journey = np.searchsorted(keys(journeys, "ended_at")[by_end], touch_keys[by_time])

        is_converted, weight = (_values(journeys, name) for name in ("is_converted", "weight"))
        end = np.where(is_converted, ended, clock.read(journeys["lapses_at"]))
        start = int(clock.read(marts["period"]["started_at"])[0])
        whole = cls(
            is_direct,
            DAY if clock.has_only_dates else HOUR,
            start,
            journey,
            time[by_time],
            kind[by_time],
            end[by_end],
            clock.read(journeys["credit_from"])[by_end],
            (is_converted & (end >= start))[by_end],
            _values(journeys, "is_repeat")[by_end],
            (weight / weight[is_converted].max(initial=1))[by_end],
            _values(journeys, "segment_id")[by_end],
        )
        return whole._keep(whole.end[journey] >= start)._censored()

    def at_risk_in(self, segment: Segment) -> Bools:
        """Per journey, whether it could have converted in the segment."""
        # Where the segment is only learned at the purchase, other buyers were at risk too.
        is_learned_late = len(segment.non_converting_ids) > len(segment.converting_ids)
        is_listed = np.isin(self.segment_id, segment.non_converting_ids)
        return is_listed | (self.is_converted & is_learned_late)

    def without(self, channels: Ints) -> Self:
        """As if these channels had never been logged."""
        return self._keep(~np.isin(self.channel, channels))

    @cached_property
    def channel(self) -> Ints:
        return self.kind // 2

    @cached_property
    def is_last(self) -> Bools:
        return np.asarray(np.diff(self.journey, append=-1) != 0)

    @cached_property
    def first(self) -> Ints:
        """Per touch, the index of its journey's first."""
        is_first = np.roll(self.is_last, 1)
        return np.maximum.accumulate(np.arange(len(is_first)) * is_first)

    @cached_property
    def is_closing(self) -> Bools:
        """Per touch, whether it is part of the visit in which its journey converts."""
        is_late = self.end[self.journey] - self.time < self.window
        return np.asarray(self.is_converted[self.journey] & is_late)

    @cached_property
    def conversion_count(self) -> int:
        """The converting journeys that have a touch to credit."""
        journeys, time = self.journey[self.is_last], self.time[self.is_last]
        return int((self.is_converted[journeys] & (time >= self.credit_from[journeys])).sum())

    def touches_until(self, journeys: Ints, times: Ints) -> Ints:
        """The index just past each journey's last touch at or before a time."""
        return np.asarray(np.searchsorted(self._keys, _key(journeys, times), side="right"))

    @cached_property
    def _keys(self) -> Ints:
        return _key(self.journey, self.time)

    def _keep(self, touches: Bools) -> Self:
        journey, time, kind = self.journey[touches], self.time[touches], self.kind[touches]
        return replace(self, journey=journey, time=time, kind=kind)

    def _censored(self) -> Self:
        places = np.arange(len(self.first)) - self.first
        end, is_converted = self.end.copy(), self.is_converted.copy()
        cut = places == _LONGEST
        end[self.journey[cut]], is_converted[self.journey[cut]] = self.time[cut], False
        return replace(self, end=end, is_converted=is_converted)._keep(places < _LONGEST)


@dataclass(frozen=True)
class _Clock:
    origin: int
    has_only_dates: bool

    @classmethod
    def of(cls, seconds: Ints) -> Self:
        first = int(seconds.min()) if len(seconds) else 0
        # Local midnights differ by an hour where the clocks change.
        if np.isin((seconds - first) % DAY, [0, HOUR, DAY - HOUR]).all():
            return cls(first - HOUR, True)
        return cls(first - first % DAY, False)

    def read(self, times: pa.ChunkedArray) -> Ints:
        seconds = _seconds(times) - self.origin
        return seconds - seconds % DAY if self.has_only_dates else seconds


def _key(group: Ints, seconds: Ints) -> Ints:
    return (group.astype(np.int64) << 40) + seconds


def _seconds(times: pa.ChunkedArray) -> Ints:
    return np.asarray(times.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() // 1_000_000)


def _values(table: pa.Table, name: str) -> NDArray[Any]:
    return np.asarray(table[name].to_numpy())
