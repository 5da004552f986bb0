import dagster as dg
import pytest

from attribution_assets.errors import InputError
from dagster_project.definitions import build_definitions, defs
from dagster_project.instance import open_instance
from dagster_project.settings_file import read_settings
from dagster_project.workspace import Workspace
from tests.operations.shop import open_shop
from tests.pipeline import REPOSITORY, credit, run


def graph_of(folder):
    workspace = Workspace.at(folder)
    return build_definitions(workspace, read_settings(workspace)).resolve_asset_graph()


def test_the_definitions_merge_into_another_deployment(tmp_path, monkeypatch):
    monkeypatch.setenv("PATHCREDIT_WORKSPACE", str(open_shop(tmp_path)))
    theirs = dg.Definitions(assets=[dg.AssetSpec("dashboard", deps=["results"])])
    dg.Definitions.validate_loadable(dg.Definitions.merge(theirs, defs()))


def test_every_asset_is_described_and_versioned(tmp_path):
    run(open_shop(tmp_path))
    graph = graph_of(tmp_path)
    with open_instance(Workspace.at(tmp_path)) as instance:
        for key in graph.materializable_asset_keys:
            node = graph.get(key)
            assert node.description, key
            assert node.code_version, key
            assert node.group_name != "default", key
            made = instance.get_latest_materialization_event(key).asset_materialization
            assert made.tags["dagster/data_version_is_user_provided"] == "true", key
        for name in ("raw_events", "paths", "markov", "budget_allocation", "results"):
            made = instance.get_latest_materialization_event(dg.AssetKey(name))
            shown = made.asset_materialization.metadata
            assert {"dagster/column_schema", "dagster/row_count", "preview"} <= set(shown), name


def test_the_workspaces_models_add_to_ours_or_replace_them(tmp_path):
    (models := open_shop(tmp_path) / "models").mkdir()
    (models / "channel_spend.sql").write_text(
        "select channel, channel_id, 2 * sum(spend) as spend "
        "from {{ ref('int_spend') }} group by all"
    )
    (models / "buyers.sql").write_text("select distinct user_id from {{ ref('journeys') }}")
    query = run(tmp_path)
    assert query("select sum(spend) from channel_roi where model = 'linear'") == [(240,)]
    assert graph_of(tmp_path).get(dg.AssetKey("buyers")).parent_keys == {dg.AssetKey("journeys")}

    (models / "buyers.sql").write_text("select nonsense from {{ ref('journeys') }}")
    with pytest.raises(InputError, match=r"(?s)buyers in models/ failed.*nonsense"):
        run(tmp_path)
    assert credit(query, "last_touch") == {"email": 2}


def test_models_in_threads_give_what_they_give_one_by_one(tmp_path):
    found = [
        run(
            tmp_path / str(threads),
            *("--events", REPOSITORY / "data" / "events.csv", "--set", f"engine.threads={threads}"),
            *("--set", "report.enabled=false", "--set", "intervals.resamples=10"),
        )("select model, channel, value, value_low from channel_attribution order by 1, 2")
        for threads in (1, 4)
    ]
    assert len({row[0] for row in found[0]}) == 16
    for one, other in zip(*found, strict=True):
        assert one[:2] == other[:2]
        assert one[2:] == pytest.approx(other[2:])
