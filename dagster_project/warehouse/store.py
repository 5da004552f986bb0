"""A run's hold on the workspace: the resource that assets reach storage through."""

import logging
import os
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

import dagster as dg
import pyarrow as pa

from attribution_assets.assets.step import Computed
from attribution_assets.paths import Tables
from attribution_assets.versions import digest
from dagster_project.loading.raw import LoadedFile
from dagster_project.settings import Settings
from dagster_project.warehouse.duckdb_engine import DuckDbEngine
from dagster_project.warehouse.engine import Engine
from dagster_project.warehouse.history import History
from dagster_project.warehouse.ledger import Entry, Ledger
from dagster_project.warehouse.memory import release_arrow, release_duckdb, release_python
from dagster_project.warehouse.outputs import StoredTables, write_tables
from dagster_project.workspace import Workspace

T = TypeVar("T")
progress = logging.getLogger("pathcredit")


@dataclass(frozen=True)
class RunOptions:
    as_of: date | None = None
    is_backfill: bool = False
    """Adds to the history, and leaves current results as they are whatever their date."""


def upstream_names(spec: dg.AssetSpec) -> list[str]:
    return [dep.asset_key.path[-1] for dep in spec.deps]


class WorkspaceStore:
    def __init__(self, workspace: Workspace, settings: Settings, options: RunOptions) -> None:
        self.workspace = workspace
        self.settings = settings
        self.options = options
        self.history = History(workspace.history)
        self.ledger = Ledger(workspace.private("work", "ledger"))
        self._shared: dict[Hashable, Any] = {}
        self._engine_in_use = RLock()

    @property
    def requested_day(self) -> date | None:
        return self.options.as_of

    @property
    def threads(self) -> int:
        return self.settings.engine.threads or os.cpu_count() or 1

    @cached_property
    def engine(self) -> Engine:
        if self.settings.engine.type == "spark":
            from dagster_project.warehouse.spark.engine import SparkEngine

            return SparkEngine(self.workspace, self.settings.engine)
        return DuckDbEngine(self.workspace, self.settings.engine)

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()

    def marts(self, names: Iterable[str]) -> Tables:
        with self._engine_in_use:
            tables = {name: self.columns(name, ["*"]) for name in names}
            release_duckdb(self.engine.local, self.settings.engine)
        return tables

    def columns(self, mart: str, names: Iterable[str]) -> pa.Table:
        self.entry(mart)
        with self._engine_in_use:
            return self.engine.query(f"select {', '.join(names)} from {mart}")

    def tables(self, asset: str) -> Tables:
        return StoredTables(self._folder(asset), self.entry(asset).notes.get("tables", ()))

    def past_attribution(self) -> pa.Table:
        return self.history.attribution()

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._engine_in_use:
            if key not in self._shared:
                self._shared[key] = make()
                release_arrow(self.settings.engine)
        return cast(T, self._shared[key])

    def release_shared(self) -> None:
        self._shared.clear()
        release_python(self.settings.engine)

    def refresh(self, spec: dg.AssetSpec, compute: Callable[[], Computed]) -> tuple[str, Computed]:
        asset = spec.key.path[-1]
        expected = self.ledger.expected(spec.code_version or "", upstream_names(spec))
        if not self.ledger.holds(asset, expected):
            self.ledger.forget(asset)
            started = time.perf_counter()
            output = compute()
            if not output.is_reusable:
                expected = replace(expected, data_version=digest(expected, "failed"))
            self.keep(asset, expected, output.tables, numbers=dict(output.numbers))
            progress.info("%s (%.1f s)", asset, time.perf_counter() - started)
        entry = self.entry(asset)
        return entry.data_version, Computed(self.tables(asset), entry.notes["numbers"])

    def discard(self, asset: str) -> None:
        self.ledger.forget(asset)

    def keep(self, asset: str, entry: Entry, tables: Tables, **notes: Any) -> None:
        write_tables(self._folder(asset), tables)
        self.ledger.record(asset, replace(entry, notes={"tables": list(tables), **notes}))

    def keep_loaded(
        self, asset: str, entry: Entry, tables: Tables, files: Sequence[LoadedFile]
    ) -> None:
        listed = [{**asdict(file), "parquet": str(file.parquet)} for file in files]
        self.keep(asset, entry, tables, files=listed)

    def loaded_files(self, asset: str) -> list[LoadedFile]:
        entry = self.ledger.get(asset)
        return [
            LoadedFile(**{**f, "parquet": Path(f["parquet"]), "columns": tuple(f["columns"])})
            for f in (entry.notes["files"] if entry else ())
        ]

    def entry(self, asset: str) -> Entry:
        if entry := self.ledger.get(asset):
            return entry
        raise dg.Failure(f"{asset} has not been built. Materialise it first, or all assets.")

    def _folder(self, asset: str) -> Path:
        return self.workspace.private("work", "outputs") / asset
