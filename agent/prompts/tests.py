"""Has the model write tests for code, and rule on those that fail."""

from typing import Literal

from pydantic import BaseModel, Field

from agent.exchange import Message
from agent.prompts import at_most, by_example


class Tests(BaseModel):
    purpose: str = at_most(120)
    tests: list[str] = Field(json_schema_extra={"minItems": 3, "maxItems": 4})


class Ruling(BaseModel):
    check: str = at_most(300)
    verdict: Literal["right", "wrong"]


# A small model reads code as it was meant, which spoils a trace and is just what a test needs.
_TESTER = by_example(
    'You write tests for Python code, which may have a bug. Answer in JSON: "purpose" is what its '
    'name and comments promise; "tests" are four small, different cases, each a call and the '
    "result that the purpose demands. Cover both outcomes, a boundary, and negative numbers where "
    "they make sense. Use only valid inputs.",
    (
        (
            "def triple(x):\n    return x + 3",
            Tests(
                purpose="Three times x.",
                tests=[
                    "triple(5) == 15",
                    "triple(0) == 0",
                    "triple(-2) == -6",
                    "triple(1.5) == 4.5",
                ],
            ),
        ),
        (
            'def all_short(words, limit):\n    """No word is over limit letters."""\n'
            "    return len(words[0]) < limit",
            Tests(
                purpose="True if no word is longer than limit.",
                tests=[
                    "all_short(['a', 'to'], 3) == True",
                    "all_short(['a', 'tree'], 3) == False",
                    "all_short(['tree', 'a'], 3) == False",
                    "all_short(['the'], 3) == True",
                ],
            ),
        ),
    ),
)

_UMPIRE = by_example(
    "A Python function was run. Work out what its name and docstring demand, then compare. Answer "
    'in JSON: "check" is one or two short steps; "verdict" is right if the result is one that a '
    "reasonable author could intend, or else wrong.",
    (
        (
            "def triple(x)\n\ntriple(5) gave 8",
            Ruling(check="Three times 5 is 15, not 8.", verdict="wrong"),
        ),
        (
            "def commonest(xs)\n\ncommonest([1, 2]) gave 1",
            Ruling(check="1 and 2 appear once each. In a tie, either will do.", verdict="right"),
        ),
        (
            'def all_short(words, limit):\n    """No word is over limit letters."""\n\n'
            "all_short(['the'], 3) gave False",
            Ruling(
                check="'the' has 3 letters, which is not over 3, so it should be True.",
                verdict="wrong",
            ),
        ),
        (
            "def doubled(xs)\n\ndoubled([2, 5]) gave [4, 10]",
            Ruling(check="2 * 2 is 4 and 5 * 2 is 10, as it gave.", verdict="right"),
        ),
    ),
)


def tests(source: str) -> list[Message]:
    return [*_TESTER, Message("user", source)]


def ruling(outline: str, failure: str) -> list[Message]:
    return [*_UMPIRE, Message("user", f"{outline}\n\n{failure}")]
