"""Keeps DuckDB and the models together within `engine.memory_limit`: each makes room in turn."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from dagster_project.engine_settings import EngineSettings
from dagster_project.warehouse.connect import literal

_LEAST_BYTES = 256e6
_LEAST_BYTES_TO_WRITE = 1e9


def release_duckdb(connection: duckdb.DuckDBPyConnection, settings: EngineSettings) -> None:
    """DuckDB keeps the blocks that it has read until it meets its limit, or the limit falls."""
    with _lowered(connection, settings, 0, _LEAST_BYTES):
        pass


def release_arrow(settings: EngineSettings) -> None:
    """Arrow keeps what is freed."""
    if settings.memory_limit:
        pa.default_memory_pool().release_unused()


def release_python(settings: EngineSettings) -> None:
    """The models' input holds cycles. Collecting takes tenths of a second."""
    if settings.memory_limit:
        gc.collect()
    release_arrow(settings)


@contextmanager
def room_to_write(
    connection: duckdb.DuckDBPyConnection, settings: EngineSettings
) -> Iterator[None]:
    """Half of the limit, because DuckDB does not count much of what writing text takes."""
    with _lowered(connection, settings, 0.5, _LEAST_BYTES_TO_WRITE):
        yield


@contextmanager
def _lowered(
    connection: duckdb.DuckDBPyConnection, settings: EngineSettings, share: float, least: float
) -> Iterator[None]:
    if not settings.memory_limit:
        yield
        return
    in_bytes = "select parse_formatted_bytes(current_setting('memory_limit'))"
    ((limit,),) = connection.sql(in_bytes).fetchall()
    connection.execute(f"set global memory_limit = '{min(max(share * limit, least), limit):.0f} B'")
    yield
    connection.execute(f"set global memory_limit = {literal(settings.memory_limit)}")
