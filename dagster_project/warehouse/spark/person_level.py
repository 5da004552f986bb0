"""Publishes the tables that hold people's ids in the cluster, where they stay."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from attribution_assets.catalog import ResultTable, result_tables
from attribution_assets.paths import Tables
from dagster_project.warehouse.engine import Contents
from dagster_project.warehouse.spark.dialect import column_list, literal
from dagster_project.warehouse.spark.storage import Storage
from dagster_project.workspace import Workspace

_UPLOADS = "uploads"
_IDS = ("user_id", "conversion_id")


class PersonLevelTables:
    """Each run writes tables of its own, so a failed one leaves those of the last results whole."""

    def __init__(
        self, session: SparkSession, storage: Storage, database: str, workspace: Workspace
    ) -> None:
        self._session, self._storage, self._workspace = session, storage, workspace
        self._database = f"{database}_results"

    @contextmanager
    def published(self, run_id: str, outputs: Sequence[Tables]) -> Iterator[Contents]:
        """Yields what is left for the results file."""
        names = self._write(run_id, outputs)
        where = {
            "table_name": list(names),
            "cluster_table": list(names.values()),
            "location": [self._storage.url(name.replace(".", "/")) for name in names.values()],
        }
        yield (
            [_left_of(table, names) for table in result_tables().values()],
            [*map(_without_ids, outputs), {"cluster_tables": pa.table(where)}],
        )
        self._make_current(names)

    def _write(self, run_id: str, outputs: Sequence[Tables]) -> dict[str, str]:
        """Each table's name in the cluster."""
        self._storage.keep_only(_UPLOADS, [])
        written = {}
        for table in result_tables().values():
            if table.person_level and not table.private:
                query = self._in_cluster(table.query or table.view or "", outputs)
                name = f"{table.name}_{run_id[:8]}"
                columns = ", ".join(f"`{column.name}`" for column in table.columns)
                self._session.sql(
                    f"create table {self._database}.{name} using parquet "
                    f"comment {literal(table.description)} "
                    f"as select {columns} from ({query})"
                )
                written[table.name] = f"{self._database}.{name}"
        self._storage.keep_only(_UPLOADS, [])
        return written

    def _in_cluster(self, query: str, outputs: Sequence[Tables]) -> str:
        """The query as Spark can run it, once the private tables that it reads are there."""
        for name in set(re.findall(r"\bdetail\.(\w+)", query)):
            if view := result_tables()[name].view:
                self._session.sql(self._in_cluster(view, outputs)).createOrReplaceTempView(
                    f"detail_{name}"
                )
            else:
                self._upload(result_tables()[name], outputs)
        return query.replace("detail.", "detail_")

    def _make_current(self, written: dict[str, str]) -> None:
        """Points views with lasting names at these tables, and drops those of other runs."""
        for name, table in written.items():
            self._session.sql(f"create or replace view {self._database}.{name} as from {table}")
        kept = {*written, *(table.split(".")[1] for table in written.values())}
        for _, name, is_temporary in self._session.sql(
            f"show tables in {self._database}"
        ).collect():
            if not is_temporary and name not in kept and name.rpartition("_")[0] in written:
                self._session.sql(f"drop table {self._database}.{name}")

    def _upload(self, table: ResultTable, outputs: Sequence[Tables]) -> None:
        folder = f"{_UPLOADS}/{table.name}"
        self._storage.keep_only(folder, [])
        types = {column.name: column.type for column in table.columns}
        rows = self._session.createDataFrame([], column_list(types))
        with TemporaryDirectory(dir=self._workspace.private("spark")) as scratch:
            parts = [tables[table.name] for tables in outputs if table.name in tables]
            for number, part in enumerate(parts):
                file = Path(scratch, f"{number}.parquet")
                pq.write_table(part, file)
                self._storage.upload(file, folder)
        if parts:
            uploaded = self._session.read.parquet(self._storage.url(folder))
            rows = rows.unionByName(uploaded, allowMissingColumns=True).to(rows.schema)
        rows.createOrReplaceTempView(f"detail_{table.name}")


def _left_of(table: ResultTable, names: dict[str, str]) -> ResultTable:
    if table.name in names:
        where = f" Empty here: its rows are in Spark, in {names[table.name]}."
        return replace(table, description=table.description.strip() + where, view=None, query=None)
    if table.person_level:
        return replace(table, query=None)
    for name, in_cluster in names.items():
        if table.view and f"main.{name}" in table.view:
            return replace(table, view=None, query=table.view.replace(f"main.{name}", in_cluster))
    return table


def _without_ids(tables: Tables) -> Tables:
    return {
        name: rows.drop_columns([column for column in _IDS if column in rows.column_names])
        for name, rows in tables.items()
    }
