import threading
import uuid
from contextlib import contextmanager
from datetime import timedelta

import httpx2
import pytest
import uvicorn
from platformdirs import user_cache_path

from agent.explanation import Tone
from persona.characters import load_characters
from tactful.embedded.embedder import embedder_folder
from tactful.embedded.redis import embedded_redis
from tactful.listening import listen, reserve
from tactful.settings import Settings
from tactful.storage import Storage
from tactful.wiring import ModelAddress, Services, worker_app
from tests.server.calling import sdk
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_turn import ScriptedTurn


@pytest.fixture(scope="package")
def api_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="package")
def api_redis(tmp_path_factory):
    """Not the run's shared one, where these servers would take up other tests' waiting facts."""
    data_dir = tmp_path_factory.mktemp("api")
    with embedded_redis(data_dir=data_dir, cache_dir=user_cache_path("tactful")) as url:
        yield url


@pytest.fixture(scope="package")
def serve(api_model, api_redis):
    """Starts a worker as the program builds it, with these settings, and gives a client for it."""

    @contextmanager
    def served(*, redis_url=api_redis, embedded=False, **settings):
        address = ModelAddress("openai:scripted", api_model.url, None, 8192, embedded=embedded)
        embedder = embedder_folder(user_cache_path("tactful"))
        services = Services(
            address,
            60,
            Storage(redis_url, False, embedder, timedelta(days=1)),
            load_characters(None),
            "",
            Tone.GENTLE,
            settings=Settings(_env_file=None, **settings),
        )
        config = uvicorn.Config(
            worker_app(services), log_config=None, ws="none", proxy_headers=False
        )
        server = uvicorn.Server(config)
        with reserve("127.0.0.1", 0) as listener:
            url = listen(listener)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                with httpx2.Client(base_url=url, timeout=60, verify=False, trust_env=False) as http:
                    yield http
            finally:
                server.should_exit = True
                thread.join()

    return served


@pytest.fixture(scope="package")
def keyless(serve, api_model):
    with serve() as http:
        # One whole reply shows that this model does not reason, after which replies stream.
        api_model.responder = ScriptedTurn()
        messages = [{"role": "user", "content": "### Task: Say hello."}]
        sdk(http).chat.completions.create(model="tactful", messages=messages)
        yield http


@pytest.fixture
def model(api_model):
    api_model.requests.clear()
    api_model.responder = ScriptedTurn()
    return api_model


@pytest.fixture
def http(keyless, model):
    return keyless


@pytest.fixture
def client(http):
    return sdk(http)


@pytest.fixture
def user():
    return uuid.uuid4().hex
