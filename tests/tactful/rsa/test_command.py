import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from tactful.cli import app
from tactful.errors import TactfulError
from tactful.rsa.sheet import MOST_CHARACTERS
from tests.support.rsa import CHOICES, JUDGEMENTS, POLITENESS, TEASING, assert_close

READINGS = """topic,vehicle,feature,count
workers,ants,diligent,12
workers,ants,numerous,5
workers,ants,strong,3
dancers,swans,elegant,19
dancers,swans,protective,1
parents,shields,protective,15
parents,shields,strong,4
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CHOICES, "choices.csv")
    shutil.copy(JUDGEMENTS, "judgements.csv")
    Path("readings.csv").write_text(READINGS)


def rsa(arguments):
    result = CliRunner().invoke(app, ["rsa", *shlex.split(arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_json(arguments):
    return json.loads(rsa(f"{arguments} --json"))


def write(golden, kind, **changes):
    Path("model.json").write_text(json.dumps({"model": kind, **golden["parameters"], **changes}))
    return "model.json"


@pytest.mark.parametrize("bundled", [True, False])
@pytest.mark.parametrize(
    ("kind", "golden", "cases"),
    [
        ("politeness", POLITENESS, POLITENESS["L1"]),
        ("two-utility", POLITENESS, POLITENESS["simple"]["L1"]),
        ("teasing", TEASING, TEASING["L1"]),
    ],
)
def test_l1_has_the_reference_shape_and_values(kind, golden, cases, bundled):
    l1 = {row["utterance"]: row for row in as_json(kind if bundled else write(golden, kind))["L1"]}
    assert list(l1) == golden["parameters"]["utterances"]
    for case in cases:
        for key in case.keys() - {"utterance"}:
            assert_close(l1[case["utterance"]][key], case[key])


def test_s2_is_a_list_over_the_utterances():
    for case in POLITENESS["S2_named_calls"]:
        omega = "{inf},{soc},{pres}".format(**case["omega"])
        speaker = f"--state {case['state']} --phi {case['phi']} --omega {omega}"
        assert_close(as_json(f"{write(POLITENESS, 'politeness')} {speaker}")["S2"], case["p"])
    case = POLITENESS["simple"]["S2_grid"][3]
    assert_close(
        as_json(f"two-utility --state {case['state']} --phi {case['phi']}")["S2"], case["p"]
    )


def test_options_replace_the_file():
    case = POLITENESS["simple"]["L1"][0]
    file = write(POLITENESS, "politeness", alpha=1)
    (row,) = as_json(f"{file} --alpha 4 --lambda 1.25 --utterance {case['utterance']}")["L1"]
    assert_close(row["joint"], case["joint"])


def test_fitting_choices():
    fitted = as_json("politeness --fit choices.csv --fix alpha,costs --ablations")
    assert fitted["r2"] == pytest.approx(0.9705, abs=5e-5)
    assert [other["r2"] < fitted["r2"] for other in fitted["ablations"]] == [True] * 6
    one = as_json("politeness --fit choices.csv --where goal=both --fix alpha,costs")
    assert one["omega"] == {"both": pytest.approx(fitted["omega"]["both"], abs=1e-3)}


def test_metaphors():
    assert as_json("metaphor --utterance shark")["L1"][0]["category"][1] > 0.9
    (ants,) = as_json("typicality --topic Workers --vehicle ANTS")["L1"]
    assert ants["top"] == ["diligent", "numerous", "strong"]
    fitted = as_json("typicality --fit readings.csv --ablations")
    assert len(fitted["mean"]) == 4
    assert fitted["mean"]["in sample"]["r"] > 0.95


@pytest.mark.parametrize(
    "arguments",
    ["model.json", "politeness --state 1 --phi 0.5", "typicality --fit readings.csv"],
)
def test_plots_are_drawn(arguments):
    write(TEASING, "teasing", utterances=["", r"$\oops$", "b", "c" * 200])
    rsa(f"{arguments} --plot out.png")
    image = imread("out.png")
    assert (np.ptp(image[..., :3], axis=-1) > 0.2).any(), "nothing is in colour"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("politenes", "Did you mean 'politeness'"),
        ("absent.json", "Cannot read absent.json"),
        ("model.yaml", "should end in .json or .toml"),
        ("teasing --utterance dunb", "Did you mean 'dumb'"),
        ("politeness --state 1", "needs --phi"),
        ("politeness --state 9 --phi 0.5", "Did you mean 3"),
        ("politeness --phi 0.5 --omega 1,1", "three weights"),
        ("politeness --topic workers", "--topic does not apply"),
        ("teasing --fit choices.csv", "--fit does not apply"),
        ("politeness --fit choices.csv --fix alfa", "Did you mean 'alpha'"),
        ("politeness --fit choices.csv --where goal=none", "No row"),
        ("typicality", "Give --topic"),
        ("typicality --topic worker", "Did you mean 'workers'"),
        ("typicality --topic workers --reading equation", "Did you mean 'equations'"),
        ("metaphor --plot out.xyz", "image format"),
        ("metaphor --plot absent/out.png", "Cannot write"),
    ],
)
def test_a_bad_request_is_named(arguments, message):
    with pytest.raises(TactfulError, match=message):
        rsa(arguments)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "polite"}, "Did you mean 'politeness'"),
        ({"cost": [0] * 8}, "Did you mean 'costs'"),
        ({"lexicon": [[0.5, 0.5, 1.5, 0.5]] * 8}, "1.5 at utterance 'yes_terrible', state 2"),
        ({"lexicon": None}, "lexicon is None"),
        ({"states": [0, 1, "two", 3]}, "states, entry 3, is 'two'"),
        ({"utterances": None}, "utterances is missing"),
    ],
)
def test_a_bad_model_file_is_named(changes, message):
    with pytest.raises(TactfulError, match=message):
        rsa(write(POLITENESS, "politeness", **changes))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{", "not valid JSON"),
        (b"[]", "one object"),
        (b"{}", 'no "model" key'),
        (b'{"model": "teasing"}', "states is missing"),
        (b'{"alpha": 1, "alpha": 2}', "'alpha' has two different values"),
        ("{}".encode("utf-16"), "not UTF-8"),
        pytest.param(b" " * (MOST_CHARACTERS + 1), "limit of 10,000,000", id="too large"),
    ],
)
def test_an_unreadable_file_is_named(content, message):
    Path("model.json").write_bytes(content)
    with pytest.raises(TactfulError, match=message):
        rsa("model.json")


def test_the_program_fails_with_a_message():
    command = [sys.executable, "-m", "tactful", "rsa", "politeness", "--utterance", "nope"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Unknown utterance 'nope'" in result.stderr
    assert "Traceback" not in result.stderr
