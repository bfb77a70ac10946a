"""What the manual's sentences and tables point to exists."""

import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest

from tactful.settings import VARIABLES
from tests.docs import manual, mentions
from tests.docs.manual import MANUAL, PAGES, ROOT

FOLDERS = {path.name for path in ROOT.iterdir() if path.is_dir() and path.name[0] != "."}
# These are written by the commands that the manual describes.
MADE_LATER = ("training/runs", "dist", "tactful-eval")

every_page = pytest.mark.parametrize("page", PAGES, ids=manual.name)


def settings_in(page):
    return set(re.findall(r"TACTFUL_[A-Z_]*[A-Z]", page.read_text("utf-8")))


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in manual.links(page):
        parts = urlsplit(link)
        if not parts.scheme:
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            if not target.exists() or (
                parts.fragment and unquote(parts.fragment) not in manual.anchors(target)
            ):
                broken.append(link)
    assert not broken


@every_page
def test_the_settings_files_and_commands_that_a_page_names_exist(page):
    assert settings_in(page) <= VARIABLES
    for code in manual.inline_code(page):
        first, _, rest = code.partition(" ")
        if rest and (check := mentions.PROGRAMS.get(first.removeprefix(".venv/bin/"))):
            check([word.strip("[]") for word in shlex.split(rest)])
        elif not rest and "/" in code and code.split("/")[0] in FOLDERS:
            pattern = re.sub(r"\{.*?\}", "*", code.partition("::")[0].rstrip("/"))
            assert code.startswith(MADE_LATER) or any(ROOT.glob(pattern)), code


def test_every_setting_is_described():
    assert set().union(*map(settings_in, MANUAL)) >= VARIABLES


def test_the_readme_lists_every_page():
    readme, *pages = MANUAL
    assert {ROOT / urlsplit(link).path for link in manual.links(readme)} >= set(pages)


@pytest.mark.parametrize(
    "command",
    [
        "tactful sevre",
        "tactful serve --prot 1",
        "tactful user --id ada shwo",
        "python -m benchmarks.absent",
        "python -m training DATA --absent",
        "python -m training DATA --redo no_such_stage",
        "make absent",
        "pytest tests/absent",
        "pip install -r absent.txt",
        "docker compose --profile absent up --detach",
    ],
)
def test_a_command_that_has_gone_stale_is_noticed(command):
    program, *arguments = command.split()
    with pytest.raises(AssertionError):
        mentions.PROGRAMS[program](arguments)
