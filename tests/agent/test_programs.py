"""Someone's Python is run for its results, and can touch nothing."""

import socket
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.programs import Example, differ, program
from agent.sandbox import Outcome, run
from agent.sandbox_gaps import runs_faithfully

HALVE = 'def halve(x):\n    """Half of x."""\n    return x * 2'
LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=5),
    lambda each: st.lists(each, max_size=3) | st.dictionaries(st.integers(), each, max_size=3),
    max_leaves=6,
)


def does(body):
    return f"def f():\n    {body}\n    return 1"


async def test_each_call_starts_afresh_and_prints_nothing(capfd):
    code = "seen = []\ndef add(x):\n    print(x)\n    seen.append(1 / x)\n    return seen"
    outcomes = await run(code, ["add(1)", "add(0)", "add(2)"])
    assert outcomes == [Outcome("[1.0]"), Outcome("ZeroDivisionError", True), Outcome("[0.5]")]
    assert capfd.readouterr() == ("", "")


async def test_code_reaches_no_file_socket_or_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("TACTFUL_API_KEY", "secret")
    (kept := tmp_path / "kept").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for body in (
            f"open({str(kept)!r}).read()",
            f"open({str(kept)!r}, 'w').write('')",
            "import os; return os.environ['TACTFUL_API_KEY']",
            f"import socket; socket.create_connection({server.getsockname()})",
        ):
            assert await run(does(body), ["f()"]) == [None]
    assert kept.read_text() == "secret"


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "x = [0] * 10**9",
        "print('a' * 10**6)",
        "return 'a' * 10**6",
        "import time; time.sleep(60)",
        "import numpy",
        "next(x for x in [1]).no_such_thing",
    ],
)
async def test_a_limit_or_a_gap_in_the_sandbox_is_no_fault_of_the_code(body):
    assert await run(does(body), ["f()"]) == [None]


@pytest.mark.parametrize(
    ("body", "runs"),
    [
        ("xs = [1, 2]\nfor i, x in enumerate(xs):\n    xs[-1] += x\nreturn xs", False),
        ("out = []\nout.extend(x for x in [1, 1] if x not in out)\nreturn out", False),
        ("return all(10 // x > 5 for x in [5, 0])", False),
        ("class Empty:\n    def __len__(self):\n        return 0\nreturn not Empty()", False),
        ("return hasattr([], '__iter__')", False),
        ("try:\n    return 'a'.translate({})\nexcept Exception:\n    return ''", False),
        ("return list(set([3, 1, 2]))", False),
        ("return sum(i * x for i, x in enumerate([3, 4]))", True),
        ("return any(x < 0 for x in sorted(set([3, -1])))", True),
        ("try:\n    return int('x')\nexcept ValueError:\n    return 0", True),
    ],
)
async def test_code_is_run_only_if_it_gives_what_python_gives(body, runs):
    code, names = f"def f():\n{indent(body, '    ')}", {}
    exec(code, names)
    assert runs_faithfully(program(code).tree) == runs
    assert not runs or await run(code, ["f()"]) == [Outcome(repr(names["f"]()))]


@pytest.mark.parametrize(
    "text", ["A poem.", "def show(x):\n    print(x)", "(" * 1000, "-" * 5000 + "1", "x = '\0'"]
)
def test_only_python_that_returns_something_can_be_tested(text):
    assert program(text) is None


def test_the_outline_holds_the_promise_and_not_the_code():
    outline = program(f"```py\n# For prices.\n{HALVE}\n```").outline
    assert outline == '# For prices.\ndef halve(x):\n    """Half of x."""'


def test_a_test_is_one_call_of_the_programs_own_and_what_it_should_give():
    halve = program(HALVE)
    assert halve.example(" halve(8) == 4") == halve.example("assert halve(8) == 4")
    assert halve.example(f"halve(0x{'f' * 4000}) == 1") is None
    assert halve.example("halve(8) == 4") == Example("halve(8)", "4")
    for test in ("halve(8)", "halve(8) != 4", "len([]) == 1", "halve(1) == 2; halve(2) == 4", ""):
        assert halve.example(test) is None


@pytest.mark.parametrize(
    ("one", "other", "differs"),
    [
        ("7.0685834705", "7.07", False),
        ("[(1, 2)]", "[[1, 2.0]]", False),
        ("[]", "False", False),
        ("<Thing object>", "3", False),
        ("'Sun'", "False", True),
        ("1000.0", "1001", True),
        ("0.001", "0.004", True),
        ("{'a': 1}", "{'a': 2}", True),
    ],
)
def test_results_differ_only_in_what_matters(one, other, differs):
    assert differ(one, other) == differ(other, one) == differs


@settings(derandomize=True, deadline=None)
@given(LITERALS, LITERALS)
def test_no_value_differs_from_itself_and_order_does_not_matter(one, other):
    assert not differ(repr(one), repr(one))
    assert differ(repr(one), repr(other)) == differ(repr(other), repr(one))


@settings(derandomize=True, deadline=None)
@given(st.text("halve(),=[]'\\ 1\n-"))
def test_whatever_a_model_writes_is_a_call_or_nothing(test):
    example = program(HALVE).example(test)
    assert example is None or example.call.startswith("halve(")
