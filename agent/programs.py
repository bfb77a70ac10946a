"""Python source: what it promises, and whether a test of it has failed."""

import ast
import io
import math
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from agent import sentences
from agent.sandbox import Outcome

_ROUNDINGS = range(2, 7)


@dataclass(frozen=True)
class Example:
    call: str
    expected: str

    def is_failed_by(self, outcome: Outcome) -> bool:
        return outcome.raised or differ(outcome.shown, self.expected)


@dataclass(frozen=True)
class Program:
    source: str
    tree: ast.Module
    functions: frozenset[str]
    """Those that return something, and so can be tested by a call."""
    outline: str
    """The comments, signatures and docstrings, with nothing of how they are met."""

    def example(self, test: str) -> Example | None:
        """Of a test in the form `function(...) == literal`."""
        with _leniently():
            match ast.parse(test.strip().removeprefix("assert "), mode="eval").body:
                case ast.Compare(
                    ast.Call(ast.Name(name)) as call, [ast.Eq() | ast.Is()], [expected]
                ) if name in self.functions:
                    return Example(ast.unparse(call), ast.unparse(expected))
        return None


def program(text: str) -> Program | None:
    """None unless the text is Python with a function to test."""
    source = "\n".join(line for line in text.split("\n") if not sentences.fences(line))
    with _leniently():
        tree = ast.parse(source)
        functions = [f for f in tree.body if isinstance(f, ast.FunctionDef) and _returns(f)]
        if functions:
            tokens = tokenize.generate_tokens(io.StringIO(source).readline)
            comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
            outline = "\n".join([*comments, *map(_promise, functions)])
            return Program(source, tree, frozenset(f.name for f in functions), outline)
    return None


def differ(one: str, other: str) -> bool:
    """Whether two literals clearly stand for different values."""
    with _leniently():
        return not _close(ast.literal_eval(one), ast.literal_eval(other))
    return False


def _close(one: object, other: object) -> bool:
    if isinstance(one, bool) or isinstance(other, bool):
        return bool(one) == bool(other)
    if isinstance(one, int | float) and isinstance(other, int | float) and one != other:
        rounded = any(round(one, n) == other or round(other, n) == one for n in _ROUNDINGS)
        return rounded or (
            isinstance(one + other, float) and math.isclose(one, other, rel_tol=1e-6)
        )
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_close, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_close(one[key], other[key]) for key in one)
    return one == other


def _returns(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


def _promise(function: ast.FunctionDef) -> str:
    signature = f"def {function.name}({ast.unparse(function.args)})"
    docstring = ast.get_docstring(function)
    return f'{signature}:\n    """{docstring}"""' if docstring else signature


@contextmanager
def _leniently() -> Iterator[None]:
    """Anyone may have written it. A warning about it would put some of it in the log."""
    unreadable = SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError
    with suppress(*unreadable, tokenize.TokenError), warnings.catch_warnings(action="ignore"):
        yield
