"""The contract of a model. Its asset, settings, checks and contract tests follow from it."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar, NamedTuple, Self

from attribution_assets.evidence import Evidence
from attribution_assets.paths import Floats, Tables
from attribution_assets.spec import Spec


class Need(Enum):
    TIMES = "times"
    NON_CONVERTERS = "non-converters"


@dataclass(frozen=True, eq=False)
class TouchWeights:
    """A weight for each touch of `Evidence.converted`. Only ratios within a journey matter."""

    weights: Floats
    baseline: Floats | None = None
    """Per journey and on the scale of its weights: what would have happened anyway."""
    tables: Tables = field(default_factory=dict)
    """Further result tables, by their names in the catalog."""
    note: str | None = None
    """What a reader should know about this fit. It goes to `model_scores`."""


@dataclass(frozen=True, eq=False)
class SetWeights:
    """A weight for each member of each set in `channel_sets(evidence.converted.sequences)`.

    For models that see only which channels a journey holds: resampling then costs per set.
    """

    weights: Floats
    tables: Tables = field(default_factory=dict)
    note: str | None = None


@dataclass(frozen=True, eq=False)
class ChannelWeights:
    """Weights by channel code, with no single touches. One more weight is the baseline's."""

    conversions: Floats
    value: Floats
    tables: Tables = field(default_factory=dict)
    note: str | None = None


Weights = TouchWeights | SetWeights | ChannelWeights


class HeldOut(NamedTuple):
    """Predicted chances of conversion, and the outcomes that the fit did not see."""

    chances: Floats
    converting: Floats
    """Per prediction, the weight of the cases that converted."""
    others: Floats
    cases: str = "journeys"
    """What was predicted. Scores compare only between models that predict the same thing."""


class Model(Spec):
    """An attribution model. Its fields are its settings, and its docstring is its description."""

    name: ClassVar[str]
    rank: ClassVar[int] = 100
    """Its place in lists of models."""
    needs: ClassVar[frozenset[Need]] = frozenset()
    marts: ClassVar[tuple[str, ...]] = ()
    """dbt marts that it reads beyond the paths and the converting journeys."""
    runs_by_default: ClassVar[bool] = True
    learns: ClassVar[bool] = True
    """False for a fixed rule, whose weights then serve every resample and segment."""
    is_costly: ClassVar[bool] = False
    """Whether it has intervals only with `intervals.costly`."""

    @abstractmethod
    def fit(self, evidence: Evidence) -> Weights:
        """Weights below zero count as zero. Never called without a converting journey."""

    def beside(self, others: Mapping[str, "Model"]) -> Self:
        """Itself, with whatever settings it takes over from the other models, by their names."""
        return self

    def missing_requirement(self) -> str | None:
        """Why it cannot run in this installation, if so."""
        return None

    def refit(self, evidence: Evidence, fitted: Weights) -> Weights:
        """Fit a resample. `fitted` is what `fit` gave on `evidence.origin`: a place to start."""
        return self.fit(evidence)

    def fit_segment(self, evidence: Evidence, fitted: Weights) -> Weights:
        """Fit `evidence.segment`, or give back `fitted` where there is too little to learn from.

        A model with marts narrows them to that segment itself.
        """
        return self.fit(evidence)

    def explain(self, evidence: Evidence, fitted: Weights) -> Tables:
        """Its own result tables. Unlike `fit`, this runs only where they are published."""
        return fitted.tables

    def predict(self, evidence: Evidence) -> Floats | None:
        """Per row of `evidence.paths`, the chance of conversion. None if it does not predict."""
        return None

    def held_out(self, evidence: Evidence, fitted: Weights) -> HeldOut | None:
        """What it is scored on: by default, `predict` on a fifth of the journeys."""
        if type(self).predict is Model.predict:
            return None
        training, converting, others = evidence.split
        chances = self.predict(training)
        return None if chances is None else HeldOut(chances, converting, others)
