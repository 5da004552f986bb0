"""A fitted chain as result tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attribution_assets.evidence import Evidence
from attribution_assets.models.engines.chain import Chain, count_chain
from attribution_assets.models.engines.removal import first_order, removal_effects
from attribution_assets.paths import Tables, offsets_of, sum_by

_ENDS = ("(start)", "(conversion)", "(null)")


def chain_tables(evidence: Evidence, order: int) -> Tables:
    chain = count_chain(evidence.paths, order)
    tables = {
        "markov_transitions": _transitions(evidence, chain),
        "markov_effects": _effects(evidence, chain, order),
    }
    return {
        name: table.add_column(0, "markov_order", pa.repeat(order, table.num_rows))
        for name, table in tables.items()
    }


def _transitions(evidence: Evidence, chain: Chain) -> pa.Table:
    layout, paths = chain.layout, evidence.paths
    is_touch = layout.states >= 0
    labels = [f"{name} (channel)" if name in _ENDS else name for name in evidence.channels]
    steps = pa.array(labels, pa.string()).take(layout.states[is_touch])
    texts = pc.binary_join(pa.ListArray.from_arrays(offsets_of(is_touch.sum(axis=1)), steps), " > ")
    names = pa.concat_arrays([texts, pa.array(_ENDS)])

    size = len(texts)
    states = np.arange(size)
    start, conversion, null = (np.full(size, size + place) for place in range(3))
    sources = np.concatenate([start, layout.sources, states, states])
    targets = np.concatenate([states, layout.targets, conversion, null])
    converting, others = (
        sum_by(layout.last_state, counts, size)
        for counts in (paths.converting_journeys, paths.non_conversions)
    )
    journeys = np.concatenate([chain.starts, chain.moves, converting, others])
    made = np.flatnonzero(journeys)
    return pa.table(
        {
            "from_state": names.take(sources[made]),
            "to_state": names.take(targets[made]),
            "journeys": journeys[made],
            "probability": journeys[made] / np.bincount(sources, journeys)[sources[made]],
        }
    )


def _effects(evidence: Evidence, chain: Chain, order: int) -> pa.Table:
    """The ad factors are defined on single channels, so they come from the first-order chain."""
    chain = chain if order == 1 else count_chain(evidence.paths, 1)
    visits, eventual, returns = first_order(evidence, chain)
    factors = {
        "last_ad": chain.rewards[0],
        "eventual_conversion": eventual[0],
        "visit": visits / returns,
        "marginal_increase": visits * eventual[0],
    }
    conversions, value = removal_effects(evidence, order)
    codes, size = chain.layout.states[:, 0], len(evidence.channels)
    return pa.table(
        {
            "channel": evidence.channels,
            "removal_effect": conversions,
            "removal_effect_value": value,
            **{name: sum_by(codes, factor, size) for name, factor in factors.items()},
        }
    )
