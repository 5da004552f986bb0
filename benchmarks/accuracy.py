"""Misplaced credit of every model, and of ChannelAttribution and DP6, on every simulated world.

    python -m benchmarks.accuracy [PEERS_PYTHON] [--seeds 201] [--worlds additive] [--users N]

PEERS_PYTHON has ChannelAttribution, marketing-attribution-models, pandas and pyarrow. Each world
goes through `pathcredit run`, and the peers get that run's paths. Misplaced credit is half the sum
of the absolute differences between credited and true channel shares. With `--models incremental`
alone, it also counts the channels whose truth lies inside the interval.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from attribution_assets.models import registered_models
from attribution_assets.paths import BASELINE, UNATTRIBUTED
from attribution_assets.simulation import WORLDS, Simulation
from attribution_assets.simulation.files import write_inputs
from benchmarks.timing import PATHCREDIT

SETTINGS = ["--set", "segments=[]", "--set", "report.enabled=false"]
FOLLOWS_INTENT = {"brand_search": "Brand Search", "retargeting": "Retargeting"}
CALIBRATED = "incremental with one lift test"
BEST_PEER, BEST_WITHOUT_DIRECT = "Best peer", "Best peer, Direct's credit left out"


def run(folder: Path, models: list[str], *options: object) -> pd.DataFrame:
    arguments = ["run", folder, "--models", ",".join(models), *SETTINGS, *options]
    done = subprocess.run([*PATHCREDIT, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    with duckdb.connect(folder / "results.duckdb", read_only=True) as results:
        results.sql("from paths").to_parquet(str(folder / "paths.parquet"))
        return results.sql("from channel_attribution").df().set_index(["model", "channel"])


def peers(python: str, folder: Path) -> dict[str, pd.Series]:
    script, output = Path(__file__).with_name("accuracy_peers.py"), folder / "peers.json"
    command = [python, script, folder / "paths.parquet", output]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return {name: pd.Series(credit) for name, credit in json.loads(output.read_text()).items()}


def lift_test(simulation: Simulation, channel: str, truth: pd.Series, total: float) -> pd.DataFrame:
    """What withholding the channel from half of the people would find, with its luck."""
    error, days = 2 * total**0.5, simulation.spend()["date"].to_pylist()
    found = np.random.default_rng(simulation.seed).normal(truth[channel], error)
    test = {"channel": channel, "start": days[0], "end": days[-1]}
    return pd.DataFrame([test | {"incremental_conversions": found, "standard_error": error}])


def of_channels(credit: pd.Series) -> pd.Series:
    return credit.drop([BASELINE, UNATTRIBUTED], errors="ignore")


def misplaced(credit: pd.Series, truth: pd.Series) -> float:
    """Where nothing has an effect, all credit to channels is misplaced."""
    channels = of_channels(credit)
    if not truth.any():
        return channels.sum() / credit.sum()
    return (channels / channels.sum()).sub(truth / truth.sum(), fill_value=0).abs().sum() / 2


def measure(simulation: Simulation, options: argparse.Namespace, folder: Path) -> dict[str, float]:
    write_inputs(simulation, folder, "parquet")
    truth = simulation.truth().to_pandas().set_index("channel")["conversions"]
    truth = of_channels(truth).clip(lower=0)
    rows = run(folder, options.models, "--set", f"intervals.enabled={len(options.models) == 1}")
    errors = {name: misplaced(rows.loc[name, "conversions"], truth) for name in options.models}
    if options.peers_python:
        theirs = peers(options.peers_python, folder)
        errors |= {name: misplaced(credit, truth) for name, credit in theirs.items()}
        errors[BEST_PEER] = min(errors[name] for name in theirs)
        errors[BEST_WITHOUT_DIRECT] = min(
            misplaced(x.drop("Direct"), truth) for x in theirs.values()
        )
    if channel := FOLLOWS_INTENT.get(simulation.world.name):
        total = rows.loc[options.models[0], "conversions"].sum()
        lift_test(simulation, channel, truth, total).to_csv(folder / "lift.csv", index=False)
        rows = run(folder, ["incremental"], "--lift-tests", folder / "lift.csv")
        errors[CALIBRATED] = misplaced(rows.loc["incremental", "conversions"], truth)
    if options.models != ["incremental"]:
        return errors
    own = rows.loc["incremental"].loc[truth.index]
    true_credit = truth * own["conversions"].sum() / (truth.sum() or 1)
    covered = true_credit.between(own["conversions_low"], own["conversions_high"])
    return errors | {"Channels inside incremental's interval": covered.mean()}


def markdown(table: pd.DataFrame) -> str:
    cells = table.map(lambda share: "" if pd.isna(share) else f"{100 * share:.1f}")
    rows = [["%", *table.columns], ["---", *["--:"] * table.shape[1]], *cells.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers_python", nargs="?")
    parser.add_argument("--worlds", nargs="+", default=[name for name in WORLDS if name != "shop"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[201])
    parser.add_argument("--users", type=int, default=150_000)
    parser.add_argument("--models", nargs="+", default=list(registered_models()))
    options = parser.parse_args()

    found = {}
    for seed in options.seeds:
        for name in options.worlds:
            with tempfile.TemporaryDirectory() as folder:
                simulation = Simulation(WORLDS[name], options.users, seed)
                found[name, seed] = measure(simulation, options, Path(folder))
            print(name, seed, json.dumps(found[name, seed]), file=sys.stderr, flush=True)
    by_world = pd.DataFrame(found).T.groupby(level=0, sort=False)
    table = by_world.mean().T
    if len(options.seeds) > 1:
        worst = by_world.max().T.filter(regex="^incremental", axis=0)
        table = pd.concat([table, worst.add_suffix(", worst seed", axis=0)])
    print(markdown(table))


if __name__ == "__main__":
    main()
