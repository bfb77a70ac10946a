"""`tactful serve` when it has to download its model."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import httpx2
import pytest

from tests.support.program import environment, eventually, launched
from tests.tactful.embedded.local_hub import NAME


@pytest.fixture
def downloading(hub, write_checkpoint, tmp_path, user_cache, redis_url, embedder):
    """A server whose download stands still until `hub.flowing` is set, and a client for it."""

    @contextmanager
    def start(*arguments):
        write_checkpoint(hub.folder, max_position_embeddings=2048)
        hub.flowing.clear()
        (tmp_path / "tactful").mkdir()
        (tmp_path / "tactful" / "embedders").symlink_to(user_cache / "embedders")
        env = environment(model=f"local:{NAME}", redis_url=redis_url)
        env |= {"HF_ENDPOINT": hub.url, "XDG_CACHE_HOME": str(tmp_path)}
        with launched(*arguments, cwd=tmp_path, env=env) as served:
            eventually(lambda: "model.safetensors" in hub.downloads() or served.process.poll())
            [address] = re.findall(r"http://\S+", served.log)
            with httpx2.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield served, client

    return start


def test_the_port_answers_throughout_and_workers_share_the_model(
    downloading, hub, tmp_path, processes_in
):
    with downloading("--workers", "2") as (served, client), ThreadPoolExecutor() as pool:
        assert "<html" in client.get("/").text
        assert client.get("/", headers={"host": "rebound.example"}).status_code == 403
        for method, path in (("GET", "/healthz"), ("POST", "/v1/chat/completions"), ("PUT", "/")):
            response = client.request(method, path)
            assert (response.status_code, response.headers["retry-after"]) == (503, "2")
            assert "x-should-retry" not in response.headers
            error = response.json()["error"]
            assert re.fullmatch(rf"Downloading {NAME}: \d+%", error.pop("message"))
            assert error == {"code": "starting", "type": "server_error", "param": None}

        def poll():
            """Any refused or dropped connection raises."""
            statuses = []
            eventually(
                lambda: statuses.append(client.get("/healthz").status_code) or 200 in statuses[:-10]
            )
            return [status for status, _ in groupby(statuses)]

        pollers = [pool.submit(poll) for _ in range(2)]
        hub.flowing.set()
        served.wait_until_ready()
        assert client.get("/healthz").status_code == 200
        assert [poller.result() for poller in pollers] == [[503, 200]] * 2
        assert len(served.workers) == 2
        assert len(processes_in(tmp_path, running="embedded.llama")) == 1
        assert f"Converting {NAME}" in [record["message"] for record in served.records]
    assert processes_in(tmp_path / "tactful") == []


def test_ctrl_c_during_the_download_leaves_only_the_download(downloading, tmp_path):
    with downloading() as (served, client):
        assert client.get("/healthz").status_code == 503
        os.killpg(served.process.pid, signal.SIGINT)
        assert served.process.wait(120) == 130
        assert served.process.stdout.read() == ""
        assert {record["level"] for record in served.records} == {"info"}
    [kept] = filter(Path.is_dir, (tmp_path / "tactful" / "models").iterdir())
    assert kept.suffix == ".downloads"
