"""The settings, and what the loaded files hold, as dbt's vars.

dbt runs a var that is a string as Jinja, but not one inside a list or a mapping. Users' text
therefore only ever stands inside one of those, and enters SQL through the macro `text`.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from attribution_assets.errors import InputError
from attribution_assets.paths import DIRECT_NAMES
from dagster_project.loading.raw import SEGMENT_COLUMNS, LoadedFile, event_columns
from dagster_project.settings import MAX_TOUCHES, Settings
from dagster_project.warehouse.source_vars import source_file_vars, source_setting_vars


def setting_vars(settings: Settings) -> dict[str, Any]:
    journeys = settings.journeys
    return {
        "timezone": settings.timezone,
        "lookback_days": journeys.lookback_days,
        "inactivity_days": journeys.inactivity_days or journeys.lookback_days,
        "max_touches": journeys.max_touches or MAX_TOUCHES,
        "window_days": journeys.window_days,
        "reactivation_days": journeys.reactivation_days,
        "transforms": [transform.model_dump(mode="json") for transform in journeys.transforms],
        **source_setting_vars(settings),
        "direct_channels": sorted(DIRECT_NAMES),
        "segment_count": len(settings.segments),
    }


def input_vars(settings: Settings, files: Sequence[LoadedFile]) -> dict[str, Any]:
    """`files` are those of events, conversions, paths, identities and spend."""
    events = [file for file in files if file.table not in ("identities", "spend")]
    columns = {column for file in events for column in event_columns(file)}
    timed = {"occurred_at" in event_columns(f): f.name for f in events if f.table != "paths"}
    if len(timed) > 1:
        raise InputError(
            f"{timed[True]} has times and {timed[False]} has only steps, so their rows cannot be "
            "put in order. Give every file a timestamp column."
        )
    # Loading refuses any other segment that no file has.
    lacking = [c not in columns for c in SEGMENT_COLUMNS[: len(settings.segments)]]
    return {
        "event_columns": sorted(columns),
        "has_value": "value" in columns,
        **source_file_vars(settings, files),
        "derived_segment": lacking.index(True) + 1 if any(lacking) else 0,
    }


def as_of_var(settings: Settings, as_of: date | None) -> dict[str, Any]:
    """A date means the last microsecond of that day in the workspace's time zone."""
    if as_of is None:
        return {"as_of": None}
    midnight = datetime.combine(as_of + timedelta(days=1), time(), ZoneInfo(settings.timezone))
    end = midnight.astimezone(UTC).replace(tzinfo=None) - timedelta(microseconds=1)
    return {"as_of": end.isoformat(" ")}


def default_vars() -> dict[str, Any]:
    """For parsing, which no var may change."""
    settings = Settings()
    of_run = {**as_of_var(settings, None), "files_stand_alone": False}
    return {**setting_vars(settings), **input_vars(settings, []), **of_run}
