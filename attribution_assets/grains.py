"""Result tables of credit by channel, campaign, day and touch."""

from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attribution_assets.channel_sets import touch_roles
from attribution_assets.credit import Split
from attribution_assets.dataset import Dataset
from attribution_assets.paths import (
    BASELINE,
    UNATTRIBUTED,
    Floats,
    Ints,
    Sequences,
    Tables,
    memoised,
    number_distinct,
    ratio,
    sum_by,
)

_TOUCH_DETAILS = ["campaign", "tactic", "creative", "placement"]


class Shares(NamedTuple):
    """The parts into which a model cuts each conversion."""

    of_touch: Floats
    of_conversion: Floats
    """What no touch gets."""


class Cells(NamedTuple):
    """The rows of one grain, and the row that each piece of credit goes to."""

    labels: pa.Table
    of_touch: Ints
    of_conversion: Ints
    """For what no touch gets: a conversion's baseline, or all of it where it has no touch."""


def channel_names(dataset: Dataset) -> tuple[str, ...]:
    """Names by code, and after them the two rows that are no channel."""
    return (*dataset.evidence.channels, BASELINE, UNATTRIBUTED)


def channel_rows(
    model: str, dataset: Dataset, credit: Floats, bounds: Floats | None
) -> dict[str, np.ndarray]:
    """The columns of `channel_attribution`. `credit` has a column per name of `channel_names`."""
    shown = np.append(np.ones(credit.shape[1] - 2, np.bool_), credit[:, -2:].any(axis=0))
    low, high = np.full((2, *credit.shape), np.nan) if bounds is None else bounds
    columns = {
        "model": np.full(len(shown), model, np.object_),
        "channel": np.array(channel_names(dataset), object),
        "conversions": credit[0],
        "value": credit[1],
        "share": ratio(credit[0], dataset.total_conversions),
        "conversions_low": low[0],
        "conversions_high": high[0],
        "value_low": low[1],
        "value_high": high[1],
    }
    return {name: column[shown] for name, column in columns.items()}


def with_model(model: str, table: pa.Table) -> pa.Table:
    return table.add_column(0, "model", pa.repeat(model, table.num_rows))


def grain_tables(model: str, dataset: Dataset, split: Split) -> Tables:
    """A model's rows by campaign and day, and the shares that the touch and path views read."""
    shares = shares_of(dataset, split)
    grains = {"campaign_attribution": _campaign_cells(dataset)}
    if (days := _daily_cells(dataset)) is not None:
        grains["daily_attribution"] = days
    model_key = np.int32(crc32(model.encode()) >> 1)
    if split.sets is None:
        of_touches = {"own_shares": _share_rows(model_key, "touch_number", shares.of_touch)}
    else:
        of_touches = {"role_shares": _share_rows(model_key, "role_number", split.role_shares())}
    return {
        "model_keys": pa.table({"model": [model], "model_key": [model_key]}),
        **of_touches,
        "untouched_shares": _share_rows(model_key, "conversion_number", shares.of_conversion),
        **{
            name: with_model(model, added_up(dataset, shares, cells))
            for name, cells in grains.items()
        },
    }


def stored_shares(credited: Tables, tables: Tables) -> Floats | None:
    """From a model's tables, its share for each of `credited_touches`, if it credits touches."""
    touches = credited["credited_touches"]
    shares = np.zeros(touches.num_rows)
    if (rows := tables.get("own_shares")) is not None:
        shares[rows["touch_number"].to_numpy()] = rows["share"].to_numpy()
        return shares
    if (rows := tables.get("role_shares")) is not None:
        shares[rows["role_number"].to_numpy()] = rows["share"].to_numpy()
        return np.asarray(shares.take(touches["role_number"].to_numpy()))
    return None


def shares_of(dataset: Dataset, split: Split) -> Shares:
    whole = np.ones(len(dataset.untouched.value))
    return Shares(split.touch_shares(), np.append(split.baseline_shares(), whole))


def added_up(dataset: Dataset, shares: Shares, cells: Cells) -> pa.Table:
    """The cells that get any credit, with their conversions and value."""
    converted, table = dataset.evidence.converted, cells.labels
    by_cell = Sequences(converted.sequences.offsets, cells.of_touch, table.num_rows)
    of_touches, untouched = by_cell.matrix(shares.of_touch), np.flatnonzero(shares.of_conversion)
    for column in ("conversions", "value"):
        rest = shares.of_conversion[untouched] * _amounts(dataset, column)[untouched]
        credit = sum_by(cells.of_conversion[untouched], rest, table.num_rows)
        credit += getattr(converted, column) @ of_touches
        table = table.append_column(column, pa.array(credit))
    return table.filter(np.logical_or(table["conversions"].to_numpy(), table["value"].to_numpy()))


def cells_by_conversion(dataset: Dataset, column: str, labels: pa.Array, numbers: Ints) -> Cells:
    """For a label that a conversion shares with all its touches."""
    sequences = dataset.evidence.converted.sequences
    return _cells(dataset, column, labels, sequences.per_touch(numbers[: len(sequences)]), numbers)


def dataset_tables(dataset: Dataset) -> Tables:
    """The conversions and touches that every model's shares refer to."""
    sequences, events = dataset.evidence.converted.sequences, dataset.events
    names = pa.array(dataset.evidence.channels, pa.large_string())
    paths = pc.binary_join(sequences.lists(names), pa.scalar(" > ", pa.large_string()))
    lone_count = len(dataset.untouched.value)
    conversions = {
        "conversion_number": np.arange(len(sequences) + lone_count, dtype=np.int32),
        "path": pa.chunked_array([paths, pa.nulls(lone_count, paths.type)]),
        "conversions": _amounts(dataset, "conversions"),
        "value": _amounts(dataset, "value"),
    }
    touches = {
        "touch_number": np.arange(len(sequences.codes), dtype=np.int32),
        "conversion_number": sequences.per_touch(np.arange(len(sequences), dtype=np.int32)),
        "position": sequences.positions + 1,
        "touchpoint_number": _touchpoints(dataset)[1],
        "role_number": touch_roles(sequences).of_touch,
    }
    if events is not None:
        facts = ("conversion_id", "user_id", "converted_at")
        conversions |= {name: events.conversions[name] for name in facts}
        touches["touched_at"] = events.touched_at
    return {
        "credited_conversions": pa.table(conversions),
        "credited_touches": pa.table(touches),
        "credited_touchpoints": _touchpoints(dataset)[0],
    }


@memoised
def _amounts(dataset: Dataset, column: str) -> Floats:
    parts = dataset.evidence.converted, dataset.untouched
    return np.concatenate([getattr(part, column) for part in parts])


def _share_rows(model_key: np.int32, key: str, shares: Floats) -> pa.Table:
    """The largest rows of a run, so kept narrow, and without the zeros."""
    credited = np.flatnonzero(shares != 0)
    models = np.full(len(credited), model_key)
    return pa.table(
        {"model_key": models, key: credited.astype(np.int32), "share": shares[credited]}
    )


@memoised
def _touchpoints(dataset: Dataset) -> tuple[pa.Table, Ints]:
    """The distinct descriptions of converting touches, and each touch's."""
    codes, events = dataset.evidence.converted.sequences.codes, dataset.events
    width = len(dataset.evidence.channels) + 1
    described = 0 if events is None else events.touchpoint_ids.astype(np.int64)
    numbers, keys = number_distinct(described * width + codes)
    names = pa.array(dataset.evidence.channels, pa.string())
    columns = {"touchpoint_number": np.arange(len(keys)), "channel": names.take(keys % width)}
    for name in _TOUCH_DETAILS:
        texts = pa.nulls(1) if events is None else events.touchpoints[name]
        columns[name] = texts.cast(pa.string()).take(keys // width)
    return pa.table(columns), numbers


@memoised
def _campaign_cells(dataset: Dataset) -> Cells:
    touchpoints, of_touch = _touchpoints(dataset)
    campaigns = touchpoints["campaign"].combine_chunks().dictionary_encode()
    of_touch = campaigns.indices.fill_null(-1).to_numpy()[of_touch]
    conversion_count = len(dataset.path_of_converted) + len(dataset.untouched.value)
    return _cells(
        dataset, "campaign", campaigns.dictionary, of_touch, np.full(conversion_count, -1)
    )


@memoised
def _daily_cells(dataset: Dataset) -> Cells | None:
    if dataset.events is None:
        return None
    dates = dataset.events.conversions["date"].combine_chunks()
    if dates.null_count == len(dates):
        return None
    days = dates.dictionary_encode()
    numbers = days.indices.fill_null(-1).to_numpy()
    return cells_by_conversion(dataset, "date", days.dictionary, numbers)


def _cells(
    dataset: Dataset, column: str, labels: pa.Array, of_touch: Ints, of_conversion: Ints
) -> Cells:
    """Cross labels with channels. The label -1 is null."""
    sequences, names = dataset.evidence.converted.sequences, channel_names(dataset)
    is_lone = np.arange(len(of_conversion)) >= len(sequences)
    crossed = np.concatenate([of_touch, of_conversion], dtype=np.int64)
    crossed *= len(names)
    crossed[: len(of_touch)] += sequences.codes
    crossed[len(of_touch) :] += sequences.channel_count + is_lone
    numbers, keys = number_distinct(crossed)
    table = pa.table(
        {
            "channel": pa.array(names).take(keys % len(names)),
            column: labels.take(pa.array(keys // len(names), mask=keys < 0)),
        }
    )
    return Cells(table, numbers[: len(of_touch)], numbers[len(of_touch) :])
