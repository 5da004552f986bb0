"""Whatever happens to the files, patching the stored journeys equals building them anew."""

import random
import shutil
from datetime import date, timedelta

import pytest

from tests.dbt import journey_rules as rules
from tests.pipeline import build_marts

COMPARED = (
    "select * from journeys",
    "select * from journey_touches",
    "select * from paths",
    "select * from converted_journeys",
    "select * from findings",
    "select * from channel_days",
    "select * from period",
)


class Arrivals:
    def __init__(self, folder, rng):
        self.folder, self.rng, self.as_of = folder, rng, None
        self.waiting = sorted(rules.random_events(rng, people=150), key=lambda e: e.timestamp)
        self.settings = {"inputs": {"events": "events"}, "journeys": {"lookback_days": 4}}
        (folder / "events").mkdir(parents=True)
        self.written = {}
        self.new_day()
        self.new_day()

    def write(self, name, events):
        self.written[name] = events
        rules.write_events(self.folder / "events" / name, events)

    def take(self, start, count):
        taken, self.waiting[start : start + count] = self.waiting[start : start + count], []
        return taken

    def new_day(self):
        # Some events are held back, to come late.
        self.write(f"day-{len(self.waiting):04}.csv", self.take(20, 120))

    def late_events(self):
        self.write(f"a-late-{len(self.waiting)}.csv", self.take(0, 20))

    def rewritten_file(self):
        name = self.rng.choice(sorted(self.written))
        self.write(name, [event for event in self.written[name] if self.rng.random() < 0.8])

    def deleted_file(self):
        self.new_day()
        name = self.rng.choice(sorted(self.written))
        (self.folder / "events" / name).unlink()
        del self.written[name]

    def same_file_twice(self):
        name = self.rng.choice(sorted(self.written))
        self.write(f"copy-{name}", self.written[name])

    def login_merges_people(self):
        people = sorted({event.user_id for events in self.written.values() for event in events})
        links = "".join(f"{device},{self.rng.choice(people[:9])}\n" for device in people[-20:])
        (self.folder / "links.csv").write_text(f"anonymous_id,user_id\n{links}")
        header = "anonymous_id,timestamp,channel,conversion\n"
        visits = "".join(f"{device},2026-01-02,search,0\n" for device in people[-20:])
        (self.folder / "visits.csv").write_text(header + visits)
        if self.settings["inputs"]["events"] != "events":
            self.settings["inputs"]["identities"] = "links.csv"
        self.settings["inputs"]["events"] = ["events", "visits.csv"]

    def changed_setting(self):
        self.settings["journeys"]["lookback_days"] = self.rng.choice([1, 2, 6])

    def other_as_of(self):
        self.as_of = None if self.as_of else date(2026, 1, 3) + timedelta(self.rng.randint(0, 3))


CHANGES = [
    *["new_day", "late_events", "rewritten_file", "deleted_file", "same_file_twice"],
    *["login_merges_people"] * 2,
    *["other_as_of"] * 2,
    "changed_setting",
]


@pytest.mark.parametrize(
    ("seed", "changes"),
    [
        (0, ["late_events", "deleted_file"]),
        *(pytest.param(seed, None, marks=pytest.mark.slow) for seed in (1, 2)),
    ],
)
def test_incremental_equals_full(tmp_path, seed, changes):
    rng = random.Random(seed)
    kept, fresh = tmp_path / "kept", tmp_path / "fresh"
    arrivals = Arrivals(kept, rng)
    build_marts(kept, arrivals.settings)
    for change in changes or rng.sample(CHANGES, len(CHANGES)):
        getattr(arrivals, change)()
        patched = build_marts(kept, arrivals.settings, arrivals.as_of)
        shutil.rmtree(fresh, ignore_errors=True)
        shutil.copytree(kept, fresh, ignore=shutil.ignore_patterns(".pathcredit"))
        full = build_marts(fresh, arrivals.settings, arrivals.as_of)
        for sql in COMPARED:
            assert patched(f"{sql} order by all") == full(f"{sql} order by all"), (change, sql)


def test_only_affected_people_are_built_again(tmp_path):
    header = "user_id,timestamp,channel,conversion\n"
    (tmp_path / "1.csv").write_text(header + "quiet,2026-01-01,email,0\nbusy,2026-01-01,email,0\n")
    settings = {"inputs": {"events": "*.csv"}}
    marked = "update int_journeys set conversion_id = 'not rebuilt' returning user_id"
    assert len(build_marts(tmp_path, settings)(marked)) == 2
    (tmp_path / "2.csv").write_text(header + "busy,2026-01-02,search,0\n")
    assert build_marts(tmp_path, settings)(
        "select user_id, path, conversion_id from journeys order by 1"
    ) == [("busy", "email > search", None), ("quiet", "email", "not rebuilt")]


def test_a_new_login_merges_two_stored_people(tmp_path):
    header = "anonymous_id,user_id,timestamp,channel,conversion\n"
    (tmp_path / "1.csv").write_text(
        header + "phone,,2026-01-01,video,0\npc,ann,2026-01-02,search,1\n"
    )
    settings, journeys = {"inputs": {"events": "*.csv"}}, "select user_id, path from journeys"
    assert set(build_marts(tmp_path, settings)(journeys)) == {("phone", "video"), ("ann", "search")}
    (tmp_path / "2.csv").write_text(header + "phone,ann,2026-01-03,email,0\n")
    merged = build_marts(tmp_path, settings)(journeys)
    assert sorted(merged) == [("ann", "email"), ("ann", "video > search")]
