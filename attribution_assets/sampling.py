"""Samples of rows that stand for all of them."""

import numpy as np

from attribution_assets.paths import Floats, Ints, ratio, sum_by


def stratified_sample(
    groups: Ints, counts: Floats, chances: Floats, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """The rows drawn, and factors with which they make up each group's count exactly.

    A row with a chance of 1 or more stands for itself alone.
    """
    size = int(groups.max(initial=-1)) + 1
    is_drawn, is_unsure = random.random(len(chances)) < chances, (chances < 1) & (counts > 0)
    is_missed = np.bincount(groups[is_drawn & is_unsure], minlength=size) == 0
    spare = np.flatnonzero(is_missed[groups] & is_unsure)
    is_drawn[spare[np.unique(groups[spare], return_index=True)[1]]] = True

    rows = np.flatnonzero(is_drawn)
    factors = is_unsure[rows] / np.maximum(chances[rows], 1e-12)
    held = sum_by(groups[rows], counts[rows] * factors, size)
    factors *= ratio(sum_by(groups, counts * is_unsure, size), held)[groups[rows]]
    return rows, np.where(is_unsure[rows], factors, 1)
