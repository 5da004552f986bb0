"""Writes `results.duckdb`, and swaps it in so that readers see all of it or none."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import duckdb

from attribution_assets.catalog import ResultTable
from dagster_project.warehouse.connect import connect, identifier, literal
from dagster_project.workspace import Workspace

Rows = Callable[[ResultTable], Iterable[duckdb.DuckDBPyRelation]]
"""Gives the parts of a table. A part may lack columns, and have more."""

_DRAFT = "draft"


def new_draft(workspace: Workspace) -> Path:
    """A path for the next results. Older files go now, when no reader can still be opening them."""
    folder = workspace.root / ".results"
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        if old != workspace.results.resolve():
            with suppress(PermissionError):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
    # DuckDB names a database after its file, up to the first dot.
    return folder / f"results.{uuid4().hex[:12]}.duckdb"


def write_tables(
    connection: duckdb.DuckDBPyConnection, draft: Path, tables: Iterable[ResultTable], rows: Rows
) -> None:
    with _attached(connection, draft):
        connection.execute(f"create schema if not exists {_DRAFT}.detail")
        for table in tables:
            target = f"{_DRAFT}.{table.path}"
            hints = dict.fromkeys(table.varied, "using compression fsst")
            columns = ", ".join(
                f"{identifier(c.name)} {c.type} {hints.get(c.name, '')}" for c in table.columns
            )
            connection.execute(f"create or replace table {target} ({columns})")
            parts = rows(table)
            # One at a time where no order is asked for, so that only one is in memory.
            for together in [list(parts)] if table.order_by else ([part] for part in parts):
                _insert(connection, table, together)
            connection.execute(_comments(table, target))


def _insert(
    connection: duckdb.DuckDBPyConnection,
    table: ResultTable,
    parts: Sequence[duckdb.DuckDBPyRelation],
) -> None:
    if not parts:
        return
    target = f"{_DRAFT}.{table.path}"
    selects = [f"(from {target} limit 0)"]
    for number, part in enumerate(parts):
        connection.register(f"part_{number}", part)
        known = [identifier(c.name) for c in table.columns if c.name in part.columns]
        selects.append(f"select {', '.join(known)} from part_{number}")
    order = f"order by {table.order_by}" if table.order_by else ""
    united = " union all by name ".join(selects)
    connection.execute(f"insert into {target} by name from ({united}) {order}")
    for number in range(len(parts)):
        connection.unregister(f"part_{number}")


def write_views(draft: Path, tables: Iterable[ResultTable]) -> None:
    """On a connection of its own, so that the views name no database."""
    with connect(draft) as connection:
        connection.begin()
        for table in tables:
            if table.view:
                connection.execute(f"create view {table.path} as {table.view}")
                connection.execute(_comments(table, table.path))
        connection.commit()
        connection.execute("checkpoint")


def swap_in(workspace: Workspace, draft: Path) -> None:
    """Points `results.duckdb` at the draft.

    DuckDB keeps a writer's log beside the file and replays it into whatever file is there next.
    Behind a link each file has a name, and so a log, of its own.
    """
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    draft.chmod(0o444)
    link = draft.with_suffix(".link")
    try:
        link.symlink_to(draft.relative_to(workspace.root))
    except OSError:  # This file system has no links.
        link = draft
    Path(f"{workspace.results}.wal").unlink(missing_ok=True)
    workspace.report.unlink(missing_ok=True)  # No report is better than one of other results.
    link.replace(workspace.results)


@contextmanager
def _attached(connection: duckdb.DuckDBPyConnection, draft: Path) -> Iterator[None]:
    # The oldest stable format, because analysts' tools lag.
    connection.execute(f"attach {literal(draft)} as {_DRAFT} (storage_version 'v1.0.0')")
    connection.begin()
    yield
    connection.commit()
    connection.execute(f"checkpoint {_DRAFT}; detach {_DRAFT}")


def _comments(table: ResultTable, target: str) -> str:
    kind = "view" if table.view else "table"
    return "; ".join(
        [
            f"comment on {kind} {target} is {literal(table.description)}",
            *(
                f"comment on column {target}.{identifier(c.name)} is {literal(c.description)}"
                for c in table.columns
            ),
        ]
    )
