"""Run one model on a dataset, and give its rows of the result tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from attribution_assets.credit import Split, channel_credit, split_of
from attribution_assets.dataset import CORE_MARTS, Dataset
from attribution_assets.errors import InputError
from attribution_assets.evaluation.comparison import MODEL_SCORE, SCORE_SCHEMA
from attribution_assets.evaluation.intervals import IntervalSettings, Spread, measure_spread
from attribution_assets.evaluation.scores import prediction_scores
from attribution_assets.evidence import Evidence
from attribution_assets.grains import channel_rows, dataset_tables, grain_tables
from attribution_assets.models.contract import ChannelWeights, Model, Need, TouchWeights, Weights
from attribution_assets.paths import Floats, Tables
from attribution_assets.segments import segment_tables

__all__ = [
    "CORE_MARTS",
    "Dataset",
    "Fit",
    "IntervalSettings",
    "dataset_tables",
    "fit_model",
    "one_blas_thread",
    "run_model",
    "unmet_need",
]

_NO_INTERVALS = IntervalSettings(enabled=False)


class Fit(NamedTuple):
    evidence: Evidence
    weights: Weights
    split: Split | None
    credit: Floats
    """Two rows, conversions and value: by channel code, then (baseline), then (unattributed)."""
    spread: Spread


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The matrices are small: more threads only wait, above all on a busy machine."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def unmet_need(model: Model, dataset: Dataset) -> str | None:
    """Why the model cannot run on this data or in this installation, if so."""
    evidence = dataset.evidence
    if Need.NON_CONVERTERS in model.needs and not evidence.paths.non_conversions.any():
        return "It needs journeys that did not convert, and the input has none."
    if Need.TIMES in model.needs and not dataset.has_times:
        return "It needs the times of events, and the input has none."
    return model.missing_requirement()


@one_blas_thread()
def fit_model(
    model: Model,
    dataset: Dataset,
    marts: Mapping[str, pa.Table] | None = None,
    intervals: IntervalSettings = _NO_INTERVALS,
) -> Fit:
    """Credit by channel alone: the quick way to call a model many times."""
    if reason := unmet_need(model, dataset):
        raise InputError(f"The model {model.name} cannot run. {reason}")
    evidence = dataset.evidence
    if model.marts:
        evidence = replace(evidence, marts={name: (marts or {})[name] for name in model.marts})
    journeys = evidence.converted.sequences
    weights = model.fit(evidence) if len(journeys) else TouchWeights(np.zeros(0))
    split = None if isinstance(weights, ChannelWeights) else split_of(weights, journeys)
    credit = channel_credit(split or weights, evidence.converted)
    credit = np.column_stack([credit, dataset.untouched.totals])
    spread = measure_spread(model, dataset, evidence, weights, split, credit, intervals)
    return Fit(evidence, weights, split, credit, spread)


@one_blas_thread()
def run_model(
    model: Model, dataset: Dataset, marts: Mapping[str, pa.Table], intervals: IntervalSettings
) -> Tables:
    evidence, weights, split, credit, spread = fit_model(model, dataset, marts, intervals)
    channels = channel_rows(model.name, dataset, credit, spread.bounds)
    tables = {
        "channel_attribution": pa.table(
            {
                name: pa.array(
                    column, "string" if column.dtype == object else None, from_pandas=True
                )
                for name, column in channels.items()
            }
        )
    }
    if split is not None:
        tables |= grain_tables(model.name, dataset, split)
    tables |= segment_tables(model, dataset, evidence, weights, split)
    score = {"model": model.name, "status": "ok", "stability": spread.stability}
    if len(evidence.converted.sequences):
        tables |= model.explain(evidence, weights)
        score |= {"note": weights.note, **prediction_scores(model.held_out(evidence, weights))}
    return tables | {MODEL_SCORE: pa.Table.from_pylist([score], SCORE_SCHEMA)}
