"""The raw tables: what loading hands to dbt.

Each input file becomes one immutable Parquet file that holds only the columns it has. The
warehouse shows the files of one table as a view, with nulls for the other columns and with
the id, place and version of each row's file. Text is trimmed, and blank text is null. Times are
in UTC without a zone; dates are in the workspace's time zone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

ID_COLUMNS = ("user_id", "anonymous_id", "email_hash", "phone_hash")
MAX_SEGMENTS = 4
SEGMENT_COLUMNS = tuple(f"segment_{number}" for number in range(1, MAX_SEGMENTS + 1))
"""The columns named in the `segments` setting, in order, so that users' names never enter SQL."""


def _text(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "varchar")


_EVENT = {
    "row_number": "bigint",
    **_text(*ID_COLUMNS),
    "occurred_at": "timestamp",
    "step": "double",
    **_text("channel", "source", "medium", "campaign", "tactic", "creative", "placement"),
    **_text("referrer", "landing_url", "click_id_kind"),
    "is_view": "boolean",
    "conversions": "double",
    "value": "double",
    "cost": "double",
    **_text("currency", "event_id", "conversion_id", *SEGMENT_COLUMNS),
}

_EXPORTED = {"row_number": "bigint", **_text(*SEGMENT_COLUMNS)}
_HIT = {**_EXPORTED, "is_conversion": "boolean", "user_id": "varchar"}

GA4_NESTED: dict[str, Any] = {
    "event_params": [
        {
            "key": "varchar",
            "value": {
                "string_value": "varchar",
                "int_value": "bigint",
                "float_value": "double",
                "double_value": "double",
            },
        }
    ],
    "ecommerce": {
        "transaction_id": "varchar",
        "purchase_revenue": "double",
        "refund_value": "double",
    },
    "collected_traffic_source": _text(
        "manual_source", "manual_medium", "manual_campaign_name", "manual_content", "gclid", "dclid"
    ),
}
"""The parts of the GA4 export's nested columns that dbt reads."""
GA4_PARAMETERS = (
    *("source", "medium", "campaign", "content", "gclid", "dclid", "page_location"),
    *("page_referrer", "ignore_referrer", "ga_session_id", "currency", "transaction_id", "value"),
)
"""The event parameters that dbt reads. Loading drops the others, which are most of a file."""
SIGNALS = ("ip", "user_agent", "screen", "language", "time_zone", "city")
"""What probabilistic matching compares. Each is kept as a hash."""


def _nested_type(shape: Any) -> str:
    if isinstance(shape, list):
        return f"{_nested_type(shape[0])}[]"
    if isinstance(shape, dict):
        members = (f'"{name}" {_nested_type(member)}' for name, member in shape.items())
        return f"struct({', '.join(members)})"
    return str(shape)


RAW_TABLES: dict[str, dict[str, str]] = {
    "events": _EVENT,
    "ga4": {
        **_HIT,
        "event_timestamp": "bigint",
        **_text("event_name", "user_pseudo_id", "default_currency"),
        **{name: _nested_type(shape) for name, shape in GA4_NESTED.items()},
    },
    "snowplow": {
        **_HIT,
        "derived_tstamp": "timestamp",
        **_text("event_id", "event_name", "domain_userid", "domain_sessionid"),
        **_text("mkt_source", "mkt_medium", "mkt_campaign", "mkt_content"),
        **_text("mkt_clickid", "mkt_network", "refr_medium", "refr_source", "refr_urlhost"),
        **_text("page_url", "page_urlhost", "page_referrer", "tr_orderid", "tr_currency"),
        "tr_total": "double",
    },
    "segment": {
        **_HIT,
        "occurred_at": "timestamp",
        **_text("message_id", "event", "anonymous_id", "email_hash", "phone_hash"),
        **_text(*(f"context_campaign_{tag}" for tag in ("source", "medium", "name", "content"))),
        **_text("url", "referrer", "order_id", "currency"),
        "revenue": "double",
    },
    "criteo": {
        **_EXPORTED,
        "occurred_at": "timestamp",
        "conversion_timestamp": "timestamp",
        **_text("uid", "campaign", "conversion_id", "currency"),
        "click": "double",
        "cost": "double",
    },
    "conversions": _EVENT,
    "paths": {
        "row_number": "bigint",
        "steps": "varchar[]",
        "conversions": "double",
        "value": "double",
        "non_conversions": "double",
    },
    "spend": {
        "row_number": "bigint",
        "first_day": "date",
        "last_day": "date",
        **_text("channel", "source", "medium", "campaign", "tactic", "currency"),
        "spend": "double",
    },
    "identities": {
        "row_number": "bigint",
        **_text(*ID_COLUMNS),
        "occurred_at": "timestamp",
        **_text(*(f"{signal}_hash" for signal in SIGNALS), "lookalikes"),
    },
    "lift_tests": {
        "row_number": "bigint",
        "channel": "varchar",
        "first_day": "date",
        "last_day": "date",
        "incremental_conversions": "double",
        "standard_error": "double",
        "coverage": "double",
    },
    "mmm": {
        "row_number": "bigint",
        "channel": "varchar",
        "first_day": "date",
        "last_day": "date",
        "conversions": "double",
        "value": "double",
        "low": "double",
        "high": "double",
    },
}

EXPORT_TABLES = ("ga4", "snowplow", "segment", "criteo")
_BECOMES = {
    **dict.fromkeys(("event_timestamp", "derived_tstamp"), "occurred_at"),
    **dict.fromkeys(("user_pseudo_id", "domain_userid"), "anonymous_id"),
    **dict.fromkeys(("event_params", "tr_total", "revenue"), "value"),
    "uid": "user_id",
}


class _Stored(Protocol):
    @property
    def table(self) -> str: ...

    @property
    def columns(self) -> Sequence[str]: ...


def event_columns(file: _Stored) -> set[str]:
    """Its columns, with those of an export under the names that staging gives them."""
    if file.table not in EXPORT_TABLES:
        return set(file.columns)
    # Staging finds tags in URLs, and settles repeated event ids itself.
    tags = () if file.table == "criteo" else ("source", "medium")
    return {_BECOMES.get(column, column) for column in (*file.columns, *tags)} - {"event_id"}


def is_fit_to_show(column: str) -> bool:
    """Whole URLs may hold anything."""
    return not column.endswith(("_hash", "url", "referrer", "clickid", *GA4_NESTED))


@dataclass(frozen=True)
class LoadedFile:
    name: str
    """As users know it: relative to the workspace where it lies inside."""
    table: str
    """A key of `RAW_TABLES`."""
    parquet: Path
    columns: tuple[str, ...]
    """The raw columns that the Parquet file holds."""
    version: str
    """A hash of the file's bytes and of every setting that shaped the Parquet file."""
    rows: int
    conversion_is_touch: bool = False
    order_lines: str = "ask"


@dataclass(frozen=True)
class LoadedInput:
    files: tuple[LoadedFile, ...]
    """In order of name."""
    data_quality: pa.Table
    rejected_rows: pa.Table
    messages: tuple[str, ...]
    """For the progress log: which column was taken for what, and what was assumed."""
