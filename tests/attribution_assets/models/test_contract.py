"""What every registered model must do. A new model is tested here without a line being added."""

from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest

from attribution_assets import attribute
from attribution_assets.catalog import result_tables
from attribution_assets.errors import InputError
from attribution_assets.fitting import Dataset, IntervalSettings, dataset_tables, run_model
from attribution_assets.models import registered_models
from attribution_assets.models.contract import Need
from tests.attribution_assets.models.logs import build, cases, event_log

MODELS = registered_models()
PATH_MODELS = [name for name, model in MODELS.items() if Need.TIMES not in model.needs]
MEASURES = ["conversions", "value"]
NO_INTERVALS, FEW_RESAMPLES = IntervalSettings(enabled=False), IntervalSettings(resamples=10)

TOLERANCES = {"logistic_bagged": 0.03, "boosted": 0.03, "attention": 0.03, "incremental": 0.03}
"""The share of credit that may move in a model that samples. The others are held to 1e-9."""

EFFECTS = {"Ads": 0.25, "Blog": 0.02, "Direct": 0.05, "Email": 0.12, "Video": 0.06}
RENAMED = {"Ads": "zebra", "Blog": "Yak", "Email": "ant", "Video": "Bee", "Dud": "cat"}


def shop(count=1500):
    """Dud never converts, and two people buy without a touch."""
    random = np.random.default_rng(1)
    people = [([], 7.0), ([], 11.0), *[(["Blog", "Dud"], None)] * 20]
    for _ in range(count):
        channels = random.choice(list(EFFECTS), random.geometric(0.4)).tolist()
        buys = random.random() > np.prod([1 - EFFECTS[channel] for channel in channels])
        people.append((channels, float(random.integers(1, 100)) if buys else None))
    return people


LONG_PATH = [f"c{step * 7 % 120}" for step in range(400)]
PEOPLE = {
    "shop": shop(),
    "one channel": [(["Ads"] * (1 + n % 3), 5.0 if n % 4 == 0 else None) for n in range(200)],
    "one journey": [(["Ads", "Email", "Ads"], 5.0)],
    "no non-converters": [person for person in shop(300) if person[1] is not None],
    "zero value": [(channels, value and 0.0) for channels, value in shop(300)],
    "long path": [(LONG_PATH, 50.0), (LONG_PATH[:150], None), *shop(300)],
}


def log_of(name):
    log = event_log(PEOPLE.get(name, PEOPLE["shop"]))
    changed = {
        "renamed": log.replace({"channel": RENAMED}),
        "shuffled": log.sample(frac=1, random_state=0),
    }
    return changed.get(name, log)


def written_out(name):
    """A path table with a row per journey."""
    rows = [
        (" > ".join(channels), int(value is not None), value or 0.0, int(value is None))
        for channels, value in PEOPLE[name]
    ]
    return pd.DataFrame(rows, columns=["path", "conversions", "value", "non_conversions"])


def weighted(name):
    return written_out(name).groupby("path", as_index=False).sum()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return cache(lambda name: build(tmp_path_factory.mktemp("contract"), log_of(name)))


@pytest.fixture(scope="module")
def fitted(built):
    @cache
    def tables(model, name):
        dataset, marts = built(name)
        intervals = FEW_RESAMPLES if name in PEOPLE else NO_INTERVALS
        return run_model(MODELS[model](), dataset, marts, intervals)

    return tables


def channels_of(tables):
    return tables["channel_attribution"].to_pandas()


def is_unfit(model, name):
    has_non_converters = any(value is None for _, value in PEOPLE[name])
    return Need.NON_CONVERTERS in MODELS[model].needs and not has_non_converters


def assert_sound(credit, name):
    values = [value for _, value in PEOPLE[name] if value is not None]
    assert credit[MEASURES].sum().tolist() == pytest.approx([len(values), sum(values)], rel=1e-10)
    assert credit["share"].sum() == pytest.approx(1)
    assert np.isfinite(credit[MEASURES]).all(axis=None)
    assert (credit[MEASURES] >= 0).all(axis=None)
    assert not credit.loc[credit["channel"] == "Dud", MEASURES].any(axis=None)
    for measure in MEASURES if not MODELS[credit["model"].iloc[0]].is_costly else ():
        assert credit[measure].between(credit[f"{measure}_low"], credit[f"{measure}_high"]).all()
        assert (credit[f"{measure}_low"] >= 0).all()


def assert_alike(model, one, other):
    one, other = (credit.set_index("channel")[MEASURES] for credit in (one, other))
    moved = one.sub(other, fill_value=0).abs().sum() / (2 * one.sum())
    assert moved.max(skipna=False) <= TOLERANCES.get(model, 1e-9)


@pytest.mark.parametrize("name", PEOPLE)
@pytest.mark.parametrize("model", cases(MODELS))
def test_credit_from_events_is_sound_at_every_grain(built, fitted, model, name):
    if is_unfit(model, name):
        with pytest.raises(InputError, match="did not convert"):
            fitted(model, name)
        return
    tables = fitted(model, name)
    assert_sound(channels_of(tables), name)
    assert 0 <= tables["model_score"]["stability"][0].as_py() <= 1 + 1e-12
    if model == "markov":
        return
    touches = touch_attribution(tables | dataset_tables(built(name)[0]))
    assert (touches[MEASURES] >= 0).all(axis=None)
    assert touches.groupby("conversion_id")["conversions"].sum().to_numpy() == pytest.approx(1)
    by_channel = channels_of(tables).set_index("channel")[MEASURES]
    others = (tables[grain].to_pandas() for grain in ("campaign_attribution", "daily_attribution"))
    for grain in (touches, *others):
        added = grain.groupby("channel")[MEASURES].sum()
        assert added.sub(by_channel, fill_value=0).abs().max(axis=None) < 1e-8


def touch_attribution(tables):
    with duckdb.connect() as connection:
        connection.execute("create schema detail")
        for name in ("own_shares", "role_shares"):
            columns = ", ".join(f"{c.name} {c.type}" for c in result_tables()[name].columns)
            connection.execute(f"create table detail.{name} ({columns})")
        for name, table in tables.items():
            connection.register("part", table)
            connection.execute(f"create or replace table detail.{name} as from part")
        connection.execute(
            f"create view detail.touch_shares as {result_tables()['touch_shares'].view}"
        )
        return connection.sql(result_tables()["touch_attribution"].view).df()


@pytest.mark.parametrize("name", PEOPLE)
@pytest.mark.parametrize("model", PATH_MODELS)
def test_credit_from_a_path_table_is_sound(model, name):
    if is_unfit(model, name):
        with pytest.raises(InputError, match="did not convert"):
            attribute(weighted(name), model)
    else:
        assert_sound(attribute(weighted(name), model, intervals=FEW_RESAMPLES), name)


@pytest.mark.parametrize("model", cases(MODELS))
def test_the_catalog_describes_each_column_that_it_publishes(fitted, model):
    for name, table in fitted(model, "shop").items():
        if name in result_tables():  # The others only serve later assets.
            assert set(table.column_names) <= {c.name for c in result_tables()[name].columns}


@pytest.mark.parametrize("model", cases(MODELS))
def test_the_same_seed_gives_the_same_result(built, fitted, model):
    # A dataset of its own, which remembers nothing of the other models.
    dataset, marts = built("shop")
    afresh = Dataset.from_marts(marts, dataset.evidence.views, ())
    again = run_model(MODELS[model](), afresh, marts, FEW_RESAMPLES)
    for name, table in fitted(model, "shop").items():
        pd.testing.assert_frame_equal(again[name].to_pandas(), table.to_pandas(), check_exact=True)


@pytest.mark.parametrize("model", cases(MODELS))
def test_names_of_channels_do_not_matter(fitted, model):
    expected = channels_of(fitted(model, "shop")).replace({"channel": RENAMED})
    assert_alike(model, expected, channels_of(fitted(model, "renamed")))


@pytest.mark.parametrize("model", PATH_MODELS)
def test_names_of_channels_do_not_matter_in_a_path_table(model):
    expected = attribute(weighted("shop"), model).replace({"channel": RENAMED})
    renamed = weighted("shop").replace({"path": RENAMED}, regex=True)
    assert_alike(model, expected, attribute(renamed, model))


@pytest.mark.parametrize("model", cases(MODELS))
def test_the_order_of_events_in_the_file_does_not_matter(fitted, model):
    one, other = (channels_of(fitted(model, name))[MEASURES] for name in ("shop", "shuffled"))
    pd.testing.assert_frame_equal(one, other, rtol=1e-9)


@pytest.mark.parametrize("model", PATH_MODELS)
def test_weighted_paths_give_what_they_give_written_out_in_any_order(model):
    rows = written_out("shop").sample(frac=1, random_state=0)
    assert_alike(model, attribute(weighted("shop"), model), attribute(rows, model))


@pytest.mark.parametrize("model", [name for name in PATH_MODELS if name != "time_decay"])
def test_events_give_what_their_path_table_gives(fitted, model):
    assert_alike(model, attribute(weighted("shop"), model), channels_of(fitted(model, "shop")))


@pytest.mark.parametrize("model", sorted(set(MODELS) - set(PATH_MODELS)))
def test_a_model_that_needs_times_refuses_a_path_table(model):
    with pytest.raises(InputError, match="times"):
        attribute(weighted("shop"), model)


@pytest.mark.parametrize("model", MODELS)
def test_it_describes_itself(model):
    assert MODELS[model].__doc__
