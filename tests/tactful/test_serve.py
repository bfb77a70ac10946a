"""`tactful serve` as a process: starting, refusing to start, stopping and being killed."""

import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tactful.errors import TactfulError
from tactful.listening import listen, reserve
from tests.support.program import SMALL_MODEL, environment, run, serving
from tests.support.scripted_turn import ScriptedTurn


def say(served, text):
    return served.client.chat.completions.create(
        model="tactful",
        user="ada",
        messages=[{"role": "user", "content": text}],
        max_tokens=60,
        extra_body={"tactful": {"conversation": "pets"}},
    )


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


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
    with serving("--workers", "2", cwd=tmp_path, env=env) as served:
        say(served, "I have a parrot called Biscuit.")
        [redis] = [process for process in started_for(data_dir) if "redis" in process.name()]
        redis.kill()
        served.process.kill()
    wait_until(lambda: not started_for(data_dir))

    scripted.requests.clear()
    scripted.responder = lambda request: time.sleep(0.5) or sensible(request)
    with serving(cwd=tmp_path, env=env) as served, ThreadPoolExecutor() as pool:
        in_progress = pool.submit(say, served, "What is she called?")
        wait_until(lambda: scripted.requests)
        served.process.send_signal(signal.SIGINT)
        assert in_progress.result().choices[0].message.content
        assert served.process.wait() == 0
        assert "Traceback" not in served.process.stderr.read()
    assert "Biscuit" in scripted.requests[-1].prompt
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


def test_while_the_model_loads_connections_are_refused_and_the_port_can_still_be_lost():
    with reserve("localhost", 0) as loading:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(loading.getsockname())
        rival = socket.create_server(loading.getsockname())
        with rival, pytest.raises(TactfulError, match="in use"):
            listen(loading)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "tactful.example"])
def test_only_loopback_is_served(host):
    with pytest.raises(TactfulError, match="only this machine"), reserve(host, 0):
        pass


@pytest.mark.parametrize(
    ("setting", "named"), [({"api_keys": "secret"}, "TACTFUL_API_KEYS"), ({}, "TACTFUL_REDIS_URL")]
)
def test_a_start_that_cannot_work_ends_in_one_line(tmp_path, setting, named):
    no_redis = f"unix://:secret@{tmp_path}/none.sock"
    result = run("serve", "--port", "0", cwd=tmp_path, redis_url=no_redis, **setting)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert named in line
    assert "secret" not in line
