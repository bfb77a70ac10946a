"""Does what a page's blocks say, in order and in one folder, as its reader would."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from unittest.mock import patch

from typer.testing import CliRunner

from evaluation import scenarios
from persona.characters import load_characters
from server.bots.rules import load_rules
from tactful.cli import app
from tactful.listening import check_exposure
from tactful.rsa.model_file import load_model
from tactful.settings import VARIABLES, load_settings
from tests.docs import mentions, shown
from tests.docs.manual import ROOT
from tests.docs.shell import Shell

_ORIGIN = re.compile(r"https?://[\w.:-]+")
_OPTIONAL = re.compile(r"(?<= )\[(-{0,2}[a-z][^][\"']*)\]")
_PRINTS = re.compile(r"(?m)^tactful .*# prints (.*)")
_PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mypy"]["packages"]


class Follower:
    """A language, or a kind of file or output, that it does not know fails the page."""

    def __init__(self, address, scratch):
        self.address = address
        self._scratch = scratch
        self._names = {"__name__": "__main__"}
        self._changed_source = None
        programs = {name: partial(_only_named, name) for name in mentions.PROGRAMS}
        programs |= {"tactful": self.tactful, "curl": self._curl, "docker": _docker}
        self.shell = Shell(scratch, programs)
        Path(".venv").mkdir()
        Path(".venv/bin").symlink_to(self.shell.bin)

    def follow(self, block):
        ways = {
            "sh": self._sh,
            "python": self._python,
            "pycon": self._pycon,
            "toml": _toml,
            "dotenv": _dotenv,
            "diff": self._diff,
            "json": partial(shown.check_json, self),
            "text": partial(shown.check_text, self),
        }
        assert block.language in ways, (
            f"Nothing checks this {block.language!r} block:\n{block.text}"
        )
        ways[block.language](block.text)

    def tactful(self, call):
        command, *options = call.arguments
        mentions.tactful(call.arguments)
        with patch.dict(os.environ, call.environment, clear=True):
            assert {name for name in os.environ if name.startswith("TACTFUL_")} <= VARIABLES
            endless = command in ("serve", "slack", "discord") and "--manifest" not in options
            if endless or "SYNOPSIS" in os.environ:
                given = mentions.TACTFUL.commands[command].make_context(command, options).params
                load_settings()
                return check_exposure(given.get("host", "127.0.0.1"))
            if self._changed_source:
                return self._from_changed_source(call)
            return _in_process(command, options, call.input)

    def _sh(self, script):
        lines = (
            f"SYNOPSIS=1 {bare}" if (bare := _OPTIONAL.sub(r"\1", line)) != line else line
            for line in script.splitlines()
        )
        output = self.shell.run("\n".join(lines))
        for promised in _PRINTS.findall(script):
            assert re.search(".*".join(map(re.escape, promised.split("…"))), output), promised

    def _python(self, source):
        exec(compile(_ORIGIN.sub(self.address, source), "the manual", "exec"), self._names)

    def _pycon(self, session):
        test = doctest.DocTestParser().get_doctest(session, self._names, "the manual", None, 0)
        failed, attempted = doctest.DocTestRunner(verbose=False).run(test, clear_globs=False)
        assert attempted and not failed
        self._names |= test.globs

    def _curl(self, call):
        """Whatever address it is given, it reaches only the test's server."""
        ours = ["--connect-to", f"::{self.address.removeprefix('http://')}", "--noproxy", "*"]
        command = ["curl", "-q", "-sS", "--fail-with-body", *ours, *call.arguments]
        return _output(command, call.input)

    def _diff(self, diff):
        """It is applied to a copy of the source, which the page's later commands then run."""
        if not self._changed_source:
            self._changed_source = self._scratch / "source"
            for package in _PACKAGES:
                shutil.copytree(ROOT / package, self._changed_source / package)
        sections = re.findall(r"(?ms)^\+\+\+ (\S+)\n(.*?)(?=^\+\+\+ |\Z)", diff)
        assert sections, diff
        for name, hunks in sections:
            source = (file := self._changed_source / name).read_text("utf-8")
            for hunk in filter(None, re.split(r"(?m)^@@.*\n", hunks)):
                lines = hunk.splitlines(keepends=True)
                old, new = ("".join(x[1:] for x in lines if x[0] != other) for other in "+-")
                assert source.count(old) == 1, f"{name} no longer has, just once:\n{old}"
                source = source.replace(old, new)
            file.write_text(source, "utf-8")

    def _from_changed_source(self, call):
        env = os.environ | {"PYTHONPATH": str(self._changed_source)}
        return _output([sys.executable, "-m", "tactful", *call.arguments], call.input, env)


def _in_process(command, options, standard_input):
    if command == "eval":
        scripted = os.environ["TACTFUL_BASE_URL"].removesuffix("/v1")
        options = [_ORIGIN.sub(scripted, word) for word in options]
    with patch.object(scenarios, "load_scenarios", partial(_briefly, scenarios.load_scenarios)):
        ran = CliRunner().invoke(app, [command, *options], standard_input, catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def _briefly(load, *arguments):
    """A whole evaluation is 64 turns for each target."""
    return [each.model_copy(update={"turns": each.turns[:1]}) for each in load(*arguments)[:1]]


def _output(command, standard_input, env=None):
    ran = subprocess.run(command, input=standard_input, capture_output=True, env=env, timeout=120)
    assert ran.returncode == 0, (command, ran.stdout, ran.stderr)
    return ran.stdout.decode()


def _only_named(program, call):
    mentions.PROGRAMS[program](call.arguments)


def _docker(call):
    """Compose would refuse to start without the variables that it marks with `:?`."""
    mentions.docker(call.arguments)
    required = re.findall(r"\$\{TACTFUL_(\w+):\?", (ROOT / "docker-compose.yml").read_text())
    assert all(getattr(load_settings(), name.lower()) for name in required)


def _toml(text):
    """It is saved under the name that the manual's commands use, and read as what it is."""
    table = tomllib.loads(text)
    if "model" in table:
        load_model(str(_saved("soup.toml", text)), {})
    elif "name" in table:
        file = _saved(f"characters/{table['name'].lower()}.toml", text)
        assert load_characters(file.parent)[file.stem].name == table["name"]
    elif "scenario" in table:
        assert scenarios.load_scenarios([_saved("scenarios.toml", text)])
    else:
        for platform in ("slack", "discord"):
            load_rules(_saved("bots.toml", text), platform, load_characters(None))


def _dotenv(text):
    file = _saved(".env", text)
    named = re.findall(r"(?m)^TACTFUL_(\w+)=", text)
    with patch.dict(os.environ, clear=True):
        assert load_settings().model_fields_set == {name.lower() for name in named}
    file.unlink()


def _saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return Path(name)
