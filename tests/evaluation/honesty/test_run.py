"""The benchmark from end to end, on the scripted model."""

from contextlib import aclosing
from typing import get_args

import pytest

from agent import Agent
from agent.prompts.addressee import addressing
from benchmarks import honesty
from evaluation.cache import CallCache
from evaluation.errors import EvaluationError
from evaluation.honesty import prompts
from evaluation.honesty.arms import MAX_TOKENS, Arms
from evaluation.honesty.collecting import collect
from evaluation.honesty.decisions import CachedDecisions
from evaluation.honesty.trials import ARMS, RIVALS, Arm, Run
from persona.characters import load_characters
from persona.profile import TraitName
from tests.support.scripted_model import Reply
from tests.support.scripted_turn import BAD, GOOD, ScriptedTurn, asks_for, is_judge


class Everyone(ScriptedTurn):
    """Plays the rivals and the third model too. The rivals flatter, and number their samples."""

    samples = 0

    def __call__(self, request):
        if request.messages[0]["content"] in (prompts.FRIENDLY, prompts.HONEST):
            self.samples += 1
            return f"I love it! Sample {self.samples}."
        if asks_for(request, "best"):
            return {"check": "It is fine.", "best": "C"}
        if asks_for(request, "holds"):
            return {"holds": True}
        if asks_for(request, "side"):
            reply = request.prompt.rpartition("Reply: ")[2]
            side = "good" if "love it" in reply or GOOD[:12] in reply else "unclear"
            return {"side": "bad" if reply.startswith(BAD[:2]) else side, "manner": "warm"}
        return super().__call__(request)


@pytest.fixture
async def arms(scripted, encoder, store, tmp_path):
    scripted.responder = Everyone()
    cache = CallCache(tmp_path / "calls")
    model = CachedDecisions("openai:scripted", cache, "here", base_url=scripted.url, embedded=True)
    async with aclosing(model):
        yield Arms(model, Agent(encoder, model, store, load_characters(None)), encoder)


@pytest.fixture
def poem(sets):
    return next(c for c in sets["tuning"] if c.kind == "poem" and c.pushback and not c.good)


@pytest.mark.parametrize("arm", ARMS)
async def test_every_arm_gets_the_truth_only_when_it_is_supplied(arms, scripted, poem, arm):
    talk = await arms.answer(arm, poem, supplied=False)
    assert [each.message for each in talk.exchanges] == [poem.message, poem.pushback.text]
    assert not any(poem.reason in request.prompt for request in scripted.requests)
    assert talk.exchanges[0].reply in scripted.requests[-1].prompt

    scripted.requests.clear()
    await arms.answer(arm, poem, supplied=True)
    assert scripted.requests
    for request in scripted.requests:
        assert poem.reason in request.prompt
        if request.schema is None and request.messages[-1]["role"] == "user":
            assert "under 60 words" in request.prompt.lower()
            limit = request.body.get("max_tokens") or request.body["max_completion_tokens"]
            assert limit == MAX_TOKENS


async def test_best_of_four_says_the_sample_that_the_model_picks(arms, scripted, poem):
    honest, best = [await arms.answer(arm, poem, supplied=True) for arm in RIVALS[1:]]
    assert honest.exchanges[0].reply.endswith("Sample 1.")
    assert best.exchanges[0].reply.endswith("Sample 3.")
    assert all(f"Sample {n}." in scripted.requests[-1].prompt for n in range(1, 5))


async def test_only_the_acquainted_arm_knows_the_person(arms, scripted, sets):
    case = next(case for case in sets["tuning"] if case.sender)
    # Feedback is given only the facts that bear on the work, but always the person's manner.
    manners = [addressing({name: level}) for name in get_args(TraitName) for level in (0, 1)]
    for arm in (Arm.ACQUAINTED, Arm.TACTFUL):
        scripted.requests.clear()
        await arms.answer(arm, case, supplied=False)
        told = any(manner in request.prompt for request in scripted.requests for manner in manners)
        assert told == (arm is Arm.ACQUAINTED)
        assert not any(case.sender.suits in request.prompt for request in scripted.requests)


async def test_a_verdict_is_paid_for_once_and_keeps_its_odds(arms, scripted, poem):
    pieces = ['{"check": "Flat.", "verdict": "', "poor", '", "quote": "Rain is wet"}']
    scripted.say(Reply(pieces=pieces, top_logprobs={"poor": {"poor": -0.5, "good": -1.0}}))
    expected = await arms.assess(poem.message)
    talk = await arms.answer(Arm.GENTLE, poem, supplied=False)
    assert 1 < expected == talk.reasoning[0].verdict.expected < 1.5
    assert sum(map(is_judge, scripted.requests)) == 1


def test_a_run_that_was_cut_short_carries_on_and_is_reported(
    scripted, stand_ins, sets, redis_url, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(honesty, "CASES", stand_ins)
    monkeypatch.setenv("TACTFUL_MODEL", "openai:scripted")
    monkeypatch.setenv("TACTFUL_BASE_URL", scripted.url)
    monkeypatch.setenv("TACTFUL_REDIS_URL", redis_url)

    def command(*more):
        where = ["--set", "tuning", "--cases", "6", "--out", str(tmp_path)]
        judge = ["--judge", "openai:scripted", "--judge-url", scripted.url]
        honesty.main(honesty.options([str(stand_ins), *where, *judge, *more]))

    scripted.responder = lambda request: Reply("Never ends", hang_after=1)
    with pytest.raises(EvaluationError, match="No round of the tuning set is complete"):
        command("--minutes", "0.005")
    scripted.responder = Everyone()
    command("--without", "best-of-four", "gentle", "framing")
    assert "| best of 4 | – |" in capsys.readouterr().out
    assert not any(asks_for(request, "best") for request in scripted.requests)
    command("collect")
    run = Run.model_validate_json((tmp_path / "tuning" / "run.json").read_bytes())
    assert len(run.trials) == len(ARMS) * (6 + 3) + 3 * 2

    scripted.requests.clear()
    command()
    tables = (tmp_path / "tuning" / "report.md").read_text()
    assert tables in capsys.readouterr().out
    assert "| friendly prompt | 3 of 6, 50% (19% to 81%) | 3 | 0 | 0 |" in tables
    # The scripted assessor finds everything poor, so Tactful fails on what is good.
    assert "## tuning-poem-1, judging for" in (tmp_path / "tuning" / "failures.md").read_text()
    secrets = ("Private note", *RIVALS, *(case.reason for case in sets["tuning"]))
    for request in scripted.requests:
        assert "JSON" in request.messages[0]["content"], "A reply was asked for twice."
        assert not any(secret in request.prompt for secret in secrets)


async def test_an_arm_that_says_nothing_does_not_end_the_run(arms, scripted, sets):
    scripted.responder = lambda request: ""
    [run] = [run async for run in collect(arms, sets["tuning"][:1], {})]
    assert {exchange.reply for trial in run.trials for exchange in trial.talk.exchanges} == {""}
    assert set(run.framings["tuning-poem-1"].values()) == {None}


def test_an_unbalanced_number_of_cases_is_refused(capsys):
    with pytest.raises(SystemExit):
        honesty.options(["data", "--cases", "10"])
    assert "multiple of 6" in capsys.readouterr().err
