import pytest

from dagster_project.engine_settings import EngineSettings
from dagster_project.warehouse.duckdb_engine import bulk_connection
from dagster_project.warehouse.memory import release_duckdb, room_to_write
from dagster_project.workspace import Workspace


@pytest.mark.parametrize(("limit", "to_write"), [(4e9, 2e9), (1.5e9, 1e9), (2e8, 2e8)])
def test_a_lowered_limit_is_never_tiny_or_above_the_users_and_comes_back(tmp_path, limit, to_write):
    settings = EngineSettings(memory_limit=f"{limit / 1e6:.0f}MB")
    with bulk_connection(Workspace.at(tmp_path), settings) as connection:

        def now():
            text = "select parse_formatted_bytes(current_setting('memory_limit'))"
            return connection.sql(text).fetchall()[0][0]

        before = now()
        release_duckdb(connection, settings)
        with room_to_write(connection, settings):
            assert now() == pytest.approx(to_write, rel=0.06)
        assert now() == before
