"""Ways for tests to run the real pipeline, from the quickest to the most complete."""

import subprocess
import sys
from pathlib import Path

import dagster as dg
import duckdb

from attribution_assets.assets.step import STORE
from dagster_project.assets.dbt_models import dbt_model_assets
from dagster_project.assets.inputs import input_assets
from dagster_project.cli.main import app
from dagster_project.jobs import run_config
from dagster_project.resources import store_resource
from dagster_project.settings_file import validate
from dagster_project.warehouse.connect import connect
from dagster_project.warehouse.dbt_project import DbtProject
from dagster_project.workspace import Workspace

REPOSITORY = Path(__file__).parents[1]
CASES = REPOSITORY / "tests" / "cases"
SHARED_DATA = REPOSITORY.parent / "shared" / "data"
PATHCREDIT = [sys.executable, "-m", "dagster_project.cli"]


def build_marts(folder, settings, as_of=None, features=(), only=None):
    """Loads and runs dbt, with settings as a dict. Returns a function that queries the marts."""
    workspace, valid = Workspace.at(folder), validate(settings)
    models = dbt_model_assets(DbtProject(workspace, valid.engine), valid, features)
    dg.materialize(
        [input_assets(valid), models],
        selection=only,
        resources={STORE: store_resource(workspace, valid)},
        run_config={
            **run_config(as_of),
            "loggers": {"console": {"config": {"log_level": "ERROR"}}},
        },
    )

    def query(sql):
        with connect(workspace.private("work") / "work.duckdb") as work:
            return work.sql(sql).fetchall()

    return query


def run(folder, *options):
    """`pathcredit run` in this process. Returns a function that queries the results."""
    app(["run", str(folder), *map(str, options)], standalone_mode=False)
    return results_of(folder)


def command(*arguments, **options):
    """The command in a process of its own."""
    return subprocess.run(
        [*PATHCREDIT, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def results_of(folder):
    def query(sql):
        with duckdb.connect(str(Path(folder) / "results.duckdb"), read_only=True) as results:
            return results.sql(sql).fetchall()

    return query


def credit(query, model, measure="conversions"):
    """The channels to which the model gives anything."""
    return dict(
        query(
            f"select channel, {measure} from channel_attribution "
            f"where model = '{model}' and {measure} <> 0"
        )
    )
