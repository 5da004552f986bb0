"""What people do without pathcredit: journeys by pandas `groupby`, then ChannelAttribution.

    PEERS_PYTHON benchmarks/pipeline_peer.py EVENTS_FOLDER CREDIT.json

It follows the default journey rules, so that the results can be compared.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from ChannelAttribution import heuristic_models, markov_model

MONTH = pd.Timedelta(days=30)
HEURISTICS = {"first_touch": "first_touch", "last_touch": "last_touch", "linear": "linear_touch"}


def path_table(folder: str) -> pd.DataFrame:
    columns = ["user_id", "timestamp", "channel", "conversion", "value"]
    events = pd.read_parquet(folder, columns=columns).sort_values(["user_id", "timestamp"])
    events["journey"] = (
        (events["user_id"] != events["user_id"].shift())
        | (events["conversion"].shift() > 0)
        | (events["timestamp"].diff() > MONTH)
    ).cumsum()
    ended_at = events.groupby("journey")["timestamp"].transform("max")
    kept = events[ended_at - events["timestamp"] <= MONTH].astype({"channel": object})
    by_journey = kept.groupby("journey")
    journeys = by_journey[["conversion", "value"]].sum().astype(float)
    journeys["path"] = by_journey["channel"].agg(" > ".join)
    journeys["lost"] = (journeys["conversion"] == 0).astype(float)
    return journeys.groupby("path", as_index=False).sum()


def main() -> None:
    paths = path_table(sys.argv[1])
    simple = heuristic_models(paths, "path", "conversion", "value").set_index("channel_name")
    chain = markov_model(paths, "path", "conversion", "value", "lost").set_index("channel_name")
    values = {ours: simple[f"{theirs}_value"] for ours, theirs in HEURISTICS.items()}
    values["markov"] = chain["total_conversion_value"]
    Path(sys.argv[2]).write_text(json.dumps({name: dict(v) for name, v in values.items()}))


if __name__ == "__main__":
    main()
