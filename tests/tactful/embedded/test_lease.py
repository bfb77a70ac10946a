import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from tactful.embedded.redis import embedded_redis


def server_id(url):
    try:
        with redis.from_url(url) as client:
            return client.info()["process_id"]
    except redis.RedisError:
        return None


@pytest.mark.parametrize("first_to_leave", [0, 1])
def test_it_lasts_until_its_last_user_leaves(
    first_to_leave, tmp_path, user_cache, start_user, processes_in
):
    users, urls = [], []
    for _ in range(2):
        users.append(start_user("redis", tmp_path, user_cache))
        urls.append(users[-1].stdout.readline().strip())
    server = server_id(urls[0])
    assert server is not None
    users.pop(first_to_leave).communicate()
    assert server_id(urls[1]) == server
    users.pop().communicate()
    assert processes_in(tmp_path) == []


def test_users_who_start_together_share(tmp_path, user_cache, start_user, processes_in):
    users = [start_user("redis", tmp_path, user_cache) for _ in range(4)]
    assert len({user.stdout.readline() for user in users}) == 1
    assert len(processes_in(tmp_path, running="redis-server")) == 1


def test_arriving_never_races_with_shutting_down(tmp_path, user_cache):
    def visit(_):
        with embedded_redis(data_dir=tmp_path, cache_dir=user_cache) as url:
            return redis.from_url(url).incr("visits")

    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(visit, range(15))) == list(range(1, 16))


def test_killing_the_last_user_leaves_nothing(
    tmp_path, user_cache, start_user, processes_in, eventually
):
    user = start_user("redis", tmp_path, user_cache)
    assert server_id(user.stdout.readline().strip())
    user.kill()
    eventually(lambda: not processes_in(tmp_path))


def test_killing_the_supervisor_leaves_nothing(tmp_path, user_cache, processes_in, eventually):
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache):
        [supervisor] = processes_in(tmp_path, running="embedded.supervisor")
        supervisor.kill()
        eventually(lambda: not processes_in(tmp_path))


def test_ctrl_c_lets_a_turn_finish(tmp_path, user_cache, start_user):
    user = start_user("redis", tmp_path, user_cache)
    url = user.stdout.readline().strip()
    server = server_id(url)
    os.killpg(user.pid, signal.SIGINT)
    assert user.stdout.readline() == "finishing\n"
    assert server_id(url) == server is not None


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_start_leaves_nothing(
    how, tmp_path, tiny_gguf, start_user, processes_in, eventually
):
    user = start_user("model", tiny_gguf, tmp_path)
    eventually(lambda: processes_in(tmp_path))
    os.killpg(user.pid, how)
    user.communicate()
    eventually(lambda: not processes_in(tmp_path))


def test_a_dead_service_comes_back_at_its_address(tmp_path, user_cache, processes_in, eventually):
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache) as url:
        redis.from_url(url).set("turn", "answered")
        [server] = processes_in(tmp_path, running="redis-server")
        server.kill()
        eventually(lambda: server_id(url) not in (None, server.pid))
        assert redis.from_url(url).get("turn") == b"answered"
