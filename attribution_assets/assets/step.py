"""How a computation becomes a Dagster asset: versioned, stored, described and checked."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, Protocol, TypeVar

import dagster as dg
import pyarrow as pa

from attribution_assets.assets.metadata import describe
from attribution_assets.paths import Tables
from attribution_assets.versions import digest

STORE = "pathcredit"
"""The key of the resource that assets reach storage through."""

_MOST_AT_ONCE = 4
"""Each takes memory of its own."""

T = TypeVar("T")


@dataclass(frozen=True)
class Computed:
    tables: Tables
    numbers: Mapping[str, float] = field(default_factory=dict)
    """For Dagster to plot over time."""
    is_reusable: bool = True
    """False after a failure that the next run should try again."""


class Store(Protocol):
    @property
    def requested_day(self) -> date | None:
        """The as-of date that the run was given, if any."""

    @property
    def threads(self) -> int:
        """How many computations may run at once."""

    def marts(self, names: Iterable[str]) -> Tables:
        """dbt models, by name."""

    def columns(self, mart: str, names: Iterable[str]) -> pa.Table:
        """Some columns of a dbt model."""

    def tables(self, asset: str) -> Tables:
        """What an upstream asset computed."""

    def past_attribution(self) -> pa.Table:
        """`attribution_history`, as it stood before this run."""

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """A value made once in a run, however many assets ask for it."""

    def refresh(self, spec: dg.AssetSpec, compute: Callable[[], Computed]) -> tuple[str, Computed]:
        """The asset's data version and output, computed only if anything it follows changed."""

    def discard(self, asset: str) -> None:
        """Makes sure that the asset's output is never published."""


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    find_problems: Callable[[Store], list[str]]
    """One sentence per problem; none means that the check passes."""
    blocking: bool = False


def step(
    name: str,
    *,
    group: str,
    description: str,
    compute: Callable[[Store], Tables | Computed],
    after: Iterable[str],
    version: object,
    checks: Iterable[Check] = (),
) -> dg.AssetsDefinition:
    """An asset that follows the assets and dbt models in `after`.

    `version` holds whatever else shapes the output: the source's version and the settings.
    """
    own_checks = tuple(checks)

    @dg.asset(
        name=name,
        group_name=group,
        description=description,
        deps=sorted(set(after)),
        code_version=digest(version),
        kinds={"python"},
        required_resource_keys={STORE},
        check_specs=[
            dg.AssetCheckSpec(c.name, asset=name, description=c.description, blocking=c.blocking)
            for c in own_checks
        ],
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[Any]:
        store: Store = getattr(context.resources, STORE)
        yield _materialise(store, context.assets_def.get_asset_spec(), compute)
        problems = {check: check.find_problems(store) for check in own_checks}
        if any(found for check, found in problems.items() if check.blocking):
            store.discard(name)
        yield from (_check_result(check, name, found) for check, found in problems.items())

    return asset


class Part(NamedTuple):
    """One of several assets that do not follow each other. The fields are those of `step`."""

    name: str
    description: str
    compute: Callable[[Store], Tables | Computed]
    after: Iterable[str]
    version: object


def side_by_side(
    group: str, parts: Iterable[Part], within: Callable[[], AbstractContextManager[None]]
) -> dg.AssetsDefinition:
    """Assets that are computed in threads, started in the order given, all `within` one context."""
    specs = [
        (
            dg.AssetSpec(
                part.name,
                group_name=group,
                description=part.description,
                deps=sorted(set(part.after)),
                code_version=digest(part.version),
                kinds={"python"},
                skippable=True,
            ),
            part.compute,
        )
        for part in parts
    ]

    @dg.multi_asset(
        name=group,
        specs=[spec for spec, _ in specs],
        can_subset=True,
        required_resource_keys={STORE},
    )
    def assets(context: dg.AssetExecutionContext) -> Iterator[Any]:
        store: Store = getattr(context.resources, STORE)
        selected = [pair for pair in specs if pair[0].key in context.selected_asset_keys]
        with within(), ThreadPoolExecutor(min(store.threads, _MOST_AT_ONCE)) as pool:
            yield from pool.map(lambda pair: _materialise(store, *pair), selected)

    return assets


def _materialise(
    store: Store, spec: dg.AssetSpec, compute: Callable[[Store], Tables | Computed]
) -> dg.MaterializeResult[None]:
    def computed() -> Computed:
        output = compute(store)
        return output if isinstance(output, Computed) else Computed(output)

    data_version, output = store.refresh(spec, computed)
    return dg.MaterializeResult(
        asset_key=spec.key,
        data_version=dg.DataVersion(data_version),
        metadata={**describe(output.tables), **output.numbers},
    )


def _check_result(check: Check, asset: str, problems: list[str]) -> dg.AssetCheckResult:
    for problem in problems:
        logging.getLogger("pathcredit").warning("Check %s: %s", check.name, problem)
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=check.name,
        passed=not problems,
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={"problems": dg.MetadataValue.text(" ".join(problems))} if problems else {},
    )
