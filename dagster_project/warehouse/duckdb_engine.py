"""The default engine: a private DuckDB database in the workspace."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread

import duckdb
import pyarrow as pa

from attribution_assets.catalog import result_tables
from attribution_assets.errors import InputError
from attribution_assets.paths import Tables
from dagster_project.engine_settings import EngineSettings
from dagster_project.loading.raw import LoadedFile
from dagster_project.warehouse.connect import connect, literal
from dagster_project.warehouse.engine import Contents
from dagster_project.warehouse.memory import room_to_write
from dagster_project.warehouse.raw_views import raw_view_query
from dagster_project.workspace import Workspace


def bulk_connection(
    workspace: Workspace, settings: EngineSettings, database: Path | None = None
) -> duckdb.DuckDBPyConnection:
    """A connection within the user's limits, which spills into the workspace."""
    connection = connect(database)
    # Files load side by side, and two databases must not spill into one folder.
    spill = workspace.private("spill") / (database.stem if database else current_thread().name)
    connection.execute(f"set global temp_directory = {literal(spill)}")
    if settings.threads:
        connection.execute(f"set global threads = {settings.threads}")
    if settings.memory_limit:
        try:
            connection.execute(f"set global memory_limit = {literal(settings.memory_limit)}")
        except duckdb.Error:
            raise InputError(
                f"engine.memory_limit: {settings.memory_limit} is no size. Write it as 4GB."
            ) from None
    return connection


class DuckDbEngine:
    raw_schema = "raw"
    cluster_inputs = None

    def __init__(self, workspace: Workspace, settings: EngineSettings) -> None:
        self._database = workspace.private("work") / "work.duckdb"
        self._settings = settings
        self.local = bulk_connection(workspace, settings, self._database)
        self.local.execute("set global preserve_insertion_order = false")

    def dbt_environment(self) -> dict[str, str]:
        return {"PATHCREDIT_WORK_DATABASE": str(self._database)}

    def register(self, table: str, files: Sequence[LoadedFile]) -> None:
        query = raw_view_query(table, files, _scan)
        self.local.execute(
            f"create schema if not exists raw; create or replace view raw.{table} as {query}"
        )

    def query(self, sql: str) -> pa.Table:
        return self.local.sql(sql).to_arrow_table()

    def relation(self, sql: str) -> duckdb.DuckDBPyRelation:
        return self.local.sql(sql)

    @contextmanager
    def publishing(self, run_id: str, outputs: Sequence[Tables]) -> Iterator[Contents]:
        with room_to_write(self.local, self._settings):
            yield list(result_tables().values()), outputs

    def close(self) -> None:
        self.local.close()


def _scan(files: Sequence[Path]) -> str:
    listed = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{listed}], hive_partitioning = false)"
