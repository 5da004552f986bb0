"""One asset per model, and the comparison that every later asset starts from."""

import inspect
import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module

import dagster as dg
import pyarrow as pa

from attribution_assets.assets.step import Check, Computed, Part, Store, side_by_side, step
from attribution_assets.dataset import PATH_MART_COLUMNS
from attribution_assets.errors import InputError
from attribution_assets.evaluation.comparison import compare_models
from attribution_assets.evidence import ViewWeighting
from attribution_assets.fitting import (
    CORE_MARTS,
    Dataset,
    IntervalSettings,
    dataset_tables,
    one_blas_thread,
    run_model,
    unmet_need,
)
from attribution_assets.models.contract import Model
from attribution_assets.paths import Tables
from attribution_assets.versions import source_version

COMPARISON = "model_scores"
_NOT_RUN = "not_run"
_SOURCE = (
    "*.py",
    "models/**/*.py",
    "evaluation/*.py",
    "experiments/overlap.py",
    "assets/attribution.py",
)
_PLOTTED_CHANNELS = 12

logger = logging.getLogger("pathcredit")


@dataclass(frozen=True)
class Fitting:
    """The settings that every model's asset shares."""

    views: ViewWeighting
    segments: tuple[str, ...]
    intervals: IntervalSettings
    are_named: bool
    """Whether the user asked for the models by name, so that none may be skipped."""

    def dataset(self, store: Store) -> Dataset:
        return store.shared(Dataset, lambda: self._read(store))

    def _read(self, store: Store) -> Dataset:
        with ThreadPoolExecutor(1) as thread:
            # SciPy's parts import each other, which can fail once two models start on them.
            thread.submit(import_module, "scipy.optimize")
            paths = store.columns("paths", PATH_MART_COLUMNS)
            marts = store.marts(name for name in CORE_MARTS if name != "paths")
        return Dataset.from_marts({**marts, "paths": paths}, self.views, self.segments)


def attribution_assets(models: Sequence[Model], fitting: Fitting) -> list[dg.AssetsDefinition]:
    journeys = Part(
        "credited_journeys",
        description="The converting journeys and their touches, which every model shares out.",
        compute=lambda store: dataset_tables(fitting.dataset(store)),
        after=CORE_MARTS,
        version=(source_version(*_SOURCE), fitting),
    )
    parts = [journeys, *(_model_part(model, fitting) for model in models)]
    return [
        side_by_side("attribution", parts, within=one_blas_thread),
        step(
            COMPARISON,
            group="attribution",
            description="The models side by side: their scores, and the one to trust.",
            compute=lambda store: _compare(store, models),
            after=["period", *(model.name for model in models)],
            version=source_version(*_SOURCE),
            checks=[
                Check(
                    "credit_adds_up",
                    "Every model's conversions and value add up to the input's totals.",
                    _unreconciled,
                    blocking=True,
                ),
                Check("no_model_failed", "Every model ran or was skipped.", _failures),
            ],
        ),
    ]


def model_outputs(store: Store) -> dict[str, Tables]:
    """The tables of each model that ran."""
    scores = store.tables(COMPARISON)["model_scores"].to_pylist()
    return {row["model"]: store.tables(row["model"]) for row in scores if row["status"] == "ok"}


def recommended_model(store: Store) -> str:
    scores = store.tables(COMPARISON)["model_scores"].to_pylist()
    return str(next(row["model"] for row in scores if row["is_recommended"]))


def all_rows(store: Store, table: str) -> pa.Table:
    """One result table, with the rows of every model."""
    parts = [tables[table] for tables in model_outputs(store).values() if table in tables]
    return pa.concat_tables(parts, promote_options="permissive")


def _model_part(model: Model, fitting: Fitting) -> Part:
    def not_run(status: str, reason: str) -> Tables:
        return {_NOT_RUN: pa.table({"status": [status], "reason": [reason]})}

    def compute(store: Store) -> Computed:
        dataset, marts = fitting.dataset(store), store.marts(model.marts)
        if not fitting.are_named and (reason := unmet_need(model, dataset)):
            return Computed(not_run("skipped", reason))
        try:
            tables = run_model(model, dataset, marts, fitting.intervals)
        except InputError:
            raise
        except Exception as error:  # One model's failure must not hold back the others.
            logger.exception("The model %s failed.", model.name)
            return Computed(
                not_run("failed", f"{type(error).__name__}: {error}"), is_reusable=False
            )
        largest = tables["channel_attribution"].sort_by([("conversions", "descending")])
        rows = largest.slice(0, _PLOTTED_CHANNELS).to_pylist()
        return Computed(tables, {f"share of {row['channel']}": row["share"] or 0.0 for row in rows})

    return Part(
        model.name,
        description=inspect.cleandoc(model.__doc__ or model.name),
        compute=compute,
        after=[*CORE_MARTS, *model.marts],
        version=(source_version(*_SOURCE), model, fitting),
    )


def _compare(store: Store, models: Sequence[Model]) -> Computed:
    outputs = {model.name: store.tables(model.name) for model in models}
    not_run = {
        name: (tables[_NOT_RUN]["status"][0].as_py(), tables[_NOT_RUN]["reason"][0].as_py())
        for name, tables in outputs.items()
        if _NOT_RUN in tables
    }
    ran = {name: tables for name, tables in outputs.items() if name not in not_run}
    if not ran:
        raise dg.Failure(f"No model ran: {not_run}")
    (totals,) = store.marts(["period"])["period"].to_pylist()
    numbers = {"conversions": totals["conversions"], "value": totals["value"]}
    return Computed(compare_models(ran, not_run), numbers)


def _unreconciled(store: Store) -> list[str]:
    (totals,) = store.marts(["period"])["period"].to_pylist()
    problems = []
    for name, tables in model_outputs(store).items():
        for measure in ("conversions", "value"):
            credit = tables["channel_attribution"][measure].to_numpy()
            # Written so that NaN fails. Refunds can cancel sales, so the scale ignores signs.
            if not abs(credit.sum() - totals[measure]) <= 1e-8 * (1 + abs(credit).sum()) < math.inf:
                problems.append(
                    f"{name} credits {credit.sum()} {measure}, and the input has {totals[measure]}."
                )
    return problems


def _failures(store: Store) -> list[str]:
    scores = store.tables(COMPARISON)["model_scores"].to_pylist()
    return [
        f"{row['model']} failed: {row['reason']}" for row in scores if row["status"] == "failed"
    ]
