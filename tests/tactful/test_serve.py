"""`tactful serve` as a process: starting, refusing to start, stopping and being killed."""

import asyncio
import json
import shlex
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import httpx2
import pexpect
import psutil
import pytest
from fastapi import FastAPI

from tactful.errors import TactfulError
from tactful.listening import check_exposure, listen, reserve
from tactful.serving.process import Server
from tests.support.program import SMALL_MODEL, environment, eventually, run, serving
from tests.support.scripted_turn import ScriptedTurn, is_draft


def say(served, text):
    return served.client.chat.completions.create(
        model="tactful",
        user="ada",
        messages=[{"role": "user", "content": text}],
        max_tokens=60,
        extra_body={"tactful": {"conversation": "pets"}},
    )


def started_for(data_dir):
    """Every living process that inherited this data folder, or runs in it, as Redis does."""
    return [
        process
        for process in psutil.process_iter(["environ", "cwd"])
        if (process.info["environ"] or {}).get("TACTFUL_DATA_DIR") == str(data_dir)
        or (process.info["cwd"] or "").startswith(str(data_dir))
    ]


def test_a_whole_turn_on_a_real_model(tmp_path, redis_url):
    env = environment(model=f"local:{SMALL_MODEL}", redis_url=redis_url)
    with serving(cwd=tmp_path, env=env) as served:
        completion = say(served, "Hello! I adopted a parrot today.")
    assert completion.choices[0].message.content.strip()
    assert completion.model_extra["tactful"]["candidates"]
    assert completion.usage.completion_tokens > 0


def test_an_answered_turn_survives_kill_9_and_nothing_is_left_running(tmp_path, scripted):
    scripted.responder = sensible = ScriptedTurn()
    data_dir = tmp_path / "data"
    # With no model named, the server's only one is used. The old tracing switch breaks LangChain.
    env = environment(base_url=scripted.url, data_dir=data_dir) | {"LANGCHAIN_TRACING": "true"}
    env["TMPDIR"] = str(tmp_path)
    with serving("--workers", "2", cwd=tmp_path, env=env) as served:
        say(served, "I have a parrot called Biscuit.")
        [redis] = [process for process in started_for(data_dir) if "redis" in process.name()]
        redis.kill()
        served.process.kill()
    eventually(lambda: not started_for(data_dir))

    scripted.requests.clear()
    scripted.responder = lambda request: time.sleep(0.5) or sensible(request)
    env["PROMETHEUS_MULTIPROC_DIR"] = str(tmp_path / "another program's")
    with serving(cwd=tmp_path, env=env) as served, ThreadPoolExecutor() as pool:
        in_progress = pool.submit(say, served, "What is she called?")
        eventually(lambda: any("she called" in request.prompt for request in scripted.requests))
        served.process.terminate()
        assert in_progress.result().choices[0].message.content
        assert served.process.wait() == 0
        assert "Traceback" not in served.log
    assert any("Biscuit" in request.prompt for request in filter(is_draft, scripted.requests))
    assert started_for(data_dir) == []


def test_a_port_in_use_is_reported_before_anything_else(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", "--port", str(port), cwd=tmp_path, model="not even valid")
    assert result.returncode == 1
    assert result.stderr == (
        f"tactful: Cannot listen on port {port} of 127.0.0.1: it is in use. "
        "Choose another with --port.\n"
    )


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "tactful.example"])
def test_only_loopback_is_served_without_keys(host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TACTFUL_API_KEYS", raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(socket, "socket", None)  # The refusal comes before any socket is made.
        with pytest.raises(TactfulError, match="make a key with: ") as refusal, reserve(host, 0):
            pass
    advice = str(refusal.value).partition("make a key with: ")[2]
    keys = subprocess.check_output(f"{advice}; printenv TACTFUL_API_KEYS", shell=True, text=True)
    assert len(keys) > 64
    monkeypatch.setenv("TACTFUL_API_KEYS", keys.strip())
    check_exposure(host)


async def test_a_request_that_outlasts_the_shutdown_can_clean_up_before_the_app_closes():
    happened, begun = [], asyncio.Event()

    @asynccontextmanager
    async def lifespan(_):
        yield
        happened.append("app closed")

    app = FastAPI(lifespan=lifespan)

    @app.get("/")
    async def endless():
        begun.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.sleep(0.2)
        happened.append("cleaned up")

    server = Server(app, 0, lambda: None)
    with reserve("127.0.0.1", 0) as listener:
        async with httpx2.AsyncClient(base_url=listen(listener), trust_env=False) as client:
            answering = asyncio.gather(server.serve([listener]), client.get("/", timeout=60))
            await begun.wait()
            server.handle_exit(signal.SIGTERM, None)
            await answering
    assert happened == ["cleaned up", "app closed"]


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        ([], {"redis_url": "unix://:secret@{folder}/none.sock"}, "TACTFUL_REDIS_URL"),
        (["--workers", "2"], {"model": "nobody:model", "model_api_key": "secret"}, "nobody"),
    ],
    ids=["in the parent", "in a worker"],
)
def test_a_start_that_cannot_work_ends_in_one_line(tmp_path, redis_url, arguments, settings, named):
    settings = {name: value.format(folder=tmp_path) for name, value in settings.items()}
    settings.setdefault("redis_url", redis_url)
    result = run("serve", "--port", "0", *arguments, cwd=tmp_path, **settings)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert named in line
    assert "secret" not in line


def test_the_log_holds_nothing_that_an_exception_or_a_library_quotes():
    program = """
import asyncio, logging, sys, warnings
from tactful.logs import configure_logging
configure_logging("debug")
words, library, ours = sys.argv[1], logging.getLogger("library"), logging.getLogger("server.x")
library.setLevel("DEBUG")
library.debug("Sending %s", words)
library.warning("Could not send %s", words)
library.error(f"Could not send {words}")
warnings.warn(words)
async def fail():
    raise ValueError(words) from KeyError(words)
async def forget():
    asyncio.create_task(fail())
    await asyncio.sleep(0)
asyncio.run(forget())
ours.debug("two\\nlines", extra={"fields": {"seconds": 1.5}})
"""
    command = [sys.executable, "-c", program, "a secret"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    templated, _, _, forgotten, ours = map(json.loads, log.splitlines())
    assert templated["message"].endswith("Could not send %s")
    assert "in fail" in forgotten["exception"] and forgotten["exception"].endswith("ValueError")
    assert (ours["level"], ours["message"], ours["seconds"]) == ("debug", "two\nlines", 1.5)

    on_a_terminal = pexpect.run(shlex.join(command), encoding="utf-8")
    assert "DEBUG two\r\nlines seconds=1.5" in on_a_terminal
    assert "secret" not in log + on_a_terminal


def test_visitors_behind_a_trusted_proxy_have_limits_of_their_own(tmp_path, redis_url, scripted):
    env = environment(
        model="openai:scripted",
        base_url=scripted.url,
        redis_url=redis_url,
        web_access_code="open sesame",
        trusted_proxies="127.0.0.1",
    )
    with serving(cwd=tmp_path, env=env) as served, httpx2.Client(trust_env=False) as http:

        def enter(code, sender):
            headers = {"x-forwarded-for": sender}
            return http.post(f"{served.url}/web/session", json={"code": code}, headers=headers)

        assert [enter("guess", "192.0.2.1").status_code for _ in range(12)][-1] == 429
        assert enter("open sesame", "192.0.2.2").status_code == 200
        disguised = http.get(f"{served.url}/v1/models", headers={"x-forwarded-for": "127.0.0.1"})
        assert disguised.status_code == 403
