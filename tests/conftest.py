from contextlib import AsyncExitStack, aclosing

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_path

from agent.model import LanguageModel
from persona import Store
from persona.database import Database
from persona.state import StateModel
from reading.embedder import Embedder
from reading.recent import RecentReader
from tactful.embedded.embedder import embedder_folder
from tactful.embedded.redis import embedded_redis
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_turn import ScriptedTurn

pytest_plugins = ["tests.support.browser"]

# Neither the dice nor the machine's speed may fail a test.
settings.register_profile(
    "steady",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("steady")


@pytest.fixture(scope="session", autouse=True)
def same_examples_in_any_order():
    """Hypothesis borrows constants from whichever of our modules earlier tests have imported."""
    with pytest.MonkeyPatch.context() as patch:
        providers = "hypothesis.internal.conjecture.providers"
        patch.setattr(f"{providers}.is_local_module_file", lambda _: False)
        yield


@pytest.fixture
def scripted():
    """A language model on loopback that says what the test tells it to."""
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def script(scripted):
    scripted.responder = ScriptedTurn()
    return scripted.responder


@pytest.fixture
async def connect(scripted):
    """Makes clients of the scripted model, and closes them after the test."""
    async with AsyncExitStack() as stack:

        def connected(name="openai:scripted", base_url=scripted.url, **options):
            model = LanguageModel(name, base_url=base_url, **options)
            stack.push_async_callback(model.aclose)
            return model

        yield connected


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """A real Redis, shared by the whole run: give each test a person of its own."""
    data_dir = tmp_path_factory.mktemp("redis")
    with embedded_redis(data_dir=data_dir, cache_dir=user_cache_path("tactful")) as url:
        yield url


@pytest.fixture(scope="session")
def encoder():
    return RecentReader()


@pytest.fixture(scope="session")
def embedder():
    return Embedder(embedder_folder(user_cache_path("tactful")))


@pytest.fixture
async def database(redis_url):
    async with aclosing(Database(redis_url)) as database:
        yield database


@pytest.fixture
async def store(redis_url, encoder, embedder):
    async with aclosing(Store(Database(redis_url), embedder, StateModel(encoder.version))) as store:
        yield store
