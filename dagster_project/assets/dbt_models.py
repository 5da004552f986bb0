"""Each dbt model as an asset, with its tests as checks."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from attribution_assets.assets.metadata import PREVIEW_ROWS, describe_table
from attribution_assets.assets.step import STORE
from attribution_assets.versions import digest
from dagster_project.settings import Settings
from dagster_project.warehouse.dbt_build import DbtBuild, Node
from dagster_project.warehouse.dbt_project import DbtProject
from dagster_project.warehouse.dbt_vars import setting_vars
from dagster_project.warehouse.store import WorkspaceStore


class _Translator(DagsterDbtTranslator):
    def __init__(self, shared_version: str) -> None:
        # The raw tables of the exports all come from the one input of events.
        super().__init__(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True))
        self._shared_version = shared_version

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        folders = dbt_resource_props["fqn"][1:-1]
        return str(folders[0]) if folders else "workspace"

    def get_code_version(self, dbt_resource_props: Mapping[str, Any]) -> str:
        """dbt's own version is of the model's SQL alone, without macros and settings."""
        return digest(self._shared_version, dbt_resource_props.get("checksum"))


def dbt_model_assets(
    project: DbtProject, settings: Settings, wanted: Iterable[str]
) -> dg.AssetsDefinition:
    """`wanted` names what later assets read. Features that none of them reads are left out."""
    manifest = project.manifest
    macros = sorted(
        macro["macro_sql"]
        for macro in manifest["macros"].values()
        if macro["package_name"] == "pathcredit"
    )

    @dbt_assets(
        manifest=manifest,
        name="dbt",
        exclude=" ".join(_unused_features(project, {*wanted, *project.own_models})),
        dagster_dbt_translator=_Translator(digest(macros, setting_vars(settings))),
        required_resource_keys={STORE},
    )
    def models(context: dg.AssetExecutionContext) -> Iterator[Any]:
        store: WorkspaceStore = getattr(context.resources, STORE)
        definition = context.assets_def
        specs = {
            spec.metadata["dagster_dbt/unique_id"]: spec
            for spec in definition.specs
            if spec.key in context.selected_asset_keys
        }
        checks = {
            spec.metadata["dagster_dbt/unique_id"]: spec
            for spec in definition.check_specs
            if spec.key in context.selected_asset_check_keys
        }
        build = DbtBuild(project, store, specs, list(checks))
        for unique_id in build.built:
            spec = specs[unique_id]
            yield dg.MaterializeResult(
                asset_key=spec.key,
                data_version=dg.DataVersion(build.versions[unique_id]),
                metadata=_describe(manifest["nodes"][unique_id], store),
            )
        for unique_id, failures in build.test_failures.items():
            is_error = checks[unique_id].blocking
            yield dg.AssetCheckResult(
                asset_key=checks[unique_id].asset_key,
                check_name=checks[unique_id].name,
                passed=not failures,
                severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
                metadata={"failing rows": failures},
            )
        build.raise_any_fault()

    return models


def _unused_features(project: DbtProject, wanted: set[str]) -> list[str]:
    nodes = [node for key, node in project.manifest["nodes"].items() if key.startswith("model.")]
    used = project.with_upstream(
        [*wanted, *(n["name"] for n in nodes if n["fqn"][1] != "features")]
    )
    return [node["name"] for node in nodes if node["name"] not in used]


def _describe(node: Node, store: WorkspaceStore) -> dict[str, Any]:
    """Counting or showing the rows of a view does its work again, which few can afford."""
    relation, config = node["relation_name"], node["config"]
    is_slow = config["materialized"] == "view" and not config["meta"].get("is_quick")
    descriptions = {name: column["description"] for name, column in node["columns"].items()}
    sample = store.engine.query(f"select * from {relation} limit {0 if is_slow else PREVIEW_ROWS}")
    if is_slow:
        return describe_table(sample, None, descriptions)
    count = store.engine.query(f"select count(*) from {relation}")[0][0].as_py()
    return describe_table(sample, count, descriptions)
