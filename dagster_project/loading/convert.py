"""Converts one file into one Parquet file, a batch at a time."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dagster_project.loading.cells.arrays import REPETITIVE
from dagster_project.loading.cells.personal import shown
from dagster_project.loading.fields import Fields
from dagster_project.loading.quality import too_much_rejected
from dagster_project.loading.raw import EXPORT_TABLES, RAW_TABLES
from dagster_project.loading.record import Record
from dagster_project.loading.rows import Rows
from dagster_project.loading.spec import ConversionsInput, EventsInput

T = TypeVar("T")

_TYPES = {
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "double": pa.float64(),
    "timestamp": pa.timestamp("us"),
    "varchar": REPETITIVE,
    "varchar[]": pa.list_(pa.string()),
}
# With no cell filled, these count as absent: a file with no values is not one worth nothing.
_ABSENT_IF_EMPTY = {
    *("value", "tr_total", "revenue", "cost", "currency", "non_conversions"),
    *("user_id", "anonymous_id", "email_hash", "phone_hash"),
}
_PARAMETERS = ("event_params.list.element.key", "event_params.list.element.value.string_value")
_PACKED = {
    **dict.fromkeys((pa.int64(), pa.timestamp("us")), "DELTA_BINARY_PACKED"),
    pa.string(): "DELTA_LENGTH_BYTE_ARRAY",
}
_HOPELESS_SHARE = 0.5


def convert(file: Fields, parquet: Path, rejects: Path, max_share: float) -> Record:
    """Reading, typing and writing each have a thread, and hold one batch each."""
    filled: set[str] = set()
    written = 0
    with closing(_ahead(_shaped(file, max(max_share, _HOPELESS_SHARE)))) as tables:
        first = next(tables)
        with _writer(parquet, first.schema, file.plan.table) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                written += len(table)
                filled |= {
                    name for name in table.column_names if table[name].null_count < len(table)
                }
    findings, plan, entry = file.findings, file.plan, file.entry
    numbers, reasons = findings.rejected_rows()
    if len(numbers):
        pq.write_table(pa.table({"line": file.source.lines(numbers), "reason": reasons}), rejects)
    _note_no_conversions(file)
    if written and "channel" in plan.columns and not filled & {"channel", "source"}:
        findings.add("note", f"The column {shown(file.name_of('channel'))} is empty")
    optional = _ABSENT_IF_EMPTY | ({"channel"} if "source" in first.column_names else set())
    order_lines = entry.order_lines if isinstance(entry, ConversionsInput) else "ask"
    taken = {} if plan.table in EXPORT_TABLES else plan.columns
    return Record(
        table=plan.table,
        columns=[c for c in first.column_names if c in filled or c not in optional],
        rows=written,
        conversion_is_touch=plan.conversion_is_touch,
        order_lines=(plan.order_lines or "ask") if order_lines == "ask" else order_lines,
        has_clock="clock" in findings.remember("times"),
        taken={field: " or ".join(map(shown, names)) for field, names in taken.items()},
        findings=[(kind, detail, *counts) for (kind, detail), counts in findings.counts.items()],
        totals=dict(findings.totals),
        lost=dict(findings.lost),
        examples=_examples(file),
    )


def _shaped(file: Fields, hopeless_share: float) -> Iterator[pa.Table]:
    types, source, findings = RAW_TABLES[file.plan.table], file.source, file.findings
    count = 0
    with closing(_ahead(file.batches())) as batches:
        for cells in batches:
            rows = Rows(file, cells, source.first_number + count)
            shaped = file.plan.shape(rows)
            rows.close()
            count += len(rows)
            if findings.lost.get("rows", 0) > hopeless_share * source.most_rows:
                examples = [f"{source.name}, {example}" for example in _examples(file)]
                raise too_much_rejected(source.name, "rows", findings.lost["rows"], count, examples)
            shaped["row_number"] = pa.array(np.arange(len(rows)) + rows.first_number)
            table = pa.table({c: _cast(c, shaped[c], types[c]) for c in types if c in shaped})
            yield table if rows.kept.all() else table.filter(rows.kept)
    findings.add("read", "Rows read", count)
    for detail in source.check_read(count):
        findings.add("assumed", detail)


def _cast(name: str, cells: pa.Array, raw_type: str) -> pa.Array:
    if raw_type.startswith("struct"):
        return cells
    is_varied = raw_type == "varchar" and name.endswith(("id", "_hash"))
    return cells.cast(pa.string() if is_varied else _TYPES[raw_type])


def _writer(parquet: Path, schema: pa.Schema, table: str) -> pq.ParquetWriter:
    """Packed like this, a plain table is smaller than compressed, and twice as fast to read."""
    repetitive = [field.name for field in schema if field.type in (REPETITIVE, pa.float64())]
    return pq.ParquetWriter(
        parquet,
        schema,
        compression="snappy" if table in EXPORT_TABLES else "none",
        use_dictionary=[*repetitive, "steps.list.element", *_PARAMETERS],
        column_encoding={f.name: _PACKED[f.type] for f in schema if f.type in _PACKED},
        write_statistics=["occurred_at", "conversions"],
        store_schema=False,
    )


def _ahead(items: Iterator[T]) -> Generator[T]:
    """Makes the next item in another thread while this one is used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _examples(file: Fields) -> list[str]:
    first = sorted(file.findings.examples)[:3]
    lines = file.source.lines(np.array([number for number, _ in first], np.int64))
    return [f"line {line}: {text}" for line, (_, text) in zip(lines, first, strict=True)]


def _note_no_conversions(file: Fields) -> None:
    types = file.findings.remember("event types")
    if types and isinstance(file.entry, EventsInput) and not file.findings.totals["conversions"]:
        file.findings.add(
            "note",
            f"No event type is {' or '.join(file.entry.conversion_events)}. The file has "
            f"{', '.join(map(shown, sorted(types)[:20]))}; `conversion_events` says which convert",
        )
