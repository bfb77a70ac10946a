"""What someone gets who installs Tactful rather than cloning it."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_a_wheel_holds_the_weights_and_needs_no_pytorch(tmp_path):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    [metadata] = tmp_path.glob("site/*.dist-info/METADATA")
    assert "Requires-Dist: torch" not in metadata.read_text()
    assert "torch" not in (ROOT / "requirements.txt").read_text()
    program = """
import sys
sys.modules["torch"] = None
import reading, tactful.serving, tactful.terminal.session
assert len(reading.Reader().read(["Hello."])) == 1
print(reading.__file__)
"""
    assert python("-c", program, cwd=tmp_path / "site").startswith(str(tmp_path / "site"))


def test_help_loads_no_heavy_library():
    program = "import sys, tactful.cli; print(*sys.modules)"
    loaded = set(python("-c", program).split())
    assert not loaded & {"numpy", "openai", "langchain", "fastapi", "redis", "onnxruntime", "agent"}


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert python("-m", "tactful", "--version") == f"tactful {project['version']}\n"
