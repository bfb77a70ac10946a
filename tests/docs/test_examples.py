"""Every block of code in the manual, taken from the Markdown itself."""

import pytest

from evaluation.errors import EvaluationError
from persona.characters import CharacterError
from server.bots.incoming import SetupError
from tactful.errors import TactfulError
from tests.docs import manual
from tests.docs.manual import PAGES, Block


@pytest.mark.parametrize("page", list(filter(manual.blocks, PAGES)), ids=manual.name)
def test_a_pages_examples_work(page, follower):
    for block in manual.blocks(page):
        follower.follow(block)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("", "An indented block."),
        ("yaml", "a: 1"),
        ("text", "Some output."),
        ("json", '{"unknown": 1}'),
        ("sh", "unknown-program"),
        ("sh", "tactful serve [--prot 8000]"),
        ("sh", "tactful serve --host 0.0.0.0"),
        ("sh", "TACTFUL_SLACK_TOKEN=x tactful slack"),
        ("sh", "tactful rsa politeness --state 9 --phi 0.5"),
        ("sh", "tactful slack --manifest   # prints nothing of the kind"),
        ("sh", "curl localhost:8000/v1/absent"),
        ("sh", "docker compose up --detach"),
        ("pycon", ">>> 1 + 1\n3\n"),
        ("toml", 'name = "A"\nvioce = "x"'),
        ("toml", "[[scenario]]\nid = 1"),
        ("toml", "unknown = 1"),
        ("dotenv", "TACTFUL_TOEN=gentle"),
    ],
)
def test_a_block_that_is_wrong_or_of_a_new_kind_fails(language, text, follower):
    with pytest.raises((AssertionError, CharacterError, EvaluationError, SetupError, TactfulError)):
        follower.follow(Block(language, text))
