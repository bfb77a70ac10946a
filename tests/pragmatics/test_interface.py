"""What a researcher sees: exported names, printed tables, messages, and the manual's examples."""

import subprocess
import sys

import numpy as np
import pytest

import pragmatics
from pragmatics import Politeness, PragmaticsError, Table, Teasing, fit
from tests.support.rsa import POLITENESS, TEASING, arguments

model = Politeness(**arguments(POLITENESS))


def test_the_exported_names():
    assert " ".join(pragmatics.__all__) == (
        "CategoryMetaphor Fit Omega Politeness PragmaticsError Table Teasing TypicalityMetaphor "
        "fit jensen_shannon k_agreement pearson"
    )


def test_importing_loads_only_numpy():
    script = (
        "import sys, numpy; before = set(sys.modules); import pragmatics\n"
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names"
        " - {'numpy'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "{'pragmatics'}\n"


def test_labels_print_as_text_and_long_tables_are_cut():
    printed = repr(Table("T", {"utterance": ["", "\x1b[2J"]}, np.array([0.25, 0.75])))
    assert printed.splitlines()[2:] == ['""         0.250', r"'\x1b[2J'  0.750"]
    assert repr(Teasing(**arguments(TEASING)).L1()).endswith("192 rows by 18 columns")


def test_a_model_keeps_its_own_copy_of_the_lexicon():
    lexicon = np.eye(2)
    own = Politeness(["no", "yes"], [0, 1], lexicon)
    lexicon[:] = 1
    assert own.L0("no").values.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lexicon": model.lexicon.T}, "lexicon has 4 rows but needs 8, .* transposed"),
        ({"lexicon": [*model.lexicon[:7], [1, 1]]}, "'not_amazing' has 2 values but needs 4"),
        ({"lexicon": model.lexicon * 100}, "99.99 at utterance 'yes_terrible', state 0.*by 100"),
        ({"lexicon": model.lexicon * np.nan}, "lexicon is nan at utterance 'yes_terrible'"),
        ({"lexicon": [["high"] * 4] * 8}, "state 0 is 'high'. Use a number"),
        ({"lexicon": {"yes_bad": [1, 1, 0, 0]}}, "no entry for utterance 'yes_terrible'"),
        ({"costs": {"not bad": 1}}, "Did you mean 'not_bad'"),
        ({"costs": 1}, "costs is 1. Use a list of 8"),
        ({"state_prior": [1, -1, 1, 1]}, "state_prior is -1 at state 1"),
        ({"state_prior": [0, 0, 0, 0]}, "state_prior is all zeros"),
        ({"states": [0, 1, 1, 2]}, "states lists 1 more than once"),
        ({"states": ["a", "b"]}, "An entry of states is 'a'"),
        ({"states": 4}, "states must be a flat list"),
        ({"utterances": []}, "at least one entry"),
        ({"phis": [0, 1.5]}, "phis is 1.5. Use a number from 0 to 1"),
        ({"alpha": -1}, "alpha is -1. Use 0 or more"),
        ({"states": range(2000), "phis": np.linspace(0, 1, 2000)}, "the limit is 25,000,000"),
    ],
)
def test_a_bad_model_is_named(changes, message):
    with pytest.raises(PragmaticsError, match=message):
        Politeness(**arguments(POLITENESS, **changes))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda: model.L1("Not Bad"), "Unknown utterance 'Not Bad'. Did you mean 'not_bad'"),
        (lambda: model.S1(4, 0.5), "Unknown state 4. Did you mean 3"),
        (lambda: model.S1(1, 2), "phi is 2"),
        (lambda: model.S2([1, 1, 1], 0.52), "Unknown phi 0.52. Did you mean 0.5"),
        (lambda: model.S2([1, 1, 1]), "Give phi"),
        (lambda: model.S2([1, 1], 0.5), "three weights"),
        (lambda: model.S2([-1, 1, 1], 0.5), "informational weight is -1"),
        (lambda: model.L1().marginal("states"), "Did you mean 'state'"),
        (lambda: model.S1().mean("utterance"), "has no mean"),
        (lambda: model.L1().top(), "needs one axis"),
        (lambda: fit(model, {"a": np.ones((8, 4))}), "goal 'a' has 8 rows but needs 4"),
        (lambda: fit(model, {"a": np.zeros((4, 8))}), "'a' has no choices"),
        (lambda: fit(model, dict.fromkeys("abcdefghijklm")), "13 goals"),
    ],
)
def test_a_bad_query_is_named(query, message):
    with pytest.raises(PragmaticsError, match=message):
        query()
