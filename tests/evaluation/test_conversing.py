from itertools import count

import pytest

from evaluation.cache import CallCache
from evaluation.conversing import play
from evaluation.scenarios import Scenario
from evaluation.targets import Prompted
from tests.support.scripted_model import Failure


@pytest.fixture
def played(connect, tmp_path):
    target = Prompted(connect(), "", "", temperature=1, max_tokens=20)

    def playing(name, lines, repeats):
        scenarios = [Scenario(id=str(at), turns=[line]) for at, line in enumerate(lines)]
        return play(name, target, scenarios, CallCache(tmp_path), repeats=repeats)

    return playing


async def test_no_two_agents_scenarios_or_repeats_share_a_reply(played, scripted):
    numbers = count()
    scripted.responder = lambda _: f"Reply {next(numbers)}."
    runs = [(await played(name, ["Hello."] * 2, 2))[0] for name in ("one", "twin", "one")]
    assert len({each.exchanges for each in runs[0] + runs[1]}) == len(scripted.requests) == 8
    assert runs[2] == runs[0]


async def test_a_scenario_that_always_fails_does_not_stop_the_others(played, scripted):
    scripted.responder = lambda request: Failure(401) if "Refused" in request.prompt else "Fine."
    held, failed = await played("one", ["Refused.", "Hello.", "Goodbye."], 4)
    assert [each.scenario for each in held] == ["1"] * 4 + ["2"] * 4
    assert [each.scenario for each in failed] == ["0"] * 4
