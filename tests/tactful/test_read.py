import json
import subprocess

from tests.support.program import COMMAND, environment, run

FIELDS = {
    "emotions", "valence", "arousal", "politeness", "sarcasm", "hostility", "empathy", "warmth",
    "verdict", "implied",
}  # fmt: skip


def test_each_line_is_answered_before_the_next_is_sent(tmp_path):
    lines = [
        b"This is superb.\r\n",
        b"It's awful.\n",
        b"Well, it wasn't terrible.\n",
        b"\n",
        "one\rline\x0bonly\u2028here\x00\n".encode(),
        b"not \xff\xfe UTF-8\n",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    read = []
    with subprocess.Popen(
        [*COMMAND, "read", "--json"], cwd=tmp_path, env=environment(data_dir=tmp_path), **pipes
    ) as process:
        for line in lines:
            process.stdin.write(line)
            process.stdin.flush()
            read.append(json.loads(process.stdout.readline()))
        last, _ = process.communicate(b"no newline at the end")
    assert process.returncode == 0
    assert not any(tmp_path.iterdir())
    assert all(each.keys() == FIELDS for each in [*read, json.loads(last)])
    superb, awful, hedged = read[:3]
    assert superb["implied"] > 2 > 1 > awful["implied"]
    assert hedged["implied"] < hedged["verdict"]


def test_arguments_get_a_table_in_which_text_stays_text(tmp_path):
    shown = run("read", "Thank you so much!", "[bold]x[/bold] \x1b[2J \udcff", cwd=tmp_path)
    assert shown.returncode == 0, shown.stderr
    assert "gratitude" in shown.stdout
    assert "[bold]x[/bold]" in shown.stdout
    assert "\x1b" not in shown.stdout
    assert shown.stdout.count("implies") == 2
