"""The query that shows the loaded files of one raw table as one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from attribution_assets.versions import digest
from dagster_project.loading.raw import RAW_TABLES, LoadedFile
from dagster_project.warehouse.connect import identifier, literal

FILE_COLUMNS = {
    "file_id": "bigint",
    "file_order": "integer",
    "file_version": "bigint",
    "conversion_is_touch": "boolean",
    "has_source": "boolean",
    "order_lines": "varchar",
}


def file_facts(file: LoadedFile, order: int) -> dict[str, object]:
    """The values of `FILE_COLUMNS`. The id stays the same when other files come and go."""
    origins = {"source", "medium"} & set(file.columns)
    return {
        "file_id": int(digest(file.table, file.name)[:15], 16),
        "file_order": order,
        "file_version": int(digest(replace(file, parquet=Path()))[:15], 16),
        "conversion_is_touch": file.conversion_is_touch,
        "has_source": "channel" not in file.columns and bool(origins),
        "order_lines": file.order_lines,
    }


def raw_view_query(
    table: str, files: Sequence[LoadedFile], scan: Callable[[Sequence[Path]], str]
) -> str:
    """Files that are alike share one scan, so that a thousand daily files make one short query."""
    types = {**RAW_TABLES[table], **FILE_COLUMNS}

    def select(expressions: dict[str, str], source: str) -> str:
        columns = ", ".join(
            f"cast({expressions.get(name, 'null')} as {type_}) as {identifier(name)}"
            for name, type_ in types.items()
        )
        return f"select {columns} {source}"

    alike = defaultdict(list)
    for order, file in enumerate(files):
        if file.table == table:
            alike[file.columns, file.conversion_is_touch, file.order_lines].append((order, file))

    selects = []
    for (columns, *_), group in alike.items():
        facts = [file_facts(file, order) for order, file in group]
        expressions = {
            **{name: identifier(name) for name in columns},
            **{name: _by_file([fact[name] for fact in facts]) for name in FILE_COLUMNS},
        }
        selects.append(select(expressions, f"from {scan([file.parquet for _, file in group])}"))
    return " union all ".join(selects) or select({}, "where false")


def _by_file(values: list[object]) -> str:
    if len(set(values)) == 1:
        return literal(values[0])
    return f"{values}[cast(file_index as bigint) + 1]"
