"""Every speed target, side by side with the peers. `make bench` runs this.

    python -m benchmarks.speed --peers PYTHON [--only PART ...] [--events N] [--seed S]

The parts are models, pipeline, scale and days. The last two run on ten times the events: by default
100 million, which needs 25 GB of disk. Inputs are kept in benchmarks/.work.
The exit status is 1 if results disagree.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.models import difference
from benchmarks.timing import PATHCREDIT, Timing, print_head, print_row, print_stages, timed

HERE = Path(__file__).parent
WORK = HERE / ".work"
PARTS = ("models", "pipeline", "scale", "days")
DAYS_IN_A_ROW = 7
LIGHT = (
    *("--models", "first_touch,last_touch,linear,markov"),
    *("--set", "intervals.enabled=false", "--set", "report.enabled=false"),
)
LIMITED = ("--set", "engine.memory_limit=4GB")
QUERIES = (
    "from channel_attribution",
    "select model, campaign, sum(value) from campaign_attribution group by all order by 3 desc",
    "select date, channel, sum(value) from daily_attribution where model = 'linear' group by all",
)


def inputs(events: int, seed: int) -> Path:
    """In a process of its own, because a child inherits its parent's peak memory."""
    command = [sys.executable, "-m", "benchmarks.event_log", str(WORK), str(events), str(seed)]
    return Path(subprocess.check_output(command, text=True).strip())


def run(folder: Path, log: Path, *options: object) -> Timing:
    return timed(*PATHCREDIT, "run", folder, "--events", log / "events", *options)


def run_all(folder: Path, log: Path, *options: object) -> Timing:
    return run(folder, log, "--spend", log / "spend.csv", *options)


def credit(folder: Path) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    with duckdb.connect(folder / "results.duckdb", read_only=True) as results:
        rows = results.sql("select model, channel, value from channel_attribution").fetchall()
    for model, channel, value in rows:
        found.setdefault(model, {})[channel] = value
    return found


def is_same(one: dict[str, dict[str, float]], other: dict[str, dict[str, float]]) -> bool:
    return one.keys() == other.keys() and all(difference(one[m], other[m]) < 1e-6 for m in one)


def slowest_query(folder: Path) -> str:
    """Each on a new connection, whose opening is timed too."""
    times = []
    for query in QUERIES:
        started = time.perf_counter()
        with duckdb.connect(folder / "results.duckdb", read_only=True) as results:
            results.sql(query).fetchall()
        times.append(time.perf_counter() - started)
    return f"{1000 * max(times):.0f} ms"


def pipeline(scratch: Path, log: Path, peers: str, stages: dict[str, Timing]) -> bool:
    timed(*PATHCREDIT, "demo", scratch / "first")  # dbt parses the project once per installation.
    stages["demo"] = demo = timed(*PATHCREDIT, "demo", scratch / "demo")
    print_row("`demo` in a new folder", demo, "", "", "about 10 s")
    stages["nothing new"] = again = timed(*PATHCREDIT, "demo", scratch / "demo")
    print_row("The same with nothing new", again, "", "", "about 5 s")

    peer = timed(peers, HERE / "pipeline_peer.py", log / "events", scratch / "peer.json")
    stages["four models"] = light = run(scratch / "light", log, *LIGHT)
    ratio = f"{peer.seconds / light.seconds:.1f}× faster"
    print_row("`run`: three heuristics and Markov", light, peer, ratio, "2× faster")
    stages["every model"] = full = run_all(scratch / "full", log)
    ratio = f"{full.seconds / peer.seconds:.2f}× the time"
    print_row("`run`: every default model, budget, report", full, peer, ratio, "1.5× the time")

    ours, theirs = credit(scratch / "light"), json.loads((scratch / "peer.json").read_text())
    return all(
        difference(ours[model], theirs[model]) <= (0.05 if model == "markov" else 1e-9)
        for model in theirs
    )


def scale(scratch: Path, small: Path, large: Path, stages: dict[str, Timing]) -> bool:
    base = run_all(scratch / "base", small, *LIMITED)
    stages["ten times the events"] = full = run_all(scratch / "large", large, *LIMITED)
    ratio = f"{full.seconds / base.seconds:.1f}× the time"
    print_row("Ten times the events, limit 4 GB", full, base, ratio, "12× the time, 6 GB")
    print_row(
        "The slowest channel or campaign query", slowest_query(scratch / "large"), "", "", "100 ms"
    )
    rebuilt = credit(scratch / "large")
    shutil.rmtree(scratch / "large")

    stages["one new day"] = daily = new_days(scratch / "daily", large, 1)[1]
    ratio = f"{daily.seconds / full.seconds:.2f}× the time"
    print_row("One new day on those 90", daily, full, ratio, "0.33× the time")
    again = run_all(scratch / "daily", scratch / "daily" / "arrived", *LIMITED)
    print_row("Then nothing new", again, "", "", "about 5 s")
    patched = credit(scratch / "daily")
    shutil.rmtree(scratch / "daily")
    return is_same(rebuilt, patched)


def new_days(folder: Path, log: Path, count: int) -> list[Timing]:
    """A full run without the log's last days, and then a run as each of them arrives."""
    files, arrived = sorted((log / "events").iterdir()), folder / "arrived"
    (arrived / "events").mkdir(parents=True)
    (arrived / "spend.csv").hardlink_to(log / "spend.csv")
    timings = []
    for batch in (files[:-count], *([file] for file in files[-count:])):
        for file in batch:
            (arrived / "events" / file.name).hardlink_to(file)
        timings.append(run_all(folder, arrived, *LIMITED))
    return timings


def days(scratch: Path, log: Path, stages: dict[str, Timing]) -> None:
    """Later days cost more than the first, because DuckDB then clears away replaced rows."""
    full, *daily = new_days(scratch / "days", log, DAYS_IN_A_ROW)
    for number, timing in enumerate(daily, 1):
        ratio = f"{timing.seconds / full.seconds:.2f}× the time"
        print_row(f"New day {number} in a row", timing, full, ratio, "")
    stages["the last day in a row"] = daily[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python that has the peers installed")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    agreed, stages = [], {}
    if "models" in options.only:
        command = ["-m", "benchmarks.models", "--peers", options.peers, "--seed", str(options.seed)]
        agreed.append(subprocess.run([sys.executable, *command]).returncode == 0)
    if set(options.only) - {"models"}:
        log = inputs(options.events, options.seed)
        print_head(
            f"Work, on {options.events:,} events", "pathcredit", "Against", "Ratio", "Target"
        )
        with TemporaryDirectory(dir=WORK) as scratch:
            if "pipeline" in options.only:
                agreed.append(pipeline(Path(scratch), log, options.peers, stages))
            if "scale" in options.only:
                large = inputs(10 * options.events, options.seed)
                agreed.append(scale(Path(scratch), log, large, stages))
            if "days" in options.only:
                days(Path(scratch), inputs(10 * options.events, options.seed), stages)
        print_stages(stages)
    print(f"\nThe results {'agree' if all(agreed) else 'DISAGREE'}.")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
