"""Credit dated by the touch that earned it, which is the day that the money was spent."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from attribution_assets.grains import stored_shares
from attribution_assets.paths import Sequences, Tables, number_distinct, offsets_of

_SCHEMA = pa.schema(
    {"model": pa.string(), "channel": pa.string(), "date": pa.date32()}
    | {"lag_days": pa.int64(), "conversions": pa.float64()}
)


def credit_by_touch_day(credited: Tables, outputs: Mapping[str, Tables], timezone: str) -> pa.Table:
    """From the credited journeys and each model's shares. Empty without times."""
    touches, orders = credited["credited_touches"], credited["credited_conversions"]
    parts = [_SCHEMA.empty_table()]
    is_timed = "touched_at" in touches.column_names and not touches["touched_at"].null_count
    if not (is_timed and touches.num_rows):
        return parts[0]
    order = touches["conversion_number"].to_numpy()
    day = _local_days(touches["touched_at"], timezone)
    lag = (_local_days(orders["converted_at"], timezone)[order] - day).astype(np.int64)
    channels = credited["credited_touchpoints"]["channel"].combine_chunks().dictionary_encode()
    channel = channels.indices.to_numpy()[touches["touchpoint_number"].to_numpy()]

    day_number, days = number_distinct(day.astype(np.int64))
    shape = (len(channels.dictionary), len(days), lag.max(initial=0) + 1)
    cell, keys = number_distinct(np.ravel_multi_index((channel, day_number, lag), shape))
    cell_channel, cell_day, cell_lag = np.unravel_index(keys, shape)
    labels = [channels.dictionary.take(cell_channel), days[cell_day].astype(day.dtype), cell_lag]
    lengths = np.bincount(order, minlength=orders.num_rows)
    by_cell = Sequences(offsets_of(lengths), cell, len(keys))
    conversions = orders["conversions"].to_numpy()

    def credit_of(model: str) -> pa.Table:
        if (shares := stored_shares(credited, outputs[model])) is None:
            return _SCHEMA.empty_table()
        credit = conversions @ by_cell.matrix(shares)
        return pa.table([pa.repeat(model, len(keys)), *labels, credit], schema=_SCHEMA)

    with ThreadPoolExecutor(2) as pool:
        parts += pool.map(credit_of, outputs)
    return pa.concat_tables(parts)


def _local_days(times: pa.ChunkedArray, timezone: str) -> np.ndarray:
    in_utc = times.cast(pa.timestamp("us", "UTC")).to_pandas()
    return np.asarray(in_utc.dt.tz_convert(timezone).dt.tz_localize(None), "datetime64[D]")
