"""Runs Dagster's code server, web server and daemon for one workspace, and stops them together."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from filelock import FileLock, Timeout

from attribution_assets.errors import InputError
from dagster_project.instance import open_instance
from dagster_project.resources import locked
from dagster_project.settings_file import read_settings
from dagster_project.workspace import WORKSPACE_VARIABLE, Workspace

HOST = "127.0.0.1"
_LOCATION = "pathcredit"
_RELOAD = f"""mutation {{
    reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }}
}}"""
_STOP_SECONDS = 20

progress = logging.getLogger("pathcredit")


def serve(workspace: Workspace, port: int) -> None:
    """Returns when interrupted or terminated."""
    read_settings(workspace)
    _check_port(port)
    with locked(workspace), open_instance(workspace) as instance:
        home = Path(instance.root_directory)
    environment = {**os.environ, "DAGSTER_HOME": str(home), WORKSPACE_VARIABLE: str(workspace.root)}
    # A shell ignores SIGINT for background jobs, and Dagster's processes would inherit that.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(FileLock(workspace.private() / "ui.lock", blocking=False))
        except Timeout:
            raise InputError(f"`pathcredit ui` is already running for {workspace.root}.") from None

        def start(script: str, *arguments: str) -> subprocess.Popen[bytes]:
            command = [*_console_script(script), *arguments, "--log-level", "warning"]
            return stack.enter_context(_process(command, environment, home))

        # A socket's path may only be short, and a workspace's may be long.
        code_socket = Path(stack.enter_context(TemporaryDirectory())) / "code"
        locations = home / "workspace.yaml"
        server = {"socket": str(code_socket), "location_name": _LOCATION}
        locations.write_text(yaml.safe_dump({"load_from": [{"grpc_server": server}]}))
        code = start(
            *("dagster", "code-server", "start", "--socket", str(code_socket)),
            *("-m", "dagster_project.definitions", "--location-name", _LOCATION),
        )
        while not code_socket.exists() and code.poll() is None:
            time.sleep(0.1)
        web = start("dagster-webserver", "-w", str(locations), "-h", HOST, "-p", str(port))
        daemon = start("dagster-daemon", "run", "-w", str(locations))
        _watch(workspace, port, [code, web, daemon])


def _console_script(name: str) -> list[str]:
    """On this Python, whatever PATH holds. -P keeps modules of the current folder out."""
    script = entry_points(group="console_scripts")[name]
    return [sys.executable, "-Pc", f"from {script.module} import {script.attr}; {script.attr}()"]


def _watch(workspace: Workspace, port: int, processes: list[subprocess.Popen[bytes]]) -> None:
    """Reloads the definitions when the settings or the workspace's dbt models change."""
    loaded, is_announced = _definition_files(workspace), False
    while all(process.poll() is None for process in processes):
        time.sleep(0.5)
        with suppress(OSError):  # The web server is still starting, or a file is being replaced.
            if not is_announced:
                _graphql(port, "{ version }")
                print(f"Dagster is at http://{HOST}:{port}. Ctrl+C stops it.", flush=True)
                is_announced = True
            if (found := _definition_files(workspace)) != loaded:
                _graphql(port, _RELOAD)
                loaded = found
                progress.info("Reloaded the settings and models.")
    raise RuntimeError("One of Dagster's processes has ended. Its output is above.")


def _definition_files(workspace: Workspace) -> dict[Path, int]:
    files = [workspace.settings_file, *workspace.user_models.rglob("*")]
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


def _graphql(port: int, query: str) -> None:
    connection = HTTPConnection(HOST, port, timeout=120)
    try:
        body = json.dumps({"query": query})
        connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
        connection.getresponse().read()
    finally:
        connection.close()


def _check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Try --port.") from None


@contextmanager
def _process(
    command: list[str], environment: dict[str, str], folder: Path
) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, env=environment, cwd=folder, stdout=sys.stderr)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        process.kill()
