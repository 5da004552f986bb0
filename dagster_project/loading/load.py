"""Loads one kind of input into typed Parquet files."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from attribution_assets.errors import InputError
from dagster_project.loading import quality
from dagster_project.loading.cache import Cache, version_of
from dagster_project.loading.cluster import ClusterInputs, is_in_cluster
from dagster_project.loading.context import LoadContext
from dagster_project.loading.files import display_name, find_files, is_shard
from dagster_project.loading.matching import match_devices
from dagster_project.loading.raw import SEGMENT_COLUMNS, LoadedFile, LoadedInput, event_columns
from dagster_project.loading.reading import Reading
from dagster_project.loading.record import Record
from dagster_project.loading.spec import FileInput, Inputs

__all__ = ["LoadContext", "load_input"]
_FILES_AT_ONCE = 3


@dataclass(frozen=True)
class _Given:
    name: str
    path: Path | None
    """None for what lies in a cluster."""
    entry: FileInput
    digest: str


def load_input(kind: str, inputs: Inputs, context: LoadContext) -> LoadedInput:
    """`kind` is a field of `Inputs`. Only files that are new or changed are read."""
    loader = _Loader(kind, inputs, context)
    given, findings = loader.find()
    loaded = loader.load_all(given)
    records = [record for _, record in loaded]
    named = [(file.name, record) for file, record in zip(given, records, strict=True)]
    quality.check_rejected(kind, named, inputs.max_rejected_share)
    if kind in ("events", "conversions") and records:
        loaded = _after_same_day_touches(loader, given, loaded)
        _check_segments(loader, records)
    names = [file.name for file in given]
    if kind == "identities" and context.min_match_precision:
        loaded.append(loader.match([version for version, _ in loaded]))
        names.append("(matched by signals)")
    loader.cache.remove_unused()

    files, rejected = [], [quality.REJECTED_ROWS.empty_table()]
    said = [f"{name}: {detail}" for name, _, detail, _, _ in findings]
    said += quality.messages([(n, record) for n, (_, record) in zip(names, loaded, strict=True)])
    for name, (version, record) in zip(names, loaded, strict=True):
        files.append(_loaded_file(name, loader.cache.parquet(version), version, record))
        findings += [(name, *finding) for finding in record.findings]
        if record.lost:
            rows = pq.ParquetFile(loader.cache.rejects(version)).read()
            where = [pa.repeat(text, len(rows)) for text in (kind, name)]
            rejected.append(pa.table([*where, *rows.columns], schema=quality.REJECTED_ROWS))
    if _is_without_values(loader, records):
        findings.append(
            (None, "assumed", "No values are given: each conversion is worth 1", None, None)
        )
    return LoadedInput(
        tuple(files), quality.data_quality(kind, findings), pa.concat_tables(rejected), tuple(said)
    )


class _Loader:
    def __init__(self, kind: str, inputs: Inputs, context: LoadContext) -> None:
        self.kind, self.inputs, self.context = kind, inputs, context
        self.cache = Cache(context.cache / kind, context.refresh)

    def find(self) -> tuple[list[_Given], list[quality.Finding]]:
        """The files in order of name, and a finding for each that is left out."""
        found = []
        for entry in getattr(self.inputs, self.kind):
            if is_in_cluster(entry.path):
                state = self._cluster(entry.path).state(entry.path)
                found.append(_Given(entry.path, None, entry, f"{entry.path} {state}"))
                continue
            for path in find_files(entry.path, self.context.root):
                name = display_name(path, self.context.root)
                with _readable(name, path):
                    found.append(_Given(name, path, entry, self.cache.hash_of(path)))
        self.cache.save_hashes()
        first: dict[tuple[object, ...], _Given] = {}
        left_out: list[quality.Finding] = []
        for file in sorted(found, key=lambda file: file.name):
            if file.path and is_shard(file.path) and not file.path.stat().st_size:
                left_out.append((file.name, "note", "An empty part of an export", None, None))
                continue
            # One file may give another sheet, or another channel's column of spend.
            part = (
                file.entry.sheet,
                getattr(file.entry, "channel", None),
                file.entry.columns.get("spend"),
            )
            if (twin := first.setdefault((file.digest, *part), file)) is not file:
                detail = f"The same bytes as {twin.name}, so counted once"
                left_out.append((file.name, "set_aside", detail, None, None))
        return list(first.values()), left_out

    def load_all(
        self, given: list[_Given], converts_at_day_end: bool = False
    ) -> list[tuple[str, Record]]:
        load = partial(self.load, converts_at_day_end=converts_at_day_end)
        if len(given) < 2 or self.context.cluster:
            return list(map(load, given))
        with ThreadPoolExecutor(_FILES_AT_ONCE, "loading") as pool:
            return list(pool.map(load, given))

    def load(self, file: _Given, converts_at_day_end: bool = False) -> tuple[str, Record]:
        kind, entry, context = self.kind, file.entry, self.context
        settings = entry.model_dump(exclude={"path"}), context.timezone, context.segments_of(kind)
        keeps_signals = kind == "identities" and bool(context.min_match_precision)
        version = version_of(kind, file.digest, settings, converts_at_day_end, keeps_signals)

        share = self.inputs.max_rejected_share
        reading = Reading(kind, file.name, entry, context, converts_at_day_end, share)

        def make(scratch: Path, parquet: Path, rejects: Path) -> Record:
            if file.path:
                return reading.convert(file.path, scratch, parquet, rejects)
            parquet.touch()  # The rows stay in the cluster.
            return self._cluster(file.name).load(reading, version, scratch, rejects)

        return version, self.cache.record(version, make)

    def match(self, versions: list[str]) -> tuple[str, Record]:
        version = version_of("matching", versions, self.context.min_match_precision)
        files = list(map(self.cache.parquet, versions))
        return version, self.cache.record(
            version, lambda _, parquet, __: match_devices(files, self.context, parquet)
        )

    def _cluster(self, path: str) -> ClusterInputs:
        if not self.context.cluster:
            raise InputError(
                f"{path}: only Spark reads from a URL or a table. Save the files on this machine, "
                "or set engine.type to spark."
            )
        is_matched = self.kind == "identities" and self.context.min_match_precision
        if is_matched or self.kind not in ("events", "conversions", "identities"):
            raise InputError(f"{path}: give inputs.{self.kind} as files on this machine.")
        return self.context.cluster

    def others(self) -> list[Record]:
        """Events and conversions are judged together: these are the records of the other one."""
        kind = "conversions" if self.kind == "events" else "events"
        other = _Loader(kind, self.inputs, replace(self.context, refresh=False))
        return [record for _, record in other.load_all(other.find()[0])]


def _after_same_day_touches(
    loader: _Loader, given: list[_Given], loaded: list[tuple[str, Record]]
) -> list[tuple[str, Record]]:
    """At midnight, an order with only a date would come before the clicks that led to it."""
    is_dated = [
        not record.has_clock
        and "occurred_at" in record.columns
        and record.totals.get("conversions")
        for _, record in loaded
    ]
    if not any(is_dated):
        return loaded
    events = [record for _, record in loaded] if loader.kind == "events" else loader.others()
    if not any(record.has_clock for record in events):
        return loaded
    again = iter(loader.load_all(list(compress(given, is_dated)), converts_at_day_end=True))
    return [next(again) if dated else old for old, dated in zip(loaded, is_dated, strict=True)]


def _check_segments(loader: _Loader, records: list[Record]) -> None:
    for name, column in zip(loader.context.segments, SEGMENT_COLUMNS, strict=False):
        is_derived = name.lower() == "customer_type"  # dbt can tell it from past purchases.
        if not (is_derived or _has(column, records) or _has(column, loader.others())):
            raise InputError(
                f"segments: no file of events or conversions has the column {name!r}. Check its "
                f"spelling, or map it, as `columns: {{{name}: NAME}}` on the input that has it."
            )


def _is_without_values(loader: _Loader, records: list[Record]) -> bool:
    """Said once: by the conversions where there are any, else by the events or paths."""
    speaks = "conversions" if loader.inputs.conversions else "events"
    if not records or loader.kind not in (speaks, "paths") or _has("value", records):
        return False
    return loader.kind != "conversions" or not _has("value", loader.others())


def _has(column: str, records: list[Record]) -> bool:
    return any(column in event_columns(record) for record in records)


def _loaded_file(name: str, parquet: Path, version: str, record: Record) -> LoadedFile:
    return LoadedFile(
        name,
        record.table,
        parquet,
        tuple(record.columns),
        version,
        record.rows,
        record.conversion_is_touch,
        record.order_lines,
    )


@contextmanager
def _readable(name: str, path: Path) -> Iterator[None]:
    if not path.is_file():
        raise InputError(f"{name}: this is a pipe, a device or a broken link. Give a saved file.")
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{name}: no permission to read this file. Close any program that has it open, or "
            "change its permissions."
        ) from None
