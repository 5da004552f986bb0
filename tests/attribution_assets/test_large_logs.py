"""What is worked out on a sample of a large log agrees with the whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from attribution_assets.evaluation import thinning
from attribution_assets.fitting import IntervalSettings, fit_model
from attribution_assets.models import registered_models
from attribution_assets.models.incremental_fit import sharing
from attribution_assets.paths import sum_by
from tests.attribution_assets.models.logs import build, timed

WHALE = 30_000


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A rare channel, one that rarely comes first, an outsized order, and orders with no touch."""
    random = np.random.default_rng(0)
    lengths = random.integers(1, 4, 120_000)
    people = np.repeat(np.arange(len(lengths)), lengths)
    is_first = np.diff(people, prepend=-1) > 0
    channels = random.choice(["a", "b", "c", "rare"], len(people), p=[0.6, 0.3, 0.0995, 0.0005])
    channels[is_first & (channels == "c") & (random.random(len(people)) > 0.005)] = "a"
    days = people % 50 + np.where(is_first, 0, random.uniform(0.1, 2, len(people)))
    touches = pd.DataFrame({"user_id": people, "day": days, "channel": channels})
    chances = np.append(0.2 + 0.2 * (np.bincount(people, channels == "b") > 0), np.ones(9_000))
    buyers = np.flatnonzero(random.random(len(chances)) < chances)
    values = random.lognormal(3, 0.5, len(buyers))
    values[0] = WHALE
    orders = pd.DataFrame({"user_id": buyers, "day": buyers % 50 + 2.5, "value": values})
    return build(tmp_path_factory.mktemp("large"), timed(pd.concat([touches, orders])))


def half_widths(name, dataset, marts, resamples):
    model, settings = registered_models()[name](), IntervalSettings(resamples=resamples)
    spread = fit_model(model, replace(dataset, memo={}), marts, settings).spread
    return (spread.bounds[1] - spread.bounds[0]) / 2, 1 - spread.stability


def test_a_rules_interval_is_that_of_the_sum_of_squares(large):
    dataset, marts = large
    converted, lone = dataset.evidence.converted, dataset.untouched
    assert len(thinning.thinned(dataset).rows) < len(converted.value) / 3
    size = len(dataset.evidence.channels) + 2
    firsts = converted.sequences.codes[converted.sequences.firsts]
    codes = np.append(firsts, np.full(len(lone.value), size - 1))
    journeys = len(codes) + dataset.evidence.paths.non_conversions.sum()
    found = half_widths("first_touch", dataset, marts, 2_000)[0]
    for row, amounts in enumerate([np.ones(len(codes)), np.append(converted.value, lone.value)]):
        variance = sum_by(codes, amounts**2, size) - sum_by(codes, amounts, size) ** 2 / journeys
        assert found[row] == pytest.approx(1.96 * np.sqrt(variance), rel=0.07)


@pytest.mark.parametrize(
    "name", ["time_decay", "markov", "markov_odds", "shapley", "logistic", "incremental"]
)
def test_a_model_varies_on_the_sample_as_on_the_whole(large, monkeypatch, name):
    widths, instability = half_widths(name, *large, 500)
    monkeypatch.setattr(thinning, "_MOST_KEPT", 0)
    of_whole = half_widths(name, *large, 500)
    assert widths == pytest.approx(of_whole[0], rel=0.2, abs=1e-6)
    assert instability == pytest.approx(of_whole[1], rel=0.15)


def test_shares_scaled_on_a_sample_give_each_channel_its_part(large, monkeypatch):
    monkeypatch.setattr(sharing, "_JOURNEYS_PER_PART", 1_000)
    converted, channels = large[0].evidence.converted, large[0].evidence.channels
    codes = converted.sequences.codes
    wanted = [{"a": 0.6, "b": 0.2, "c": 0.02, "rare": 0.0003}[name] for name in channels]
    claims = sharing.Claims(converted, np.exp(-converted.age_days), codes)
    shares = claims.shares(np.array([wanted, np.zeros(len(wanted))]))
    assert sum_by(codes, shares, 4) / len(converted.value) == pytest.approx(wanted, rel=0.005)
