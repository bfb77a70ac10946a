import os
import subprocess
import sys

LOAD_EVERYTHING = """
import server, tactful.terminal.session, tactful.wiring, xllamacpp
from reading import Reader
Reader().read(["Hello"])
"""


def test_no_library_keeps_a_device_id_or_a_telemetry_queue(tmp_path):
    """Nothing else is inherited: libraries that report home stay quiet when they see CI."""
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", LOAD_EVERYTHING], env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []
