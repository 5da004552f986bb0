"""The asset that publishes `results.duckdb`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import dagster as dg

from attribution_assets.assets.metadata import describe
from attribution_assets.assets.step import STORE
from attribution_assets.versions import digest, source_version
from dagster_project.assets.inputs import RAW_ASSETS
from dagster_project.settings import Settings
from dagster_project.warehouse.history import Run
from dagster_project.warehouse.publish import publish, published_state, utc_now
from dagster_project.warehouse.store import WorkspaceStore, progress

RESULTS = "results"
PUBLISHED_MARTS = ("journeys", "path_totals", "period")


def results_asset(
    settings: Settings,
    computed: Sequence[str],
    code_versions: Mapping[str, str],
    dbt_version: str,
) -> dg.AssetsDefinition:
    """`computed` names the assets whose tables it publishes; `code_versions` covers every asset."""
    upstream = [*computed, *PUBLISHED_MARTS]
    source = digest(
        source_version("**/*.py", "**/*.yml"),
        source_version("**/*.py", root=Path(__file__).parents[1]),
        dbt_version,
    )
    shown = settings.model_dump_json(
        exclude_defaults=True, exclude={"engine", "schedule", "alerts"}
    )
    code_version = digest(source, shown)

    @dg.asset(
        name=RESULTS,
        group_name="publishing",
        description="results.duckdb, replaced as a whole, and the run's file in history/.",
        deps=upstream,
        code_version=code_version,
        kinds={"duckdb"},
        required_resource_keys={STORE},
    )
    def results(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        store: WorkspaceStore = getattr(context.resources, STORE)
        if outdated := store.ledger.outdated(upstream, code_versions):
            raise dg.Failure(
                f"Nothing was published, because these are out of date: {', '.join(outdated)}. "
                "Materialise all assets."
            )
        expected = store.ledger.expected(code_version, upstream, store.options.is_backfill)
        last = store.ledger.get(RESULTS)
        if (
            last
            and store.ledger.holds(RESULTS, expected)
            and last.notes["state"] == published_state(store)
        ):
            progress.info("Nothing has changed, so the results stay as they are.")
        else:
            store.release_shared()
            started = utc_now()
            loaded = [file.version for asset in RAW_ASSETS for file in store.loaded_files(asset)]
            run = Run(
                run_id=context.run.run_id,
                as_of=store.marts(["period"])["period"]["as_of"][0].as_py(),
                finished_at=started,
                code_version=f"{version('pathcredit')}+{source}",
                settings_hash=digest(shown),
                input_hash=digest(loaded),
                is_backfill=False,
                settings=shown,
            )
            publish(store, computed, run)
            store.ledger.record(RESULTS, replace(expected, notes={"state": published_state(store)}))
            progress.info("%s (%.1f s)", RESULTS, (utc_now() - started).total_seconds())
        runs = store.history.runs().sort_by([("finished_at", "descending")])
        return dg.MaterializeResult(
            data_version=dg.DataVersion(expected.data_version),
            metadata={
                **describe({"runs": runs}),
                "path": dg.MetadataValue.path(store.workspace.results),
                "megabytes": store.workspace.results.stat().st_size / 1e6,
            },
        )

    return results
