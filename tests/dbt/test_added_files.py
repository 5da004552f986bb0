"""Files that only add to the others take a short way, which must end where the long one does."""

import csv
import random
import shutil
from datetime import datetime, timedelta

import pytest

from tests.pipeline import build_marts

FEATURES = ("exposure_journeys", "exposure_touches")
COMPARED = (
    *("journeys", "journey_touches", "paths", "converted_journeys", "findings", "touchpoints"),
    *("channel_days", "period", *FEATURES),
)
HEADER = "user_id,timestamp,channel,conversion\n"
FILES = {"inputs": {"events": "*.csv"}}


def tangled_rows(rng, day, columns):
    """Ids come from small pools, so that rows repeat, refund and link those of other files."""
    for _ in range(60):
        person, kind = rng.randrange(120), rng.random()
        is_order, is_refund = kind < 0.25, kind > 0.95
        row = {
            "user_id": None if rng.random() < 0.2 else f"p{person}",
            "anonymous_id": rng.choice([None, f"d{person}", f"d{person}", f"d{person + 1}"]),
            "timestamp": datetime(2026, 1, 1) + timedelta(rng.randint(min(day, 1), day + 1)),
            "channel": rng.choice(["search", "email", "spam", None if is_order else "video"]),
            "conversion": int(is_order),
            "value": 10 * is_order - 4 * is_refund,
            "event_id": rng.choice([None, f"e{person % 40}"]),
            "conversion_id": f"o{rng.randrange(40)}" if is_order or is_refund else None,
            "shop": rng.choice([None, "web", "app"]),
        }
        yield [row[name] for name in columns]


def took_the_short_way(folder):
    (compiled,) = folder.glob(".pathcredit/dbt/target/compiled/**/int_journeys.sql")
    return "changed_people" in (sql := compiled.read_text()) and "bit_xor(part) <> 0" not in sql


@pytest.mark.parametrize(
    ("seed", "ids", "count"),
    [
        (0, ["event_id", "conversion_id", "anonymous_id"], 2),
        pytest.param(1, [], 5, marks=pytest.mark.slow),
        pytest.param(2, ["event_id", "conversion_id"], 5, marks=pytest.mark.slow),
        pytest.param(3, ["conversion_id", "anonymous_id"], 5, marks=pytest.mark.slow),
    ],
)
def test_adding_files_equals_a_full_build(tmp_path, seed, ids, count):
    rng, kept, fresh = random.Random(seed), tmp_path / "kept", tmp_path / "fresh"
    columns = ["user_id", "timestamp", "channel", "conversion", "value", "shop", *ids]
    settings = {
        **FILES,
        "timezone": "Asia/Kathmandu",
        "segments": ["shop"],
        "channels": {"exclude": ["spam"]},
        "journeys": {"lookback_days": 2},
    }
    kept.mkdir()
    for day in range(count + 1):
        # A name may sort before the others, which moves them all.
        with (kept / f"{rng.choice('abc')}-{day}.csv").open("w", newline="") as out:
            csv.writer(out).writerows([columns, *tangled_rows(rng, day, columns)])
        patched = build_marts(kept, settings, features=FEATURES)
        if not day:
            continue
        assert took_the_short_way(kept)
        shutil.rmtree(fresh, ignore_errors=True)
        shutil.copytree(kept, fresh, ignore=shutil.ignore_patterns(".pathcredit"))
        full = build_marts(fresh, settings, features=FEATURES)
        for mart in COMPARED:
            assert patched(f"from {mart} order by all") == full(f"from {mart} order by all"), mart


def test_old_files_are_not_counted_again(tmp_path):
    (tmp_path / "1.csv").write_text(HEADER + "ann,2026-01-01,email,0\n")
    build_marts(tmp_path, FILES)("update int_file_days set touches = 7 returning 1")
    (tmp_path / "2.csv").write_text(HEADER + "ann,2026-01-02,email,0\n")
    assert build_marts(tmp_path, FILES)("select touches from channel_days order by date") == [
        (7,),
        (1,),
    ]


def test_many_files_at_once(tmp_path):
    (tmp_path / "0.csv").write_text(HEADER + "ann,2026-01-01 10:00,email,0\n")
    build_marts(tmp_path, FILES)
    for number in range(1, 61):
        (tmp_path / f"{number}.csv").write_text(HEADER + f"p{number},2026-01-02 10:00,email,0\n")
    query = build_marts(tmp_path, FILES)
    assert query("select count(*), (select sum(touches) from channel_days) from journeys") == [
        (61, 61)
    ]


def test_a_late_channel_that_renumbers_the_others_leaves_their_journeys_right(tmp_path):
    (tmp_path / "1.csv").write_text(HEADER + "ann,2026-01-05,email,0\n")
    build_marts(tmp_path, FILES)
    (tmp_path / "2.csv").write_text(HEADER + "bob,2026-01-01,video,0\n")
    journeys = build_marts(tmp_path, FILES)("select user_id, path from journeys order by 1")
    assert journeys == [("ann", "email"), ("bob", "video")]


def test_an_own_model_may_let_a_new_file_change_what_old_ones_hold(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "stg_events.sql").write_text(
        "select * from ({{ pathcredit.staged_table(source('raw', 'events')) }}) "
        "qualify count(*) over (partition by channel) < 3"
    )
    rows = "ann,2026-01-01,email,0\nbob,2026-01-02,spam,0\ncem,2026-01-02,spam,0\n"
    (tmp_path / "1.csv").write_text(HEADER + rows)
    assert len(build_marts(tmp_path, FILES)("from journeys")) == 3
    (tmp_path / "2.csv").write_text(HEADER + "dan,2026-01-03,spam,0\n")
    query = build_marts(tmp_path, FILES)
    assert query("select user_id from journeys") == [("ann",)]
    assert query("select channel, touches from channel_days") == [("email", 1)]


def test_journeys_built_while_models_upstream_were_stale_are_not_trusted(tmp_path):
    (tmp_path / "1.csv").write_text(HEADER + "ann,2026-01-01,email,0\n")
    build_marts(tmp_path, FILES)
    (tmp_path / "2.csv").write_text(HEADER + "bob,2026-01-02,video,0\n")
    build_marts(tmp_path, FILES, only=["raw_events", "int_files", "int_journeys"])
    journeys = build_marts(tmp_path, FILES)("select user_id, path from journeys order by 1")
    assert journeys == [("ann", "email"), ("bob", "video")]
