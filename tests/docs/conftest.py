import json
import os
import shutil
import threading
from pathlib import Path
from unittest.mock import patch

import pytest
import redis
import uvicorn

from tactful.listening import listen, reserve
from tactful.settings import Settings
from tactful.wiring import running_services, worker_app
from tests.docs.follower import Follower
from tests.support.program import environment
from tests.support.rsa import CHOICES, JUDGEMENTS
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_turn import POEM, ScriptedTurn, asks_for

READINGS = """topic,vehicle,feature,count
workers,ants,diligent,12
workers,ants,numerous,5
dancers,swans,elegant,19
dancers,swans,protective,1
parents,shields,protective,15
parents,shields,strong,4
"""


def transcript(reply):
    said = (("user", "My dog died today."), ("assistant", reply))
    return json.dumps({"messages": [{"role": role, "content": text} for role, text in said]})


# What the examples take the reader to have already.
FILES = {
    "poem.txt": f"{POEM}\n",
    "texts.txt": "This is superb.\nIt was fine, I suppose.\n",
    "readings.csv": READINGS,
    "march.jsonl": transcript("Noted."),
    "april.jsonl": transcript("I am so sorry. That must hurt terribly."),
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A real server on the scripted model: its address, its settings and its Redis."""
    turn = ScriptedTurn()
    with ScriptedModel() as model, reserve("127.0.0.1", 0) as listener:
        model.responder = lambda r: {"relation": "agrees"} if asks_for(r, "relation") else turn(r)
        own = {"base_url": model.url, "data_dir": tmp_path_factory.mktemp("docs")}
        with patch.dict(os.environ, environment(), clear=True):
            settings = Settings(_env_file=None, **own)
        with running_services(settings) as services:
            config = uvicorn.Config(worker_app(services), log_config=None, ws="none")
            address, server = listen(listener), uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            yield address, own, services.storage.redis_url
            server.should_exit = True
            thread.join()


@pytest.fixture
def follower(service, tmp_path, monkeypatch):
    address, settings, redis_url = service
    with redis.from_url(redis_url) as client:
        client.flushall()  # Several pages talk about the same person.
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    for name, text in FILES.items():
        Path(name).write_text(text)
    shutil.copy(CHOICES, "choices.csv")
    shutil.copy(JUDGEMENTS, "judgements.csv")
    with patch.dict(os.environ, environment(**settings) | {"NO_PROXY": "*"}, clear=True):
        yield Follower(address, tmp_path)
