"""How well a model predicts outcomes that it did not see."""

import numpy as np

from attribution_assets.models.contract import HeldOut
from attribution_assets.paths import number_distinct, sum_by

_SUREST = 1e-9


def prediction_scores(held_out: HeldOut | None) -> dict[str, float | str]:
    """AUC, log loss and top-decile lift; nothing unless both outcomes were held out."""
    if held_out is None or not (held_out.converting.any() and held_out.others.any()):
        return {}
    # Cases with one prediction are one group, likeliest first, so that ties count as ties.
    seen = np.flatnonzero(held_out.converting + held_out.others)
    numbers, distinct = number_distinct(held_out.chances[seen].round(12))
    negated, places = np.unique(-distinct, return_inverse=True)
    groups = places[numbers]
    converting = sum_by(groups, held_out.converting[seen], len(negated))
    others = sum_by(groups, held_out.others[seen], len(negated))
    chances = np.clip(-negated, _SUREST, 1 - _SUREST)

    found = np.append(0, converting.cumsum()) / converting.sum()
    cases = np.append(0, (converting + others).cumsum())
    likelihood = (converting * np.log(chances) + others * np.log1p(-chances)).sum()
    return {
        "auc": float(((found[:-1] + found[1:]) * others).sum() / (2 * others.sum())),
        "log_loss": float(-likelihood / cases[-1]),
        "top_decile_lift": float(np.interp(0.1, cases / cases[-1], found) / 0.1),
        "scored_on": held_out.cases,
    }
