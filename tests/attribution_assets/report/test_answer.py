"""The words at the top, for results edited into each case."""

import shutil

import duckdb
import pytest

from attribution_assets.report.answer import find_answer
from attribution_assets.report.page import render_report
from attribution_assets.report.results import Results


@pytest.fixture
def results(demo, tmp_path):
    shutil.copyfile(demo / "results.duckdb", tmp_path / "copy.duckdb")
    with duckdb.connect(tmp_path / "copy.duckdb") as connection:
        yield connection


def answer_for(results, changes, gain, low, high):
    results.execute(
        f"""
        update budget_allocation set current_spend = 1000,
            recommended_spend = 1000 + coalesce(map {changes}[channel], 0);
        update budget_summary set current_spend = 6000,
            recommended_spend = {6000 + sum(changes.values())}, expected_value_change = {gain},
            expected_value_change_low = {low}, expected_value_change_high = {high}
        """
    )
    return find_answer(Results(results))


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        (
            {"Video": 300, "Email": -100, "Display": -200},
            "Move 300 from Display and Email to Video.",
        ),
        ({"Video": 500, "Email": -100}, "Spend 400 more: raise Video; cut Email."),
        ({"Email": -100}, "Spend 100 less: cut Email."),
        ({"Video": 1, "Email": -1}, "Keep the budget as it is."),
    ],
)
def test_the_headline_says_what_moves(results, changes, headline):
    assert answer_for(results, changes, 50, 10, 90).headline == headline


def test_a_loss_is_called_a_loss_and_a_doubtful_gain_doubtful(results):
    loss = answer_for(results, {"Email": -100}, -50, -90, -10)
    assert "expect 50 less in value (95% range −90 to −10)" in loss.sentences[0]
    assert not any("gain and a loss" in caution for caution in loss.cautions)
    doubtful = answer_for(results, {"Email": 100}, 50, -10, 90)
    assert any("gain and a loss" in caution for caution in doubtful.cautions)


def test_the_currency_is_named_where_the_settings_name_it(results):
    results.execute("update runs set settings = ?", ['{"currency": {"code": "EUR"}}'])
    answer = answer_for(results, {"Video": 100, "Email": -100}, 50, 10, 90)
    assert answer.headline == "Move 100 EUR from Email to Video."


def test_without_values_it_speaks_of_conversions(results):
    results.execute("update channel_attribution set value = conversions")
    assert "50 more conversions" in answer_for(results, {"Email": 100}, 50, 10, 90).sentences[0]
    assert "ROAS" not in render_report(results).partition("</main>")[0]


def test_a_test_that_disagrees_is_a_caution(results):
    results.execute(
        "insert into reconciliation by name select 'incremental' as model, 'Video' as channel, "
        "'lift_test' as reference, false as agrees"
    )
    cautions = find_answer(Results(results)).cautions
    assert any("disagrees with the credit of Video" in caution for caution in cautions)


def test_the_page_does_not_depend_on_anyones_id(results):
    before = render_report(results)
    for table in ("detail.journey_rows", "detail.credited_conversions"):
        results.execute(f"update {table} set user_id = 'someone', conversion_id = 'something'")
    assert results.sql("select distinct user_id from journeys").fetchall() == [("someone",)]
    assert render_report(results) == before
    assert len(before.encode()) < 8_000_000
