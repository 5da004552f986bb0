from itertools import product

from tests.pipeline import build_marts, run

TWINS = [f"abcdefg{one}abcdefg{other}" for one, other in product(range(10), repeat=2)]
"""Texts that differ only in every eighth byte, some of which DuckDB gives one hash."""


def test_texts_that_duckdb_hashes_alike_stay_apart(tmp_path):
    rows = [
        f"{twin},,2026-01-01,email,{twin},{twin},0,,\n"
        f"{twin},login {number},2026-01-02,,,{twin},1,{number},{twin}\n"
        for number, twin in enumerate(TWINS)
    ]
    header = "anonymous_id,user_id,timestamp,channel,campaign,shop,conversion,value,conversion_id\n"
    (tmp_path / "events.csv").write_text(header + "".join(rows))
    query = build_marts(tmp_path, {"inputs": {"events": "events.csv"}, "segments": ["shop"]})
    assert query(
        "select user_id, value, conversion_id, campaign, segment from converted_journeys "
        "join touchpoints on touchpoint_id = touchpoint_ids[1] join segments using (segment_id) "
        "order by value"
    ) == [(f"login {number}", number, twin, twin, twin) for number, twin in enumerate(TWINS)]


def test_every_published_journey_has_its_own_path(tmp_path):
    paths = [steps for size in range(1, 6) for steps in product("abcde", repeat=size)]
    rows = [
        f"{''.join(steps)},{place},{channel},{int(place == len(steps))}\n"
        for steps in [*paths, ("a > b",)]
        for place, channel in enumerate(steps, 1)
    ]
    (tmp_path / "events.csv").write_text("user_id,step,channel,conversion\n" + "".join(rows))
    query = run(tmp_path / "out", "--events", tmp_path / "events.csv", "--models", "linear")
    expected = {"".join(steps): " > ".join(steps) for steps in paths} | {"a > b": "a > b"}
    assert dict(query("select user_id, path from journeys")) == expected
    assert query("select count(*), max(conversions) from paths") == [(len(paths), 2)]


def test_a_repeated_event_counts_once_on_its_local_day(tmp_path):
    (tmp_path / "events.csv").write_text(
        "user_id,timestamp,channel,event_type,event_id\n"
        "ann,2026-01-01T18:14:00Z,email,view,1\n"
        "ann,2026-01-01T18:15:00Z,email,view,2\n"
        "ann,2026-01-01T18:15:00Z,email,view,2\n"
        "ann,2026-01-02T10:00:00Z,email,click,3\n"
        "ann,2026-01-03T10:00:00Z,email,click,3\n"
    )
    query = build_marts(
        tmp_path, {"inputs": {"events": "events.csv"}, "timezone": "Asia/Kathmandu"}
    )
    days = query("select day(date), touches, views from channel_days order by 1")
    assert days == [(1, 1, 1), (2, 2, 1)]
