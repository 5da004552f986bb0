"""Times the incremental model, a what-if plan and the profit study.

    python -m benchmarks.decisions [--users 2050000] [--repeats 30]

The default is a simulated log of 10 million events. A first run builds the journeys, so that the
second pays only for incremental: its two marts, its fit and intervals, and publishing again.
"""

import argparse
import re
import tempfile
from pathlib import Path

from attribution_assets.simulation import Simulation, world_named
from attribution_assets.simulation.files import write_inputs
from benchmarks.timing import PATHCREDIT, timed

SETTINGS = ["--set", "segments=[]", "--set", "report.enabled=false"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=2_050_000)
    parser.add_argument("--repeats", type=int, default=30, help="of the study")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        events = write_inputs(
            Simulation(world_named("closing"), options.users, 0), folder, "parquet"
        )
        timed(*PATHCREDIT, "run", folder, "--models", "last_touch", *SETTINGS)
        whole = timed(*PATHCREDIT, "run", folder, "--models", "incremental", *SETTINGS)
        progress = "".join(line for _, line in whole.lines)
        (fit,) = re.findall(r"\bincremental \(([\d.]+) s\)", progress)
        plan = timed(*PATHCREDIT, "plan", folder)
        study = timed(*PATHCREDIT, "study", "--to", folder / "study", "--repeats", options.repeats)
    rows = {
        f"`incremental` on {events:,} events: reading, fit, intervals, every grain": float(fit),
        "The whole `run` that adds it: start-up, its marts, the budget, publishing": whole.seconds,
        "`pathcredit plan` on those results": plan.seconds,
        f"`pathcredit study`, {options.repeats} repeats": study.seconds,
    }
    print("| Work | Seconds |\n| --- | --: |")
    for work, seconds in rows.items():
        print(f"| {work} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
