import random
from collections import Counter
from datetime import date, datetime, timedelta

import pytest

from attribution_assets.errors import InputError
from tests.dbt import journey_rules as rules
from tests.pipeline import CASES, build_marts

JOURNEYS = "select user_id, started_at, ended_at, status, path, conversions, value from journeys"
EVENTS = {"inputs": {"events": "events.csv"}}


@pytest.mark.parametrize(
    ("seed", "lookback", "inactivity", "as_of", "options", "transform"),
    [
        (1, 3, None, None, {}, list),
        (2, 2, 4, date(2026, 1, 10), {}, list),
        (
            3,
            9,
            3,
            None,
            {
                "transforms": [{"drop_unless_only": ["direct"]}, "collapse_repeats"],
                "max_touches": 3,
            },
            lambda t: rules.collapse_repeats(rules.drop_unless_only(t, ["Direct"]))[-3:],
        ),
        (
            4,
            5,
            None,
            None,
            {"transforms": ["first_occurrence", {"drop_if_last": ["Direct", "email"]}]},
            lambda t: rules.drop_if_last(rules.first_occurrence(t), ["Direct", "email"]),
        ),
    ],
)
def test_journeys_follow_the_rules(tmp_path, seed, lookback, inactivity, as_of, options, transform):
    events = rules.random_events(random.Random(seed), people=600)
    rules.write_events(tmp_path / "events.csv", events)
    journeys = {"lookback_days": lookback, "inactivity_days": inactivity, **options}
    query = build_marts(tmp_path, {**EVENTS, "journeys": journeys}, as_of)

    expected, loose_refunds = rules.expected_journeys(
        events,
        timedelta(days=lookback),
        timedelta(days=inactivity or lookback),
        as_of and datetime.combine(as_of, datetime.max.time()),
        transform,
    )
    assert Counter(query(JOURNEYS)) == Counter(expected)
    assert {row[3] for row in expected} == {"converted", "lapsed", "open"}
    assert query("select sum(value) from converted_journeys where journey_id is null") == [
        (loose_refunds,)
    ]
    paths = query("select path, converting_journeys + non_conversions from paths")
    assert dict(paths) == Counter(row[4] for row in expected if row[4])


def test_edge_cases(tmp_path):
    query = build_marts(tmp_path, {"inputs": {"events": str(CASES / "journey_edges.csv")}})
    assert Counter(query("select path, value from journeys where status = 'converted'")) == Counter(
        [
            *[("search > search", 10), ("email", 20), ("social", 80), ("video > email", 160)],
            *[(None, 40), (None, 320)],
        ]
    )
    others = query("select path from journeys where status <> 'converted' order by path")
    assert others == [("display",), ("search",), ("social",), ("video",)]


def test_files_steps_and_ids_settle_ties_and_repeats(tmp_path):
    header = "user_id,timestamp,step,channel,conversion,value,event_id\n"
    (tmp_path / "b.csv").write_text(
        header
        + "file,2026-01-01,,second,0,,\n"
        + "step,2026-01-01,1,first,0,,\n"
        + "overlap,2026-01-01,,first,0,,e1\n"
        + "other system,2026-01-01,,second,0,,e2\n"
    )
    (tmp_path / "a.csv").write_text(
        header
        + "file,2026-01-01,,First ,0,,\n"
        + "step,2026-01-01,2,second,0,,\n"
        + "overlap,2026-01-01,,first,0,,e1\n"
        + "twice,2026-01-01,,first,0,,e2\n"
        + "twice,2026-01-02,,first,0,,e2\n"
    )
    query = build_marts(tmp_path, {"inputs": {"events": "*.csv"}})
    assert dict(query("select user_id, path from journeys")) == {
        "file": "first > second",
        "step": "first > second",
        "overlap": "first",
        "other system": "second",
        "twice": "first",
    }
    assert query("select row_count from findings where detail like '%repeat an event id'") == [(2,)]


def test_order_lines_are_asked_about_and_then_summed(tmp_path):
    (tmp_path / "events.csv").write_text(
        "user_id,timestamp,channel,value,conversion_id\n"
        "a,2026-01-01,email,,\n"
        "a,2026-01-02,,10,o1\n"
        "a,2026-01-02,,10,o1\n"
        "a,2026-01-02,,5,o1\n"
    )
    with pytest.raises(InputError, match=r"o1 have different values.*order_lines"):
        build_marts(tmp_path, EVENTS)
    summed = {"inputs": {"events": {"path": "events.csv", "order_lines": "sum"}}}
    assert build_marts(tmp_path, summed)("select path, conversions, value from journeys") == [
        ("email", 1, 25)
    ]


def test_window_time_zone_spend_and_derived_customer_type(tmp_path):
    (tmp_path / "events.csv").write_text(
        "user_id,timestamp,channel,value\n"
        "loyal,2026-01-01 10:00,email,1\n"
        "loyal,2026-03-05 10:00,search,2\n"
        "loyal,2026-03-09 10:00,email,4\n"
        "back,2025-10-01 10:00,email,8\n"
        "back,2026-02-25 10:00,search,\n"
        "back,2026-03-01 00:00,,16\n"
        "early,2026-02-28 23:59,email,32\n"
        "new,2026-03-10 00:30,search,64\n"
    )
    (tmp_path / "spend.csv").write_text(
        "Reporting starts,Reporting ends,channel,spend\n"
        "2026-03-01,2026-03-20,Search,200\n"
        "2026-02-01,2026-02-01,email,7\n"
        "2026-03-02,2026-03-02,radio,5\n"
    )
    query = build_marts(
        tmp_path,
        {
            "inputs": {"events": "events.csv", "spend": "spend.csv"},
            "timezone": "Europe/Berlin",
            "journeys": {"window_days": 10},
            "segments": ["customer_type"],
        },
    )
    assert query("select first_day, last_day, conversions, value from period") == [
        (date(2026, 3, 1), date(2026, 3, 10), 4, 86)
    ]
    assert query(
        "select value, date, len(channel_ids), segment from converted_journeys "
        "join segments using (segment_id) order by value"
    ) == [
        (2, date(2026, 3, 5), 1, "retained"),
        (4, date(2026, 3, 9), 1, "retained"),
        (16, date(2026, 3, 1), 1, "reactivated"),
        (64, date(2026, 3, 10), 1, "new"),
    ]
    assert dict(query("select channel, spend from channel_spend")) == {"search": 100, "radio": 5}
    assert query("select amount from findings where detail like 'Spend outside%'") == [(107,)]


def test_path_tables_take_transforms_and_exclusions(tmp_path):
    (tmp_path / "paths.csv").write_text(
        "path,conversions,non_conversions\n"
        "Email > email > {{ bot }} > Email > O'Neil,1,10\n"
        "Email > O'Neil,2,20\n"
        "{{ bot }},4,40\n"
    )
    query = build_marts(
        tmp_path,
        {
            "inputs": {"paths": "paths.csv"},
            "journeys": {"transforms": ["collapse_repeats"]},
            "channels": {"exclude": ["{{ BOT }}", "'); drop table x; --"]},
        },
    )
    assert query("select path, conversions, non_conversions from paths order by 2") == [
        ("Email > O'Neil", 3, 30),
        (None, 4, 40),
    ]


def test_a_bot_is_cut_at_the_limit_and_reported(tmp_path):
    rows = (f"bot,{rules.START + timedelta(seconds=second)},ads,0" for second in range(30_000))
    (tmp_path / "events.csv").write_text("user_id,timestamp,channel,conversion\n" + "\n".join(rows))
    query = build_marts(tmp_path, EVENTS)
    assert query("select touch_count from journeys") == [(10_000,)]
    assert query("select row_count from findings order by 1") == [(1,), (20_000,)]


def test_too_many_channels_are_refused(tmp_path):
    rows = (f"u,2026-01-01,id{number},0" for number in range(20_001))
    (tmp_path / "events.csv").write_text("user_id,timestamp,channel,conversion\n" + "\n".join(rows))
    with pytest.raises(InputError, match="20001 channels"):
        build_marts(tmp_path, EVENTS)


def test_exposure_holds_the_touches_that_journeys_drop(tmp_path):
    rules.write_events(tmp_path / "events.csv", rules.random_events(random.Random(5), people=200))
    # One bot, whose touches must not each carry a copy of them all.
    with (tmp_path / "events.csv").open("a") as out:
        out.writelines(
            f"bot,{rules.START + timedelta(seconds=second)},email,0,,\n"
            for second in range(100_000)
        )
    journeys = {"lookback_days": 1, "inactivity_days": 5, "transforms": ["first_occurrence"]}
    query = build_marts(tmp_path, {**EVENTS, "journeys": journeys}, features=["exposure_touches"])
    given = query(
        "select person_key, occurred_at, channel_id from int_events "
        "join exposure_people on person_id = user_id where channel_id is not null order by all"
    )
    assert len(given) > 100_000
    assert (
        query("select person_key, touched_at, channel_id from exposure_touches order by all")
        == given
    )
