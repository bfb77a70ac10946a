"""Python source: what it promises, and whether a test of it has failed."""

import ast
import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agent import sentences
from agent.sandbox import Outcome

# Loose, because the expected value was worked out by a language model.
_TOLERANCE = 0.005
_UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Example:
    call: str
    expected: str

    def is_failed_by(self, outcome: Outcome) -> bool:
        return outcome.raised or differ(outcome.shown, self.expected)


@dataclass(frozen=True)
class Program:
    source: str
    functions: tuple[ast.FunctionDef, ...]
    """Those that return something, and so can be tested by a call."""

    @property
    def outline(self) -> str:
        """The signatures and docstrings, with nothing of how they are met."""
        return "\n".join(
            f"def {each.name}({ast.unparse(each.args)})"
            + (f':\n    """{promise}"""' if (promise := ast.get_docstring(each)) else "")
            for each in self.functions
        )

    def example(self, test: str) -> Example | None:
        """Of a test in the form `function(...) == literal`."""
        match _parsed(test.strip()):
            case [
                ast.Expr(
                    ast.Compare(ast.Call(ast.Name(name)) as call, [ast.Eq() | ast.Is()], [expected])
                )
            ] if any(each.name == name for each in self.functions):
                return Example(ast.unparse(call), ast.unparse(expected))
        return None


def program(text: str) -> Program | None:
    """None unless the text is Python with a function to test."""
    source = "\n".join(line for line in text.split("\n") if not sentences.fences(line))
    functions = tuple(each for each in _parsed(source) if isinstance(each, ast.FunctionDef))
    testable = tuple(each for each in functions if any(_results(each)))
    return Program(source, testable) if testable else None


def differ(one: str, other: str) -> bool:
    """Whether two literals clearly stand for different values."""
    with suppress(*_UNREADABLE, OverflowError), warnings.catch_warnings(action="ignore"):
        return not _close(ast.literal_eval(one), ast.literal_eval(other))
    return False


def _close(one: object, other: object) -> bool:
    match one, other:
        case (bool(), _) | (_, bool()):
            return bool(one) == bool(other)
        case (float(), int() | float()) | (int(), float()):
            return math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        case list() | tuple(), list() | tuple():
            return len(one) == len(other) and all(map(_close, one, other))
        case dict(), dict():
            return one.keys() == other.keys() and all(_close(one[k], other[k]) for k in one)
    return one == other


def _results(function: ast.FunctionDef) -> Iterator[ast.expr | None]:
    return (node.value for node in ast.walk(function) if isinstance(node, ast.Return))


def _parsed(source: str) -> list[ast.stmt]:
    # A warning about the source would put some of it in the log.
    with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
        return ast.parse(source).body
    return []
