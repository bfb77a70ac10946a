import os
import stat
from pathlib import Path
from urllib.parse import unquote

import pytest
import redis

from tactful.embedded.redis import embedded_redis, redis_server
from tactful.errors import TactfulError


@pytest.mark.parametrize("folder", ["data", "a b%41?#'\"é", "deep/" * 30])
def test_it_is_private_and_keeps_its_data(folder, tmp_path_factory, user_cache, processes_in):
    data_dir = tmp_path_factory.mktemp("r") / folder
    for visit in (1, 2):
        with (
            embedded_redis(data_dir=data_dir, cache_dir=user_cache) as url,
            redis.from_url(url) as client,
        ):
            assert client.incr("visits") == visit
            [server] = processes_in(data_dir, running="redis-server")
            assert server.net_connections("inet") == []
            socket = Path(unquote(url.removeprefix("unix://")))
            for private in (socket.parent, data_dir / "redis"):
                assert stat.S_IMODE(private.stat().st_mode) == 0o700
        assert not server.is_running()
        assert not socket.exists()
        assert socket.parent.exists() == socket.is_relative_to(data_dir)


def test_data_folders_do_not_share(tmp_path, user_cache):
    with (
        embedded_redis(data_dir=tmp_path / "a", cache_dir=user_cache) as first,
        embedded_redis(data_dir=tmp_path / "b", cache_dir=user_cache) as second,
    ):
        redis.from_url(first).set("key", "value")
        assert redis.from_url(second).get("key") is None


def test_a_write_survives_killing_everything(
    tmp_path, user_cache, start_user, processes_in, eventually
):
    user = start_user("redis", tmp_path, user_cache)
    client = redis.from_url(user.stdout.readline().strip())
    assert client.config_get("appendfsync") == {"appendfsync": "always"}
    doomed = processes_in(tmp_path, running="redis-server")
    doomed += processes_in(tmp_path, running="embedded.supervisor")
    client.set("turn", "answered")
    for process in [*doomed, user]:
        process.kill()
    eventually(lambda: not processes_in(tmp_path))
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache) as url:
        assert redis.from_url(url).get("turn") == b"answered"


def test_damaged_data_is_a_clear_error(tmp_path, user_cache, processes_in, eventually):
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache) as url:
        redis.from_url(url).set("key", "value")
    [journal] = tmp_path.rglob("*.incr.aof")
    journal.write_text("*1\r\nrubbish\r\n")
    with (
        pytest.raises(TactfulError, match=r"(?s)Redis server failed to start.*append only file"),
        embedded_redis(data_dir=tmp_path, cache_dir=user_cache),
    ):
        pass
    eventually(lambda: not processes_in(tmp_path))


def test_an_unusable_data_folder_is_a_clear_error(tmp_path, user_cache):
    (tmp_path / "file").touch()
    with (
        pytest.raises(TactfulError, match="Not a directory"),
        embedded_redis(data_dir=tmp_path / "file", cache_dir=user_cache),
    ):
        pass


def test_it_starts_under_a_missing_locale(tmp_path, user_cache, monkeypatch):
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache) as url:
        assert redis.from_url(url).ping()


def test_the_server_on_path_comes_first(tmp_path, user_cache, monkeypatch):
    (tmp_path / "redis-server").symlink_to(redis_server(user_cache))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert redis_server(tmp_path / "cache") == tmp_path / "redis-server"
    assert not (tmp_path / "cache").exists()


async def test_a_failed_fetch_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("tactful.embedded.redis._CHANNEL", (tmp_path / "no-channel").as_uri())
    with pytest.raises(TactfulError, match="install redis-server"):
        redis_server(tmp_path)
    assert not any(path.is_dir() for path in (tmp_path / "programs").iterdir())
