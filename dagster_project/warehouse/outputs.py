"""The tables that Python assets have computed, as Arrow files that map into memory."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from attribution_assets.paths import Tables


def write_tables(folder: Path, tables: Tables) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, table in tables.items():
        with pa.ipc.new_stream(str(folder / f"{name}.arrows"), table.schema) as writer:
            writer.write_table(table)


class StoredTables(Mapping[str, pa.Table]):
    """Each table is mapped when it is asked for, so it takes memory only while it is in use."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._files = {name: folder / f"{name}.arrows" for name in names}

    def __getitem__(self, name: str) -> pa.Table:
        return pa.ipc.open_stream(pa.memory_map(str(self._files[name]))).read_all()

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)
