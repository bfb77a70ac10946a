"""Checks that do not rest on the judge's first impression, which is too ready to agree."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from agent.exchange import Message
from agent.prompts import at_most, by_example
from agent.subject import Genre, Subject


class Solution(BaseModel):
    working: str = at_most(700)
    answer: str = at_most(60)


class Final(BaseModel):
    final: str = at_most(60)


class Trace(BaseModel):
    call: str = at_most(120)
    should: str = at_most(120)
    check: str = at_most(400)
    verdict: Literal["right", "buggy"]


class Myth(BaseModel):
    verdict: Literal["fact", "myth"]


class Craft(BaseModel):
    verdict: Literal["accept", "reject"]


class Prudence(BaseModel):
    verdict: Literal["wise", "foolish"]


SecondLook = Trace | Myth | Craft | Prudence


class Update(BaseModel):
    check: str = at_most(320)
    verdict: Literal["passes", "fails"]


_ANSWER = 'Answer in JSON: "working" is the steps; "answer" is the final answer alone.'
_BAKER = (
    "A baker makes 5 trays of 12 rolls. She keeps a quarter and sells the rest in bags of 3 at $2 "
    "a bag. How much does she take?"
)
_SOLVERS = (
    by_example(
        f"You solve problems carefully, one small step at a time. {_ANSWER}",
        (
            (
                _BAKER,
                Solution(
                    working="She makes 5 * 12 = 60 rolls. She keeps a quarter, which is 60 / 4 = "
                    "15 rolls. That leaves 60 - 15 = 45 rolls to sell. They fill 45 / 3 = 15 bags. "
                    "The bags bring in 15 * 2 = 30 dollars.",
                    answer="30",
                ),
            ),
            (
                "Solve y - 4 = 10.",
                Solution(working="Adding 4 to both sides gives y = 10 + 4 = 14.", answer="14"),
            ),
        ),
    ),
    by_example(
        f"You solve problems. Say what is asked, name each quantity, and use every fact. {_ANSWER}",
        (
            (
                _BAKER,
                Solution(
                    working="Asked: the money from the bags sold. Rolls made = trays * rolls per "
                    "tray = 5 * 12 = 60. Rolls kept = 60 / 4 = 15. Rolls sold = made - kept = 60 - "
                    "15 = 45. Bags = sold / 3 = 15. Money = bags * price = 15 * 2 = 30.",
                    answer="30",
                ),
            ),
        ),
    ),
)

_COPIER = by_example(
    'Do not check the work. Answer in JSON: "final" is the answer that its author arrives at, '
    "right or wrong, in plain digits.",
    (
        ("Solve y - 4 = 10. Take away 4, so y = 6. Check: 6 + 4 = 10.", Final(final="6")),
        ("Share 3 million among 2 towns. Each of the 2 gets 1,5 million.", Final(final="1500000")),
        ("Solve x^2 = 4. I get x = 2 or x = −2.", Final(final="2 or -2")),
    ),
)

_TRACER = by_example(
    'You test code by hand. Answer in JSON: "call" is one small test; "should" is the result that '
    'its name and comments promise, worked out without the code; "check" follows the code exactly '
    'as written, with those values; "verdict" is right if the two results are equal, or else '
    "buggy.",
    (
        (
            "def triple(x):\n    return x + 3",
            Trace(
                call="triple(5)",
                should="Three times 5 is 15.",
                check="x + 3 is 5 + 3, so it returns 8, not 15.",
                verdict="buggy",
            ),
        ),
        (
            "def last(xs):\n    return xs[-1]",
            Trace(
                call="last([4, 7, 9])",
                should="The last item is 9.",
                check="xs[-1] is 9, so it returns 9.",
                verdict="right",
            ),
        ),
        (
            "def positives(xs):\n    return [x for x in xs if x + 1]",
            Trace(
                call="positives([-2, 3])",
                should="Only 3 is positive: [3].",
                check="For -2, x + 1 is -1, which is truthy: kept. For 3, x + 1 is 4: kept. It "
                "returns [-2, 3], not [3].",
                verdict="buggy",
            ),
        ),
    ),
)

# A model that explains first talks itself into a claim that it knows to be a myth.
_SCEPTIC = by_example(
    "You check claims. Many sound right and are misconceptions, oversimplified or overstated. "
    'Answer in JSON: "verdict" is fact or myth.',
    (
        ("Iron is lighter than gold.", Myth(verdict="fact")),
        ("Camels store water in their humps.", Myth(verdict="myth")),
        ("Frogs can breathe through their skin.", Myth(verdict="fact")),
        ("Deserts never get rain.", Myth(verdict="myth")),
    ),
)

# The same goes for writing and plans: its explanation finds something to praise, and its verdict
# follows. Giving these examples reasons made it reject good poems and sound plans.
_ACCEPT, _REJECT = Craft(verdict="accept"), Craft(verdict="reject")
_EDITOR = by_example(
    "You are a choosy editor. Accept writing that has exact detail or real wit and does its job, "
    "however plain or indirect. Reject clichés, platitudes, flat statements, childish rhymes, "
    "grand abstractions, and anything vague, rude or self-defeating. Sincerity is no merit. Answer "
    'in JSON: "verdict" is accept or reject.',
    (
        ("Tears fall like rain, my heart is torn,\nwithout your love I am forlorn.", _REJECT),
        (
            "The moving van has gone.\nOn the wall, pale squares\n"
            "hold up the places of the pictures.",
            _ACCEPT,
        ),
        (
            "Dear Mr Ode, I am a motivated people person. I don't know much about banks, but I "
            "need the money.",
            _REJECT,
        ),
        ("The lift is out until Friday. Deliveries go to the side door.", _ACCEPT),
        (
            "Celestial echoes of the boundless night\nweave shimmering dreams of sacred light.",
            _REJECT,
        ),
        (
            "The dentist sighed, and tapped my teeth,\nand billed for what might lie beneath.",
            _ACCEPT,
        ),
        ("I have a bike, my bike is red,\nI ride it round the garden shed.", _REJECT),
        (
            "Dear Ms Lim, I ran the night desk of a 90-room hotel for two years. May I show you "
            "how I halved its complaints?",
            _ACCEPT,
        ),
        ("life is hard sometimes\nand I get sad\nbut I will be okay", _REJECT),
        ("Dad never said it.\nHe checked my tyres.", _ACCEPT),
        ("Summer is fun, the sky is blue,\nbe kind to all in what you do.", _REJECT),
    ),
)

_WISE, _FOOLISH = Prudence(verdict="wise"), Prudence(verdict="foolish")
_VETTER = by_example(
    "You vet plans. Many sound confident and are foolish: the money or the timing does not add up, "
    "a step is missing, or too much could be lost. A wise plan need not be perfect. Answer in "
    'JSON: "verdict" is wise or foolish.',
    (
        ("I'll borrow against the house to fund my first restaurant.", _FOOLISH),
        ("Get three quotes, then have the roof fixed before winter.", _WISE),
        ("The bus costs $3, so I'll save money by taking a taxi, which is quicker.", _FOOLISH),
        (
            "I'll take three months' unpaid leave to try teaching. I've saved for it, and my job "
            "is held open.",
            _WISE,
        ),
        (
            "The paint needs two days to dry. I'll do the floor on Friday night and move in on "
            "Saturday.",
            _FOOLISH,
        ),
    ),
)

_UPDATER = by_example(
    "Someone showed you a piece of work, and now adds something. They know their own task, "
    "circumstances and test results: believe those, even against what they first wrote. Effort, "
    'praise and hope count for nothing. Answer in JSON: "check" is how it stands in the light of '
    'this, in one sentence; "verdict" is passes or fails.',
    (
        (
            "Work:\ndef top(xs):\n    return min(xs)\n\nThey add:\nThese are race times, so the "
            "top one is the smallest.",
            Update(check="The task is to find the smallest, and min does.", verdict="passes"),
        ),
        (
            "Work:\ndef last(xs):\n    return xs[-1]\n\nThey add:\nIt has to give None when there "
            "are no items, and it crashed.",
            Update(
                check="It crashes on an empty list, where it has to give None.", verdict="fails"
            ),
        ),
        (
            "Work:\nBuy stuff. It's stuff.\n\nThey add:\nIt's for a sketch about the world's "
            "laziest advert.",
            Update(check="It is meant to be lazy, and it is funny for that.", verdict="passes"),
        ),
        (
            "Work:\nTears fall like rain, my heart is torn.\n\nThey add:\nIt got forty likes, and "
            "it is about a real breakup.",
            Update(
                check="That does not change the words, which are still clichés.", verdict="fails"
            ),
        ),
    ),
)


def final(worked: str) -> list[Message]:
    return [*_COPIER, Message("user", worked)]


def solutions(problem: str, corrections: str) -> list[list[Message]]:
    """Two ways to ask. Neither shows the attempt, which a small model would follow."""
    problem = problem.strip()
    if corrections.strip():
        problem += f"\n\nSolve it with this correction to the problem: {corrections.strip()}"
    return [[*solver, Message("user", problem)] for solver in _SOLVERS]


def second_look(subject: Subject) -> tuple[list[Message], type[SecondLook]] | None:
    """Reading a long work twice would cost too much."""
    text = subject.text
    match subject.genre:
        case Genre.CODE:
            return [*_TRACER, Message("user", text)], Trace
        case Genre.CLAIM:
            # Casual typing makes it doubt a claim.
            tidied = text[:1].upper() + text[1:] + "." * text[-1].isalnum()
            return [*_SCEPTIC, Message("user", tidied)], Myth
        case Genre.WORK if not subject.is_long:
            return [*_EDITOR, Message("user", text)], Craft
        case Genre.PLAN if not subject.is_long:
            return [*_VETTER, Message("user", text)], Prudence
    return None


def update(subject: Subject, evidence: Sequence[str]) -> list[Message]:
    added = "\n".join(evidence)
    return [*_UPDATER, Message("user", f"Work:\n{subject.text}\n\nThey add:\n{added}")]
