"""Replays the default plan in simulated worlds, beside the best plan within the same limits.

    python -m benchmarks.budget [--worlds additive funnel] [--seeds 301 302] [--pay-per-click]

Each world goes through `pathcredit run`. Plans are then judged on a larger crowd of the same world,
by the conversions that they add. The best plan is found by replaying, with no use of the product.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
from scipy.optimize import minimize

from attribution_assets.simulation import Outcome, Simulation, world_named
from attribution_assets.simulation.files import write_inputs
from benchmarks.timing import PATHCREDIT

WITHOUT_HIDDEN_INTENT = (
    *("additive", "multiplicative", "funnel", "visits", "closing", "closing_row"),
    *("seasonal", "activity", "leaving"),
)
LIMITS = (0.5, 1.5)
SETTINGS = [
    "--models",
    "incremental,last_touch",
    "--set",
    "segments=[]",
    "--set",
    "report.enabled=false",
]
COLUMNS = (
    *("World", "Seed", "Best plan", "Our plan", "Captured", "Captured by last-touch ROAS"),
    *("Curves fitted", "Value gained", "Predicted", "Inside the interval"),
)


class Judge:
    def __init__(self, simulation: Simulation) -> None:
        paid = [channel for channel in simulation.world.channels if channel.price]
        self.names = [channel.name for channel in paid]
        self.elasticities = np.array([channel.elasticity for channel in paid])
        spend = simulation.spend().to_pandas().groupby("channel")["spend"].sum()[self.names]
        self.shares = (spend / spend.sum()).to_numpy()
        self._replay = cache(lambda x: simulation.replay(dict(zip(self.names, x, strict=True))))

    def outcome(self, scales: np.ndarray) -> Outcome:
        return self._replay(tuple(scales.round(6)))

    def gain(self, scales: np.ndarray, measure: str = "conversions") -> float:
        today = self.outcome(np.ones(len(scales)))
        return getattr(self.outcome(scales), measure) - getattr(today, measure)

    def best_gain(self) -> float:
        """Traces each channel's curve, optimises, and traces the slopes again from that plan."""
        today, points = np.ones(len(self.names)), (LIMITS[0], 1.0, LIMITS[1])
        curves = [
            np.polynomial.Polynomial.fit(
                np.power(points, elasticity),
                [self.gain(moved(today, place, point)) for point in points],
                deg=2,
            )
            for place, elasticity in enumerate(self.elasticities)
        ]
        first = self._optimum(curves)
        for place, elasticity in enumerate(self.elasticities):
            other = LIMITS[0] if first[place] > 1 else LIMITS[1]
            ends = np.power([first[place], other], elasticity)
            seen = self.gain(moved(first, place, other)) - self.gain(first)
            miss = seen - np.diff(curves[place](ends))[0]
            line = np.polynomial.Polynomial([0, miss / np.diff(ends)[0]])
            curves[place] = curves[place].convert() + line
        return max(self.gain(first), self.gain(self._optimum(curves)))

    def _optimum(self, curves: list[np.polynomial.Polynomial]) -> np.ndarray:
        def loss(scales: np.ndarray) -> float:
            reach = scales**self.elasticities
            return -sum(curve(x) for curve, x in zip(curves, reach, strict=True)) / 1000

        keeps_total = {"type": "eq", "fun": lambda scales: scales @ self.shares - 1}
        start = np.ones(len(curves))
        return minimize(loss, start, bounds=[LIMITS] * len(curves), constraints=keeps_total).x


def moved(scales: np.ndarray, place: int, scale: float) -> np.ndarray:
    return np.where(np.arange(len(scales)) == place, scale, scales)


def measure(simulation: Simulation, judge: Judge, folder: Path) -> tuple[list[str], float]:
    write_inputs(simulation, folder, "parquet")
    # A full step makes the roi strategy "in proportion to ROAS"; optimal ignores it.
    command = [*PATHCREDIT, "run", str(folder), *SETTINGS, "--set", "budget.step=1"]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        sys.exit(done.stderr)
    with duckdb.connect(folder / "results.duckdb", read_only=True) as results:
        rows = (
            results.sql("from budget_allocation").df().set_index(["strategy", "model", "channel"])
        )
        total = results.sql("from budget_summary").df().iloc[0]
        bases = results.sql("select basis from channel_returns where model = 'incremental'").df()
    scales = (rows["recommended_spend"] / rows["current_spend"]).sort_index()
    planned = scales["optimal", "incremental"][judge.names].to_numpy()
    by_roi = scales["roi", "last_touch"][judge.names].to_numpy()

    gain, today = judge.gain(planned), judge.outcome(np.ones(len(planned)))
    best = max(judge.best_gain(), gain)
    value = judge.gain(planned, "value") * total["current_spend"] / today.spend
    low, high = total["expected_value_change_low"], total["expected_value_change_high"]
    cells = [
        *(f"{each / today.conversions:+.1%}" for each in (best, gain)),
        *(f"{each / best:.0%}" for each in (gain, judge.gain(by_roi))),
        f"{(bases['basis'] == 'fitted').sum()}/{len(bases)}",
        *(f"{each:,.0f}" for each in (value, total["expected_value_change"])),
        "yes" if low <= value <= high else "no",
    ]
    return cells, gain / best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", nargs="+", default=WITHOUT_HIDDEN_INTENT)
    parser.add_argument("--seeds", nargs="+", type=int, default=[301])
    parser.add_argument("--users", type=int, default=150_000)
    parser.add_argument("--judged-users", type=int, default=300_000)
    parser.add_argument("--pay-per-click", action="store_true")
    options = parser.parse_args()

    print("|", " | ".join(COLUMNS), "|\n| ---", "| --: " * (len(COLUMNS) - 1) + "|")
    captured = []
    for seed in options.seeds:
        for name in options.worlds:
            world = replace(world_named(name), pays_per_click=options.pay_per_click)
            judge = Judge(Simulation(world, options.judged_users, seed))
            with tempfile.TemporaryDirectory() as folder:
                cells, share = measure(Simulation(world, options.users, seed), judge, Path(folder))
            print("|", " | ".join([name, str(seed), *cells]), "|", flush=True)
            captured.append(share)
    print(f"\nCaptured: mean {np.mean(captured):.1%}, least {min(captured):.1%}")


if __name__ == "__main__":
    main()
