from collections import Counter
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

from attribution_assets import attribute
from attribution_assets.models.engines import removal
from attribution_assets.models.markov import Markov, MarkovCorrected, MarkovPath
from tests.attribution_assets.models.tables import (
    Row,
    channels_of,
    credit_of,
    random_rows,
    shared_out,
    table_of,
    tables_of,
)
from tests.pipeline import CASES, SHARED_DATA


class DenseChain:
    """The definition, with a dense solve for each removed channel."""

    def __init__(self, rows, order):
        walks = [
            [row.path[start : start + order] for start in range(max(len(row.path) - order, 0) + 1)]
            for row in rows
        ]
        self.states = sorted({state for walk in walks for state in walk})
        number, size = {state: n for n, state in enumerate(self.states)}, len(self.states)
        start, exits = np.zeros(size), np.zeros(size)
        moves, rewards = np.zeros((size, size)), np.zeros((size, 2))
        for row, walk in zip(rows, walks, strict=True):
            start[number[walk[0]]] += row.journeys
            rewards[number[walk[-1]]] += row.conversions, row.value
            for state in walk:
                exits[number[state]] += row.journeys
            for source, target in pairwise(walk):
                moves[number[source], number[target]] += row.journeys
        self.start = start / start.sum()
        self.moves, self.rewards = moves / exits[:, None], rewards / exits[:, None]

    def outcome(self, removed=None):
        kept = np.array([[removed not in state] for state in self.states])
        system = np.eye(len(kept)) - self.moves * kept
        return self.start @ np.linalg.solve(system, self.rewards * kept)

    def effects(self, channels):
        return np.array([1 - self.outcome(channel) / self.outcome() for channel in channels])


def assert_effects(rows, order, every=1):
    effects = tables_of(rows, Markov(order=order))["markov_effects"][::every]
    expected = DenseChain(rows, order).effects(effects["channel"])
    found = effects[["removal_effect", "removal_effect_value"]].to_numpy()
    assert found == pytest.approx(expected, rel=0, abs=1e-10)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(4))
def test_removal_effects_equal_dense_solves(order, seed):
    assert_effects(random_rows(seed, channels=2 + 3 * seed), order)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_bot_that_loops_thousands_of_times(order):
    loops = [Row(("c0000", "c0001") * 4000, 1, 9, 0), Row(("c0002",) * 3000 + ("c0001",), 0, 0, 50)]
    assert_effects([*random_rows(0), *loops], order)


@pytest.mark.parametrize("most_inverted", [removal._MOST_STATES_TO_INVERT, 0])
def test_hundreds_of_keywords(monkeypatch, most_inverted):
    monkeypatch.setattr(removal, "_MOST_STATES_TO_INVERT", most_inverted)
    assert_effects(random_rows(0, count=800, channels=450), 1, every=40)


def test_a_chain_so_large_that_it_is_solved_in_blocks():
    assert_effects(random_rows(0, count=250, channels=150, longest=8), 2, every=30)


def test_credit_is_the_effects_scaled_to_the_totals():
    rows = random_rows(5)
    effects = DenseChain(rows, 2).effects(channels_of(rows))
    totals = table_of(rows)[["conversions", "value"]].sum().to_numpy()
    found = attribute(table_of(rows), "markov", order=2)[["conversions", "value"]].to_numpy()
    assert found == pytest.approx(effects / effects.sum(axis=0) * totals)


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="../shared/data is absent")
@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_limit_of_channelattribution(order):
    folder = SHARED_DATA / "channelattribution"
    ours = attribute(pd.read_csv(folder / "paths.csv", sep=";"), "markov", order=order)
    theirs = pd.read_csv(folder / f"markov_order{order}.csv", index_col=0).loc[ours["channel"]]
    assert ours["conversions"].tolist() == pytest.approx(list(theirs["total_conversions"]), abs=3)
    assert ours["value"].tolist() == pytest.approx(list(theirs["total_conversion_value"]), abs=16)


@pytest.mark.parametrize("order", [1, 3])
def test_the_transition_table(order):
    rows, expected = random_rows(2), Counter()
    for row in rows:
        starts = range(max(len(row.path) - order, 0) + 1)
        walk = ["(start)", *(" > ".join(row.path[start : start + order]) for start in starts)]
        for move in pairwise(walk):
            expected[move] += row.journeys
        expected[walk[-1], "(conversion)"] += row.conversions
        expected[walk[-1], "(null)"] += row.non_conversions
    table = tables_of(rows, Markov(order=order))["markov_transitions"]
    assert table.set_index(["from_state", "to_state"])["journeys"].to_dict() == +expected
    leaving = table.groupby("from_state")["journeys"].transform("sum")
    assert table["probability"].tolist() == pytest.approx(list(table["journeys"] / leaving))


@pytest.mark.parametrize("order", [1, 2])
def test_the_ad_factors_are_those_of_the_first_order_chain(order):
    rows = random_rows(3)
    chain = DenseChain(rows, 1)
    visits_from = np.linalg.inv(np.eye(4) - chain.moves)
    visits, eventual = chain.start @ visits_from, visits_from @ chain.rewards[:, 0]
    # The chance of reaching a state is the visits that it gets once nothing leaves it.
    reach = [
        (chain.start @ np.linalg.inv(np.eye(4) - chain.moves * (np.arange(4) != n)[:, None]))[n]
        for n in range(4)
    ]
    table = tables_of(rows, Markov(order=order))["markov_effects"]
    found = table[["last_ad", "eventual_conversion", "visit", "marginal_increase"]].to_numpy().T
    assert found == pytest.approx(
        np.array([chain.rewards[:, 0], eventual, reach, visits * eventual])
    )


@pytest.mark.parametrize(
    ("model", "credit"), [("last_touch", 0), ("markov_path", 1 / 12), ("markov_odds", 10 / 11)]
)
def test_a_frequent_useless_channel(model, credit):
    found = attribute(pd.read_csv(CASES / "frequent_channel.csv"), model).set_index("channel")
    assert found.loc["B", "conversions"] == pytest.approx(credit)


def test_markov_path_shares_each_journey_by_the_effects():
    rows = random_rows(4)
    channels = channels_of(rows)
    effects = dict(zip(channels, DenseChain(rows, 2).effects(channels)[:, 0], strict=True))
    expected = shared_out(rows, lambda team: {name: effects[name] for name in team}, "value")
    assert credit_of(rows, "markov_path", "value", order=2) == pytest.approx(expected)


def test_the_path_models_follow_the_order_of_markov_unless_given_their_own():
    assert MarkovPath().beside({"markov": Markov(order=3)}).order == 3
    assert MarkovPath(order=2).beside({"markov": Markov(order=3)}).order == 2


@pytest.mark.parametrize("seed", range(3))
def test_markov_corrected_matches_markov(seed):
    rows = random_rows(seed)
    assert credit_of(rows, "markov_corrected") == pytest.approx(credit_of(rows, "markov"), rel=1e-8)
    assert tables_of(rows, MarkovCorrected())["model_score"]["note"].isna().all()


def test_markov_corrected_stops_at_the_closest_and_reports_the_gap():
    # The chain lets a's journeys convert through b, though only one conversion ever held a.
    rows = [Row(("a", "b"), 1, 1, 99), Row(("b",), 9, 9, 91)]
    assert credit_of(rows, "markov") == pytest.approx({"a": 10 / 3, "b": 20 / 3})
    assert credit_of(rows, "markov_corrected") == pytest.approx({"a": 1, "b": 9}, abs=1e-3)
    assert "23.33%" in tables_of(rows, MarkovCorrected())["model_score"]["note"][0]


def test_odds_are_smoothed_only_where_a_count_is_zero():
    rows = [Row(("a", "b", "b"), 2, 2, 0), Row(("b",), 1, 1, 6)]
    odds = {"a": 2.5 / 0.5, "b": 3 / 6}
    expected = shared_out(rows, lambda team: {name: odds[name] for name in team})
    assert credit_of(rows, "markov_odds") == pytest.approx(expected)


@pytest.mark.parametrize("memory", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_auto_finds_how_many_touches_matter(memory, seed):
    random, rows = np.random.default_rng(seed), []
    for path in product("abc", repeat=5):
        conversions = random.binomial(60, 0.3 if path[-memory] == "a" else 0.1)
        rows.append(Row(path, conversions, conversions, 60 - conversions))
    tables = tables_of(rows, Markov(order="auto"))
    assert set(tables["markov_effects"]["markov_order"]) == {memory}
    assert tables["model_score"]["note"][0] == f"Chose order {memory}."
    assert credit_of(rows, "markov", order="auto") == credit_of(rows, "markov", order=memory)


def test_a_channel_named_like_an_end_of_the_chain_keeps_a_state_of_its_own():
    table = tables_of([Row(("(null)",), 1, 5, 3)], Markov())["markov_transitions"]
    moves = zip(table["from_state"], table["to_state"], strict=True)
    assert set(moves) == {
        ("(start)", "(null) (channel)"),
        ("(null) (channel)", "(conversion)"),
        ("(null) (channel)", "(null)"),
    }
