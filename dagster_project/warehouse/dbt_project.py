"""Our dbt project with the workspace's own models laid over it, run in this process."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumuro_decoder
from dbt_common.events.base_types import EventMsg
from platformdirs import user_cache_path

from attribution_assets.errors import InputError
from attribution_assets.versions import digest, digest_files
from dagster_project.engine_settings import EngineSettings
from dagster_project.warehouse.dbt_vars import default_vars
from dagster_project.workspace import Workspace, bundled

_QUIET_AND_OFFLINE = (
    *("--no-send-anonymous-usage-stats", "--no-version-check", "--no-use-colors"),
    *("--log-level", "none", "--log-level-file", "none"),
)


def project_files(folder: Path) -> list[Path]:
    return [
        file
        for file in folder.rglob("[!.]*")
        if file.suffix in (".sql", ".yml", ".yaml", ".md") and file.is_file()
    ]


class DbtProject:
    def __init__(self, workspace: Workspace, engine: EngineSettings) -> None:
        engine.check_installed()
        self._workspace = workspace
        self._target = target = engine.type
        # The parsed project holds the database's name. DuckDB's is the same everywhere.
        database = {"PATHCREDIT_DATABASE": engine.database_for(workspace.root)}
        self._naming = database if target == "spark" else {}
        self._own_files = project_files(workspace.user_models)
        self.own_models = {file.stem for file in self._own_files if file.suffix == ".sql"}
        self.version = digest(
            digest_files(project_files(bundled("dbt"))),
            digest_files(self._own_files),
            *(target, self._naming, version("dbt-core"), version(f"dbt-{target}")),
        )

    @cached_property
    def manifest(self) -> dict[str, Any]:
        parsed: dict[str, Any] = json.loads((self._parsed / "manifest.json").read_bytes())
        return parsed

    def with_upstream(self, models: Iterable[str]) -> set[str]:
        """The names of these models, and of all that they are built from."""
        names = {k: n["name"] for k, n in self.manifest["nodes"].items() if k.startswith("model.")}
        wanted, found = set(models), set()
        waiting = [key for key, name in names.items() if name in wanted]
        while waiting:
            found.add(key := waiting.pop())
            waiting.extend((names.keys() & self.manifest["parent_map"][key]) - found)
        return {names[key] for key in found}

    def invoke(
        self,
        arguments: Sequence[str],
        variables: dict[str, Any],
        environment: dict[str, str],
        on_event: Callable[[EventMsg], None] = lambda _: None,
    ) -> dbtRunnerResult:
        packed = (self._parsed / "partial_parse.msgpack").read_bytes()
        manifest = Manifest.from_msgpack(packed, decoder=extended_mashumuro_decoder)
        manifest.build_flat_graph()
        target = self._workspace.private("dbt", "target")
        with _environment(self._naming | environment):
            return dbtRunner(manifest, [on_event]).invoke(
                [*arguments, "--no-write-json", *self._options(variables, target)]
            )

    @cached_property
    def _parsed(self) -> Path:
        """Parsing takes seconds and depends on the project alone, so workspaces share it."""
        shared = user_cache_path("pathcredit") / f"dbt-{self.version}"
        own = self._workspace.private("dbt") / f"parsed-{self.version}"
        if own.exists() or shared.exists():
            return own if own.exists() else shared
        with _folder_made_whole(own) as target, _environment(self._naming):
            result = dbtRunner().invoke(["parse", *self._options(default_vars(), target)])
            if not result.success:
                if self._own_files:
                    raise InputError(f"A dbt model in models/ is faulty: {result.exception}")
                raise RuntimeError("The dbt project does not parse.") from result.exception
        if not self._own_files:
            with suppress(OSError), _folder_made_whole(shared) as copy:
                shutil.copytree(own, copy, dirs_exist_ok=True)
        return own

    @cached_property
    def _folder(self) -> Path:
        if not self._own_files:
            return bundled("dbt")
        folder = self._workspace.private("dbt") / f"project-{self.version}"
        if not folder.exists():
            with _folder_made_whole(folder) as copy:
                shutil.copytree(bundled("dbt"), copy, dirs_exist_ok=True)
                for ours in list((copy / "models").rglob("*.sql")):
                    if ours.stem in self.own_models:
                        ours.unlink()
                shutil.copytree(self._workspace.user_models, copy / "models" / "workspace")
        return folder

    def _options(self, variables: dict[str, Any], target_path: Path) -> list[str]:
        return [
            *("--project-dir", str(self._folder), "--profiles-dir", str(self._folder)),
            *("--target", self._target, "--target-path", str(target_path)),
            *("--log-path", str(self._workspace.private("dbt"))),
            *("--vars", yaml.safe_dump(variables), *_QUIET_AND_OFFLINE),
        ]


@contextmanager
def _folder_made_whole(folder: Path) -> Iterator[Path]:
    """Yields a scratch folder that then takes the name. Another process may get there first."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        yield draft
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """The user's own dbt set-up must not steer ours."""
    before = dict(os.environ)
    for name in [name for name in before if name.startswith("DBT_")]:
        del os.environ[name]
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
