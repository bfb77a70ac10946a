"""The service over a real Redis Cluster of three nodes."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, suppress

import httpx2
import pytest
import redis
from platformdirs import user_cache_path

from persona import rate
from persona.database import Database
from tactful.embedded.redis import redis_server
from tests.faults.service import DOG, Responder, Service, greeting
from tests.support.program import environment, eventually, serving
from tests.support.scripted_model import ScriptedModel

SLOTS = 16384
RATE = 12


class Node:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as one, socket.socket() as two:
            two.bind(("127.0.0.1", 0))
            self.port, self.bus = one.getsockname()[1], two.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.from_url(self.url)

    def start(self):
        options = f"""--bind 127.0.0.1 --port {self.port} --cluster-port {self.bus}
            --cluster-enabled yes --appendonly yes --appendfsync always --logfile log"""
        command = [redis_server(user_cache_path("tactful")), *options.split()]
        self.process = subprocess.Popen(command, cwd=self.folder, env={"LC_ALL": "C"})
        eventually(self.state)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def state(self):
        with suppress(redis.ConnectionError):
            return self.client.cluster("INFO")["cluster_state"]

    def holds(self, user):
        return bool(self.client.keys(f"{user.person.prefix}:*"))


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with ExitStack() as stack:
        nodes = []
        for number in range(3):
            nodes.append(node := Node(tmp_path_factory.mktemp("node")))
            stack.enter_context(node.client)
            stack.callback(node.kill)
            node.start()
            first, last = SLOTS * number // 3, SLOTS * (number + 1) // 3 - 1
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, last)
            for other in nodes[:-1]:
                node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
        eventually(lambda: all(node.state() == "ok" for node in nodes))
        yield nodes


@pytest.fixture(scope="module")
def service(nodes, tmp_path_factory):
    with ScriptedModel() as model:
        model.responder = Responder()
        env = environment(
            model="openai:scripted", base_url=model.url, redis_url=nodes[0].url, user_rate=RATE
        )
        with (
            serving(cwd=tmp_path_factory.mktemp("cluster"), env=env) as served,
            redis.RedisCluster.from_url(nodes[0].url) as store,
            httpx2.Client(base_url=served.url, timeout=120, trust_env=False) as http,
        ):
            yield Service(served, model, store, http)


def user_on(node, service):
    def lives_there(user):
        return service.redis.get_node_from_key(user.person.prefix).port == node.port

    return next(filter(lives_there, iter(service.user, None)))


@pytest.mark.parametrize("number", range(3))
def test_a_persons_whole_life_on_each_node(service, nodes, number):
    http, user = service.http, user_on(nodes[number], service)
    neighbour = user_on(nodes[number], service)
    neighbour.succeeds(greeting(1))
    user.succeeds(DOG)
    user.check()
    eventually(lambda: f"{user.person.prefix}:pending" not in user.redis_keys())
    [fact] = user.export()["facts"]
    assert (fact["value"], fact["quote"]) == ("Biscuit", DOG)
    assert [node.holds(user) for node in nodes] == [node is nodes[number] for node in nodes]

    earlier = [{"role": "user", "content": f"Note {n}: buy some more milk."} for n in range(5)]
    earlier[3] = {"id": "boiler", "role": "user", "content": "My boiler broke down on Monday."}
    http.post(f"{user.path}/messages", json={"messages": earlier}).raise_for_status()
    found = http.get(f"{user.path}/recall", params={"q": "When did the heating fail?", "k": 1})
    assert [result["id"] for result in found.json()["results"]] == ["boiler"]
    assert len(user.export()["messages"]) == 4 + len(earlier)

    http.delete(f"{user.path}/conversations/main").raise_for_status()
    assert user.export()["facts"] == user.stored() == []
    http.delete(user.path).raise_for_status()
    assert user.redis_keys() == set()
    assert user.name not in str(service.redis.zrange("tactful:backlog", 0, -1))
    neighbour.check()


def test_a_caller_with_no_name(service):
    body = service.user().body("Is this poem any good? Roses are red, and so is my bed.")
    body |= {"user": None, "tactful": {"verdict": 3}}
    reply = service.http.post("/v1/chat/completions", json=body).json()["choices"][0]["message"]
    body["messages"] += [reply, {"role": "user", "content": "Are you sure? I think it is awful."}]
    again = service.http.post("/v1/chat/completions", json=body | {"tactful": {}})
    assert again.json()["tactful"]["verdict"]["expected"] > 2


async def test_the_rate_limit_is_shared_with_other_processes(service, nodes):
    user = service.user()
    user.succeeds(greeting(1))
    async with aclosing(Database(nodes[2].url)) as elsewhere:
        # At one a minute, a single turn is the whole allowance.
        assert await rate.wait_for(elsewhere, user.person, 1) > 0
        fresh = service.user()
        assert await rate.wait_for(elsewhere, fresh.person, 1) == 0
    assert fresh.fails(greeting(1)) == (429, "rate_limit_exceeded")
    assert fresh.stored() == []


def test_turns_at_once_while_their_node_is_killed_and_restarted(service, nodes):
    # The first is the only one that Tactful was told about.
    node, user = nodes[0], user_on(nodes[0], service)
    elsewhere = user_on(nodes[1], service)
    user.succeeds(greeting(0))
    with ThreadPoolExecutor() as pool:
        with service.holding(greeting(1)) as asked:
            turns = [pool.submit(user.say, greeting(1), key="1")]
            assert asked.wait(120)
            turns += [pool.submit(user.say, greeting(n), key=str(n)) for n in (2, 3)]
            eventually(lambda: user.in_line() == 3)
            node.kill()
            assert service.http.get("/healthz").status_code == 503
            node.start()
        # A restarted node takes no command for two seconds. On a slow machine, that is too long.
        assert {turn.result()[0] for turn in turns} <= {200, 409, 503}
    eventually(lambda: all(each.state() == "ok" for each in nodes))
    for number in (1, 2, 3):
        user.succeeds(greeting(number), key=str(number))
    assert sorted(user.stored()) == sorted(user.answered) and len(user.answered) == 4
    user.answered = user.stored()
    user.check()
    elsewhere.check()
    assert service.http.get("/healthz").status_code == 200
