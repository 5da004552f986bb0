"""The published tables, each described once in the YAML files beside this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str


@dataclass(frozen=True)
class ResultTable:
    name: str
    description: str
    columns: tuple[Column, ...]
    order_by: str | None = None
    view: str | None = None
    """The query, where the table is a view of others."""
    query: str | None = None
    """The query over the dbt marts, where the rows come from there rather than from an asset."""
    private: bool = False
    """Whether it only serves a view, and so stands in the schema `detail`."""
    person_level: bool = False
    varied: Sequence[str] = ()
    """Columns of text that rarely repeats, where looking for repeats would slow writing."""

    @property
    def path(self) -> str:
        return f"{'detail' if self.private else 'main'}.{self.name}"


@cache
def result_tables() -> dict[str, ResultTable]:
    files = {
        file.stem: yaml.load(file.read_bytes(), yaml.CSafeLoader)
        for file in sorted(Path(__file__).parent.glob("*.yml"))
    }
    shared = files.pop("columns")
    tables = {}
    for declared in files.values():
        for name, table in declared.items():
            columns = tuple(
                Column(column, *(own or shared[column])) for column, own in table["columns"].items()
            )
            tables[name] = ResultTable(name, **{**table, "columns": columns})
    return tables
