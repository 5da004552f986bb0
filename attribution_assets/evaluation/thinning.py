"""A weighted sample of a large log's journeys, which varies in resamples as the whole would.

A row kept with chance p stands for 1/p journeys, so its gamma weight has the variance of them all.
The weights are then scaled to each channel set's exact counts, which are all that most models see.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from attribution_assets.channel_sets import channel_sets
from attribution_assets.dataset import Dataset, Untouched
from attribution_assets.paths import Floats, Ints, Paths, Sequences, memoised, ratio, sum_by
from attribution_assets.sampling import stratified_sample

_ROWS_PER_CHANNEL = 2_000
_MOST_KEPT = 0.5
"""Above this share of the converting journeys, a sample saves too little."""


class Thinned(NamedTuple):
    dataset: Dataset
    rows: Ints
    """Those of the whole's converting journeys that it keeps."""


@memoised
def thinned(whole: Dataset) -> Thinned | None:
    """None where the whole is small enough, or is a path table and so summed up already."""
    paths, converted = whole.evidence.paths, whole.evidence.converted
    if whole.events is None or len(converted.sequences) * _MOST_KEPT < _ROWS_PER_CHANNEL:
        return None
    random = np.random.default_rng(0)
    chances = _chances(converted.sequences, (converted.conversions**2, converted.value**2))
    if chances.mean() > _MOST_KEPT:
        return None
    sets = channel_sets(converted.sequences).of_row
    rows, factors = stratified_sample(sets, converted.journeys, chances, random)
    converted = converted.take(rows).times(factors)

    counts, sets = paths.non_conversions, channel_sets(paths.sequences).of_row
    others, factors = stratified_sample(sets, counts, _chances(paths.sequences, [counts]), random)
    path_rows = np.append(whole.path_of_converted[rows], others)
    conversions, value, journeys = (
        np.append(amounts, np.zeros(len(others)))
        for amounts in (converted.conversions, converted.value, converted.journeys)
    )
    non_conversions = np.append(np.zeros(len(rows)), counts[others] * factors)
    paths = Paths(paths.sequences.take(path_rows), conversions, value, journeys, non_conversions)
    evidence = replace(
        whole.evidence, paths=paths, converted=converted, origin=whole.evidence, memo={}
    )
    untouched = _thinned_untouched(whole.untouched, random)
    segment_ids = whole.path_segment_ids[path_rows]
    return Thinned(Dataset(evidence, untouched, np.arange(len(rows)), segment_ids), rows)


def _thinned_untouched(whole: Untouched, random: np.random.Generator) -> Untouched:
    shares = [ratio(amounts**2, amounts @ amounts) for amounts in whole[:3]]
    chances = np.minimum(_ROWS_PER_CHANNEL * np.max(shares, axis=0), 1)
    rows, factors = stratified_sample(
        np.zeros(len(chances), np.intp), whole.journeys, chances, random
    )
    return Untouched._make([*(x[rows] * factors for x in whole[:3]), whole.segment_ids[rows]])


def _chances(sequences: Sequences, variances: Iterable[Floats]) -> Floats:
    """By a row's largest share in the variance of a channel, as a member, the first or the last.

    Rare channels and outsized orders are thus kept whole.
    """
    sets, size = channel_sets(sequences), sequences.channel_count
    ends = [sequences.codes[touches] for touches in (sequences.firsts, sequences.lasts)]
    chances = np.zeros(len(sequences))
    for variance in variances:
        totals = sets.total(variance) @ sets.presence
        least = sets.least(totals)
        for codes in ends:
            np.minimum(least, sum_by(codes, variance, size)[codes], out=least)
        np.maximum(chances, ratio(variance, least), out=chances)
    return np.minimum(_ROWS_PER_CHANNEL * chances, 1)
