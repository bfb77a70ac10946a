"""The image and the compose file agree with the program. None of this needs Docker."""

import json
import re
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import typer
import yaml

from tactful.bots import BotSettings
from tactful.cli import app
from tactful.serving.process import CLEAN_UP_SECONDS
from tactful.settings import Settings

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
PROGRAMS = {name: each for name, each in COMPOSE["services"].items() if "build" in each}
# The last of each instruction, which is the one that counts.
IMAGE = dict(
    re.findall(r"(?m)^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""))
)


def test_the_build_is_given_the_package_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]}
    needed |= {project["project"]["readme"], "LICENSE", "pyproject.toml", "requirements.txt"}
    rules = re.findall(r"(?m)^[^#\n].*", (ROOT / ".dockerignore").read_text())
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed


@pytest.mark.parametrize("name", ["tactful", "slack", "discord"])
def test_a_service_runs_a_real_command_with_real_settings_and_not_as_root(name):
    service = PROGRAMS[name]
    command, *arguments = (re.sub(r"\$\{\w+:-(.*)\}", r"\1", word) for word in service["command"])
    typer.main.get_command(app).commands[command].make_context(command, arguments)
    fields = Settings.model_fields | BotSettings.model_fields
    assert set(service["environment"]) <= {f"TACTFUL_{field.upper()}" for field in fields}
    longest = fields["shutdown_seconds"].default + 2 * CLEAN_UP_SECONDS
    assert int(service["stop_grace_period"].removesuffix("s")) > longest
    assert service.get("profiles") == (None if name == "tactful" else [name])
    assert "user" not in service and int(IMAGE["USER"].split(":")[0]) > 0


def test_redis_is_durable_and_out_of_reach():
    redis = COMPOSE["services"]["redis"]
    options = dict(zip(redis["command"][1::2], redis["command"][2::2], strict=True))
    assert (options["--appendonly"], options["--appendfsync"]) == ("yes", "always")
    assert redis["volumes"] == ["redis:/data"]
    assert "ports" not in redis
    assert all(COMPOSE["networks"][network]["internal"] for network in redis["networks"])
    assert all(set(redis["networks"]) < set(each["networks"]) for each in PROGRAMS.values())


@pytest.mark.parametrize(("status", "exit_code"), [(200, 0), (503, 1)])
def test_the_health_check_follows_healthz(status, exit_code):
    class Health(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(status if self.path == "/healthz" else 404)
            self.end_headers()

    _, flag, program = json.loads(IMAGE["HEALTHCHECK"].partition("CMD")[2])
    assert program.count(IMAGE["EXPOSE"]) == 1
    with HTTPServer(("127.0.0.1", 0), Health) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        program = program.replace(IMAGE["EXPOSE"], str(server.server_port))
        result = subprocess.run([sys.executable, flag, program], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (exit_code, b"")
