"""Moments in people's lives, each with the touches that came before it.

The model compares the moments of conversion with moments drawn from all the time at risk.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from attribution_assets.models.incremental_fit.histories import DAY, HOUR, Histories
from attribution_assets.paths import Floats, Ints, Matrix, offsets_of

SCALES = np.array([0.1, 0.4, 1.5, 6.0, 24.0])
"""In days. Each kind of touch fades as its own non-negative mix of these."""
_ONSET = 1
"""Slower fades start from zero and rise at this scale, so that an effect may take a day to begin.
Adding this scale to one of them gives the plain exponential."""
_MEMORY_TOUCHES, _MEMORY_DAYS = 200, 120
_MOST_PAIRS = 1_500_000
"""Of a drawn moment and an earlier touch. This bounds time and memory where journeys are long."""


def fades(ages: Floats) -> Floats:
    """By age and scale. An age counts from when the touch enters the rate."""
    plain = np.exp(np.multiply.outer(-1 / SCALES, ages), dtype=np.float32)
    plain[_ONSET + 1 :] -= plain[_ONSET]
    return np.asarray(plain.T)


def areas(ages: Floats) -> Floats:
    """By age and scale, the area under the fade from that age on."""
    plain = SCALES * np.exp(np.multiply.outer(ages, -1 / SCALES))
    plain[:, _ONSET + 1 :] -= plain[:, _ONSET, None]
    return np.asarray(plain)


@dataclass(frozen=True, eq=False)
class Moments:
    histories: Histories
    latest: Ints
    """The last touch that has entered the rate."""
    time: Ints
    weight: Floats

    @classmethod
    def of_conversions(cls, histories: Histories) -> Self:
        """Those that fall in time at risk: not in a journey's first visit."""
        lasts = np.flatnonzero(histories.is_last & histories.is_converted[histories.journey])
        return cls._at(histories, lasts, histories.end[histories.journey[lasts]])[0]

    @classmethod
    def of_touches(cls, histories: Histories, touches: Ints) -> tuple[Self, Ints]:
        """Those that fall in time at risk, and which touches they are."""
        return cls._at(histories, touches, histories.time[touches])

    @classmethod
    def at_risk(cls, histories: Histories, wanted: int) -> Self:
        """An even draw whose weights are days at risk.

        Moments soon after a touch are drawn more often and weigh less, as fast fades need.
        """
        h = histories
        opens = np.maximum(h.time + h.window, h.start)
        # A date stands for its whole day.
        ends = h.end[h.journey] + (DAY if h.window == DAY else 0)
        closes = np.where(h.is_last, ends, np.minimum(np.roll(opens, -1), ends))
        spans, weights = np.maximum(closes - opens, 0) / DAY, h.weight[h.journey]
        # Like stretches side by side make an even draw far more exact than a random one.
        # Ties go by time, so that people's ids do not decide.
        likeness = (h.kind.astype(np.int64) << 24) + np.clip(closes - opens, 0, 2**24 - 1)
        order = np.argsort((likeness << 22) + opens % 2**22)
        roots = np.sqrt(spans[order])
        reach = np.cumsum(roots * weights[order])
        total = float(reach.max(initial=0))
        count = affordable(h, wanted) if total else 0
        step = total / max(count, 1)
        places = np.searchsorted(reach, marks := (np.arange(count) + 0.5) * step)
        drawn = roots[places] - (reach[places] - marks) / weights[order[places]]
        by_touch = np.argsort(order[places], kind="stable")
        latest, drawn = order[places][by_touch], drawn[by_touch]
        time = opens[latest] + (drawn**2 * DAY).astype(np.int64)
        return cls(h, latest, time - time % DAY if h.window == DAY else time, 2 * drawn * step)

    @classmethod
    def _at(cls, h: Histories, touches: Ints, time: Ints) -> tuple[Self, Ints]:
        latest = h.touches_until(h.journey[touches], time - h.window) - 1
        kept = (latest >= h.first[touches]) & (time >= h.start)
        touches = touches[kept]
        return cls(h, latest[kept], time[kept], h.weight[h.journey[touches]]), touches

    def __len__(self) -> int:
        return len(self.time)

    @property
    def journey(self) -> Ints:
        return self.histories.journey[self.latest]

    @cached_property
    def day(self) -> Ints:
        return (self.time - self.histories.start // DAY * DAY) // DAY

    @property
    def hour(self) -> Ints:
        return self.time % DAY // HOUR

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Offsets by moment, and the touches that each remembers."""
        h = self.histories
        oldest = h.touches_until(self.journey, self.time - _MEMORY_DAYS * DAY)
        counts = np.clip(self.latest + 1 - oldest, 0, _MEMORY_TOUCHES)
        offsets = offsets_of(counts)
        return offsets, np.arange(offsets[-1]) + np.repeat(self.latest + 1 - offsets[1:], counts)

    @cached_property
    def stocks(self) -> Matrix:
        """Moments by (kind, scale): the earlier touches, faded."""
        from scipy.sparse import csr_array

        h, (offsets, touches), width = self.histories, self.pairs, len(SCALES)
        ages = (np.repeat(self.time, np.diff(offsets)) - h.time[touches] - h.window) / DAY
        columns = (h.kind[touches, None] * width + np.arange(width)).astype(np.int32)
        shape = len(self), 2 * len(h.is_direct) * width
        return csr_array((fades(ages).ravel(), columns.ravel(), offsets * width), shape=shape)


def affordable(histories: Histories, wanted: int) -> int:
    """How many moments to draw."""
    depths = np.minimum(np.arange(len(histories.first)) - histories.first + 1, _MEMORY_TOUCHES)
    return min(wanted, int(_MOST_PAIRS * max(len(depths), 1) / max(depths.sum(), 1)))
