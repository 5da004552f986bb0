"""One `dbt build` of those selected models that are out of date."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg
from dbt.artifacts.schemas.run import RunExecutionResult
from dbt_common.events.base_types import EventMsg

from attribution_assets.errors import InputError
from attribution_assets.versions import digest
from dagster_project.warehouse.dbt_project import DbtProject
from dagster_project.warehouse.dbt_vars import as_of_var, input_vars, setting_vars
from dagster_project.warehouse.ledger import Entry
from dagster_project.warehouse.store import WorkspaceStore, progress, upstream_names

Node = Mapping[str, Any]


class DbtBuild:
    """Runs on construction. Models and tests go by dbt's unique ids."""

    def __init__(
        self,
        project: DbtProject,
        store: WorkspaceStore,
        specs: Mapping[str, dg.AssetSpec],
        tests: Sequence[str],
    ) -> None:
        self._project, self._store = project, store
        self._nodes: Mapping[str, Node] = project.manifest["nodes"]
        self._parents: Mapping[str, list[str]] = project.manifest["parent_map"]
        self._rules, self._variables = _variables(store, project)
        self._results: dict[str, Any] = {}

        graph = {key: [p for p in self._parents[key] if p in specs] for key in specs}
        order = list(TopologicalSorter(graph).static_order())
        names = {key: specs[key].key.path[-1] for key in order}
        planned: dict[str, Entry] = {}
        for key in order:
            planned[names[key]] = store.ledger.expected(
                specs[key].code_version or "", upstream_names(specs[key]), self._variables, planned
            )
        self.versions = {key: planned[names[key]].data_version for key in order}
        stale = [key for key in order if not store.ledger.holds(names[key], planned[names[key]])]
        # Stored models have passed their blocking tests, so those need no second run.
        due = [
            test
            for test in tests
            if not specs
            or self._nodes[test]["config"]["severity"].lower() != "error"
            or set(self._parents[test]) & set(stale)
        ]

        notes = {"sql": digest(project.version, self._variables)}
        standing = {key for key in stale if self._is_standing_view(key, notes)}
        to_run = [key for key in stale if key not in standing]
        for key in stale:
            store.ledger.forget(names[key])
        if to_run or due:
            self._run([*to_run, *due], selected=set(names.values()))

        self.built: list[str] = []
        for key in order:
            is_whole = self._status(key) == "success" or key not in to_run
            if is_whole and (key not in standing or set(graph[key]) <= set(self.built)):
                self.built.append(key)
        self.test_failures = {
            test: self._results[test].failures if test in due else 0
            for test in tests
            if test not in due or self._status(test) in ("pass", "warn", "fail")
        }
        untested = {
            p for t in due if self._status(t) not in ("pass", "warn") for p in self._parents[t]
        }
        for key in stale:
            if key in self.built and key not in untested:
                store.ledger.record(names[key], replace(planned[names[key]], notes=notes))

    def raise_any_fault(self) -> None:
        for key, result in self._results.items():
            if self._status(key) not in ("error", "fail"):
                continue
            node = self._nodes[key]
            if self._status(key) == "fail" and node["config"]["meta"].get("input_fault"):
                found = self._store.engine.query(
                    f"select min(message) from ({result.node.compiled_code}) as faults"
                )
                raise InputError(found[0][0].as_py())
            is_users = node["fqn"][1] == "workspace"
            kind = InputError if is_users else dg.Failure
            raise kind(
                f"{node['name']}{' in models/' if is_users else ''} failed: {result.message}"
            )

    def _is_standing_view(self, key: str, notes: Mapping[str, str]) -> bool:
        """A view of ours whose SQL is the same shows new rows without being made again."""
        node = self._nodes[key]
        stored = self._store.ledger.get(node["name"])
        is_ours = node["name"] not in self._project.own_models
        is_view = node["config"]["materialized"] == "view"
        return is_ours and is_view and stored is not None and stored.notes == notes

    def _status(self, key: str) -> str | None:
        return str(self._results[key].status) if key in self._results else None

    def _run(self, keys: Sequence[str], selected: set[str]) -> None:
        """A model is patched only under the code and settings that built it, and only if all
        upstream of it was up to date then: a patch takes the rest of it on trust."""
        ledger = self._store.ledger
        rules = Entry("", {}, digest(self._project.version, self._rules))
        patched = {
            key: self._nodes[key]["name"]
            for key in keys
            if self._nodes[key]["config"]["materialized"] == "incremental"
        }
        is_refresh = not all(ledger.holds(f"{name}-rules", rules) for name in patched.values())
        sound = {
            k for k, name in patched.items() if self._project.with_upstream([name]) <= selected
        }
        for key, name in patched.items():
            if is_refresh or key not in sound:
                ledger.forget(f"{name}-rules")
        outcome = self._project.invoke(
            [
                *("build", "--indirect-selection", "empty", "--exclude-resource-type", "unit_test"),
                *(["--full-refresh"] if is_refresh else []),
                *("--select", *(".".join(self._nodes[key]["fqn"]) for key in keys)),
            ],
            self._variables,
            self._store.engine.dbt_environment(),
            _show_progress,
        )
        if not isinstance(outcome.result, RunExecutionResult):
            raise outcome.exception or RuntimeError("dbt gave no result.")
        self._results = {result.node.unique_id: result for result in outcome.result}
        for key in sound:
            if self._status(key) == "success":
                ledger.record(f"{patched[key]}-rules", rules)


def _variables(store: WorkspaceStore, project: DbtProject) -> tuple[dict[str, Any], dict[str, Any]]:
    """The vars that shape stored journeys, and all of them."""
    kinds = ("raw_events", "raw_conversions", "raw_paths", "raw_identities", "raw_spend")
    files = [file for asset in kinds for file in store.loaded_files(asset)]
    rules = {**setting_vars(store.settings), **input_vars(store.settings, files)}
    # A visit of an export may span files, and a user's own model may do anything with them.
    rules["files_stand_alone"] = not (
        rules["exports"]
        or store.settings.engine.type != "duckdb"
        or project.with_upstream(["int_journeys"]) & set(project.own_models)
    )
    if store.options.as_of and "occurred_at" not in rules["event_columns"]:
        raise InputError("An as-of date needs events with times, and this input has none.")
    return rules, {**rules, **as_of_var(store.settings, store.options.as_of)}


def _show_progress(event: EventMsg) -> None:
    if event.info.name == "LogModelResult":
        data: Any = event.data
        progress.info("dbt: %s (%.1f s)", data.node_info.node_name, data.execution_time)
