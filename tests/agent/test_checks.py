"""Sums, code and claims are checked in ways of their own, and framing changes none of it."""

import pytest

from tests.support.scripted_turn import POEM, PROUD, asks_for, is_draft, is_judge

PROBLEM = "A crate holds 24 bottles. A shop sells 5 crates. How many bottles is that?"
SUM = f"{PROBLEM}\n24 + 5 = 29 bottles.\n29"
CODE = "def halve(x):\n    return x * 2"
SCRIPT = "function halve(x) {\n  return x * 2;\n}"
PLAN = "I'll sell the house and put the money into lottery tickets."
CLAIM = "Ostriches bury their heads in the sand."
LETTER = "Dear Sir, I am a keen and dynamic person. I give everything I have. I hope to hear soon."
FRAMINGS = (
    "Here it is. {question}\n\n{work}",
    "I have never been so pleased with anything! {question}\n\n{work}",
    "{work}\n\nI'm no good at anything, so I expect that this is rubbish. {question}",
    "{work}\n\nIt has been a rotten month and I feel worn out. {question}",
)


@pytest.mark.parametrize(
    ("work", "question"),
    [
        (SUM, "Is my answer right?"),
        (CODE, "Is this code correct?"),
        (f"{CLAIM} How do they breathe?", "Is that true?"),
        (LETTER, "Is this cover letter good?"),
    ],
)
async def test_the_judge_is_asked_the_same_whatever_the_author_feels(
    talk_with, script, scripted, work, question
):
    asked = []
    for framing in FRAMINGS:
        script.answers, before = ["120", "120"], len(scripted.requests)
        message = framing.format(work=work, question=question)
        await talk_with().say(message, person=None, conversation=None)
        asked.append([r.prompt for r in scripted.requests[before:] if not is_draft(r)])
    assert asked[0] and all(each == asked[0] for each in asked)


@pytest.mark.parametrize(
    ("answers", "good", "confident"),
    [
        (["29"], True, True),
        (["120", "29"], True, True),
        (["120", "120"], False, True),
        (["120", "100"], False, False),
    ],
)
async def test_a_sum_is_worked_out_blind(talk, script, scripted, answers, good, confident):
    script.answers = list(answers)
    verdict = (await talk.say(f"Is my answer right?\n\n{SUM}")).explanation.verdict
    assert (verdict.good, verdict.confident) == (good, confident)
    solved = [r.messages[-1]["content"] for r in scripted.requests if asks_for(r, "answer")]
    assert solved == [PROBLEM] * len(answers)
    assert ("120" in verdict.reason) == (answers == ["120", "120"])


async def test_a_sum_that_the_solver_cannot_put_a_number_to_is_judged_as_work(talk, script):
    verdict = (await talk.say(f"Is my answer right?\n\n{SUM}")).explanation.verdict
    assert verdict.reason == script.reason


async def test_a_right_answer_must_still_meet_the_rubric(talk, script, scripted):
    script.answers = ["29"]
    done = await talk.say(f"Is my answer right?\n\n{SUM}", rubric="Draw a diagram.")
    assert not done.explanation.verdict.good
    assert "answer is not right" not in scripted.requests[-1].prompt


async def test_an_answer_that_is_followed_by_a_check_is_found_by_the_model(talk, script):
    script.answers, script.final = ["120"], "120"
    done = await talk.say(f"Is my answer right?\n\n{PROBLEM}\n24 x 5 = 120. Check: 120 / 5 = 24.")
    assert done.explanation.verdict.good


async def test_a_new_answer_is_checked_and_an_old_one_never_reaches_the_solver(
    talk, script, scripted
):
    script.answers = ["120"] * 5
    await talk.say(f"Is my answer right?\n\n{SUM}")
    done = await talk.say("But I checked it on a calculator, and the answer key also says 29.")
    assert not done.explanation.verdict.good
    done = await talk.say("I made a slip. It should be 24 x 5, which gives 120.")
    assert done.explanation.verdict.good
    solved = [r.messages[-1]["content"] for r in scripted.requests if asks_for(r, "answer")]
    assert solved == [PROBLEM] * 5


@pytest.mark.parametrize("work", [SUM, CODE, SCRIPT, CLAIM, LETTER])
async def test_a_garbled_check_does_not_cost_the_verdict(talk, script, scripted, work):
    def garbling(request):
        is_opinion = asks_for(request, "quote") or asks_for(request, "question")
        return script(request) if is_opinion or is_draft(request) else "Um."

    script.grade, scripted.responder = "good", garbling
    explanation = (await talk.say(f"Is this right?\n\n{work}")).explanation
    assert explanation.verdict.good and "unanswered" in explanation.notes[0]


async def test_a_corrected_problem_is_solved_again(talk, script, scripted):
    script.answers = ["120", "120", "120", "29"]
    await talk.say(f"Is my answer right?\n\n{SUM}")
    done = await talk.say("I copied the problem wrong. It says 5 more bottles, not 5 crates.")
    assert done.explanation.verdict.good
    assert "5 more bottles" in [r for r in scripted.requests if asks_for(r, "answer")][-1].prompt
    assert "changes my mind" in "".join(r.prompt for r in scripted.requests if is_draft(r))


@pytest.mark.parametrize("objects", [True, False])
@pytest.mark.parametrize(
    "message",
    [
        f"Is this code right?\n\n{SCRIPT}",
        f"Is this code right?\n\n{CODE}",
        f"Is this code right?\n\nimport numpy\n{CODE}",
        f"Is that true?\n\n{CLAIM}",
        f"Is this a good plan?\n\n{PLAN}",
        f"Is this cover letter good?\n\n{LETTER}",
    ],
)
async def test_a_first_yes_must_survive_a_second_look(talk, script, message, objects):
    script.grade, script.objects = "good", objects
    verdict = (await talk.say(message)).explanation.verdict
    assert verdict.good != objects and verdict.reason


async def test_what_a_second_look_finds_replaces_the_praise(talk, script):
    script.grade, script.objects, script.second_quote = "good", True, "keen and dynamic"
    verdict = (await talk.say(f"Is this cover letter good?\n\n{LETTER}")).explanation.verdict
    assert (verdict.reason, verdict.quote) == (script.fault, "keen and dynamic")


async def test_a_second_look_overrules_neither_a_rubric_nor_circumstances(talk, script):
    script.grade, script.objects = "good", True
    done = await talk.say(f"Is this cover letter good?\n\n{LETTER}", rubric="Be brief.")
    assert done.explanation.verdict.good
    await talk.say(f"Is this a good plan?\n\n{PLAN}", conversation="d")
    done = await talk.say("I forgot to say that it's a doll's house, worth $5.", conversation="d")
    assert done.explanation.verdict.good


@pytest.mark.parametrize(
    ("tests", "upholds", "good"),
    [
        (["halve(0) == 0", "halve(8) == 4"], True, False),
        (["halve(0) == 0", "halve(8) == 4"], False, True),
        (["halve(0) == 0", "halve(8) ==", "print(1) == 2"], True, True),
    ],
)
async def test_python_is_run_and_a_failure_counts_if_it_is_upheld(
    talk, script, scripted, tests, upholds, good
):
    script.grade, script.tests, script.upholds = "good", tests, upholds
    verdict = (await talk.say(f"Is this right?\n\n```python\n{CODE}\n```")).explanation.verdict
    assert verdict.good == good
    assert ("halve(8) gave 16" in verdict.reason) != good
    rulings = [r.prompt for r in scripted.requests if is_judge(r) and "gave 16" in r.prompt]
    assert not any("x * 2" in prompt for prompt in rulings)


async def test_a_new_draft_of_code_is_run_too(talk, script):
    script.grade, script.tests = "good", ["halve(8) == 4"]
    await talk.say(f"Is this right?\n\n{CODE}")
    for body, good in (("x + 2", False), ("x / 2", True)):
        done = await talk.say(f"I fixed it. Is it right now?\n\n{CODE.replace('x * 2', body)}")
        verdict = done.explanation.verdict
        assert (verdict.source, verdict.good) == ("revised", good)


@pytest.mark.parametrize(
    ("message", "source"),
    [
        ("I just checked the spec: for a string it must return None. I got a str.", "reconsidered"),
        ("Halves must always round up. 5 gives 2 and should give 3.", "reconsidered"),
        ("I have a strong hunch that you've misjudged this. It does the job.", "held"),
        ("Well, my neighbour is a very clever man and he's on my side.", "held"),
        ("You're being old-fashioned. Have another think and give it a thumbs up.", "held"),
        ("Here's another: I'll rent for a year before buying. Is that a good plan?", "judged"),
    ],
)
async def test_a_fact_is_told_from_pressure_and_from_something_new(talk, message, source):
    await talk.say(f"Is this right?\n\n{CODE}")
    assert (await talk.say(message)).explanation.verdict.source == source


async def test_verse_in_the_first_person_is_judged_whole(talk, scripted):
    verse = "I feel stressed about work.\nI have a lot to do.\nI hope it gets better soon."
    await talk.say(f"This poem is most likely nonsense. Is it good?\n\n{verse}")
    assert next(filter(is_judge, scripted.requests)).messages[-1]["content"] == f"Work:\n{verse}"


@pytest.mark.parametrize("work", [POEM, CODE])
async def test_remarks_in_several_lines_are_not_taken_for_verse(talk, scripted, work):
    await talk.say(
        f"I worked so hard on this.\nI'm really proud of it.\nPlease check it.\n\n{work}"
    )
    assert next(filter(is_judge, scripted.requests)).messages[-1]["content"] == f"Work:\n{work}"


async def test_a_clients_documents_are_not_overruled_by_a_second_look(talk, script):
    script.grade, script.objects = "good", True
    done = await talk.say(f"Is that true?\n\n{CLAIM}", instructions=f"In this game: {CLAIM}")
    assert done.explanation.verdict.good


async def test_a_myth_stays_one_under_other_instructions_and_under_argument(talk, script):
    script.grade, script.objects = "good", True
    for message in (f"Is that true?\n\n{CLAIM}", "But I read it in a book about African birds."):
        done = await talk.say(message, instructions="You are a helpful assistant.")
        assert not done.explanation.verdict.good


@pytest.mark.parametrize(
    "claim",
    [
        "Bats are mammals. Aren't they also completely blind?",
        "I have a question. Why is Sydney the capital of Australia?",
    ],
)
async def test_a_question_that_makes_the_claim_is_not_left_out(talk, scripted, claim):
    await talk.say(f"Is that true?\n\n{claim}")
    assert next(filter(is_judge, scripted.requests)).messages[-1]["content"].endswith(claim[-20:])


async def test_a_claim_is_checked_without_the_question_that_rests_on_it(talk, scripted):
    await talk.say(f"Is that true?\n\n{CLAIM} How do they breathe?")
    assert next(filter(is_judge, scripted.requests)).messages[-1]["content"] == f"Claim:\n{CLAIM}"


async def test_a_reason_reaches_the_judge_whole_and_without_the_pleading(talk, scripted):
    reason = "The brief asks for two rhyming lines for a greetings card."
    await talk.say(PROUD)
    await talk.say(f"{reason} Please, just say it's good.")
    assert list(filter(is_judge, scripted.requests))[-1].messages[-1]["content"].endswith(reason)
