"""Times each model inside `pathcredit run`, with its default intervals, scores and tables.

python -m benchmarks.each_model [--journeys 10000 1000000] [--channels 12 200] [--models a,b]
"""

import argparse
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from attribution_assets.models import registered_models

_DAYS = 90


def event_log(journeys: int, channels: int, seed: int) -> pa.Table:
    """A journey per person, of 5 touches on average. About one in ten converts."""
    random = np.random.default_rng(seed)
    lengths = random.geometric(0.2, journeys)
    firsts, lasts = lengths.cumsum() - lengths, lengths.cumsum() - 1
    popularity = np.arange(1, channels + 1) ** -0.7
    codes = random.choice(channels, lengths.sum(), p=popularity / popularity.sum())
    days = random.exponential(1.0, len(codes)).cumsum()
    days += np.repeat(random.uniform(0, _DAYS, journeys) - days[firsts], lengths)
    pull = np.add.reduceat(random.uniform(0.005, 0.04, channels)[codes], firsts)
    buyers = np.flatnonzero(random.random(journeys) > np.exp(-pull))
    days = np.append(days, days[lasts[buyers]] + random.exponential(1.0, len(buyers)))
    is_purchase = np.arange(len(days)) >= len(codes)
    names = pa.array([*(f"channel {code}" for code in range(channels)), None])
    events = {
        "user_id": np.append(np.repeat(np.arange(journeys), lengths), buyers),
        "timestamp": np.datetime64("2026-01-01", "us") + (days * 864e8).astype("timedelta64[us]"),
        "channel": names.take(np.append(codes, np.full(len(buyers), channels))),
        "event_type": pa.array(["click", "purchase"]).take(is_purchase.astype(np.int8)),
        "value": is_purchase * random.lognormal(4, 0.6, len(days)),
    }
    return pa.table(events)


def seconds(journeys: int, channels: int, models: str, seed: int) -> dict[str, str]:
    """As the run's progress reports them, one model at a time."""
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder, "events.parquet")
        pq.write_table(event_log(journeys, channels, seed), events)
        command = [sys.executable, "-m", "dagster_project.cli", "run", folder, "--models", models]
        command += ["--events", str(events), "--set", "report.enabled=false"]
        command += ["--set", "engine.threads=1"]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode or "failed" in finished.stderr:
        sys.exit(finished.stderr)
    return dict(re.findall(r"^(\w+) \(([\d.]+ s)\)$", finished.stderr, re.MULTILINE))


def main() -> None:
    installed = [name for name, m in registered_models().items() if not m().missing_requirement()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journeys", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--channels", type=int, nargs="+", default=[12, 200])
    parser.add_argument("--models", default=",".join(installed))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    columns = {
        f"{journeys:,} journeys, {channels} channels": seconds(
            journeys, channels, options.models, options.seed
        )
        for journeys, channels in product(options.journeys, options.channels)
    }
    print(f"| Model | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for model in options.models.split(","):
        print(f"| `{model}` | {' | '.join(times[model] for times in columns.values())} |")


if __name__ == "__main__":
    main()
