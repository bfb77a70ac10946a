"""Checks for commands that cannot be run here: all that they name must exist."""

import ast
import re

import typer
import yaml

from tactful.cli import app
from tests.docs.manual import ROOT

TACTFUL = typer.main.get_command(app)


def tactful(arguments):
    """The subcommand and its options. Their values may be left out, as in a sentence."""
    command = TACTFUL
    words = iter(arguments)
    for word in words:
        options = {flag: each for each in command.params for flag in each.opts}
        if word.startswith("-"):
            flag, given, _ = word.partition("=")
            assert flag in (*options, "--help"), f"{command.name} has no option {flag}"
            if flag in options and not (given or options[flag].is_flag):
                next(words, None)
        elif subcommands := getattr(command, "commands", None):
            assert word in subcommands, f"There is no command {word}"
            command = subcommands[word]


def python(arguments):
    """Importing these would load PyTorch or start work, so their source is read."""
    if arguments[0] == "-m":
        path, rest = ROOT.joinpath(*arguments[1].split(".")), arguments[2:]
        path = path / "__main__.py" if path.is_dir() else path.with_suffix(".py")
    else:
        path, rest = ROOT / arguments[0], arguments[1:]
    assert path.is_file(), f"There is no {path}"
    own = _words(path)
    assert "__main__" in {*own, path.stem}, f"{path} does nothing when it is run"
    for word in rest:
        if word.startswith("-"):
            assert word.partition("=")[0] in own, f"{path} has no option {word}"
        elif re.fullmatch(r"[a-z_]+", word) and word not in own:
            beside = (_words(each) for each in path.parent.glob("*.py"))
            assert any(word in each for each in beside), f"{path} knows no {word}"


def pip(arguments):
    match arguments:
        case ["install", "-r", file]:
            assert (ROOT / file).is_file()
        case ["install"]:
            pass
        case ["install", place]:  # Tactful is not on PyPI, so it is a path or an address.
            assert place.isupper() or place.startswith((".", "git+", "dist/")), place
        case _:
            raise AssertionError(f"pip {arguments} is not checked")


def make(arguments):
    makefile = (ROOT / "Makefile").read_text()
    for word in arguments:
        variable, sets, _ = word.partition("=")
        assert f"$({variable})" in makefile if sets else re.search(rf"(?m)^{word}:", makefile), word


def pytest(arguments):
    for word in arguments:
        assert word.startswith("-") or (ROOT / word.partition("::")[0]).exists(), word


def docker(arguments):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    match arguments:
        case ["compose", "--profile", profile, *rest]:
            assert any(profile in each.get("profiles", ()) for each in services.values())
            docker(["compose", *rest])
        case ["compose", "up", "--detach"] | ["compose", "config"]:
            pass
        case _:
            raise AssertionError(f"docker {arguments} is not checked")


PROGRAMS = {check.__name__: check for check in (tactful, python, pip, make, pytest, docker)}


def _words(path):
    """A module's strings, and its functions' names."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    strings = {node.value for node in nodes if isinstance(node, ast.Constant)}
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    return strings | {node.name for node in nodes if isinstance(node, functions)}
