"""Tests that I/O errors and signals give the documented exit code and no traceback."""

import json
import os
import subprocess
import sys

import pytest

from rwverify.files import write_atomically


def run_command(*arguments, **streams):
    command = [sys.executable, "-m", "rwverify", *arguments]
    return subprocess.run(command, text=True, check=False, **{"stderr": subprocess.PIPE} | streams)


@pytest.mark.parametrize("arguments", [["source", "rvl"], ["--version"], ["--help"]])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_closed_pipe_exits_141_without_message(arguments, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        result = run_command(
            *arguments, stdout=pipe, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}
        )
    assert (result.returncode, result.stderr) == (141, "")


@pytest.mark.parametrize("arguments", [["source", "rvl"], ["--version"]])
def test_full_disk_exits_2_with_one_message(arguments):
    with open("/dev/full", "w") as full_device:
        result = run_command(*arguments, stdout=full_device)
    assert result.returncode == 2
    assert result.stderr == "rwverify: cannot write the output: No space left on device\n"


def test_exit_code_is_kept_if_stderr_is_unwritable():
    with open("/dev/full", "w") as full_device:
        assert run_command("source", "missing", stderr=full_device).returncode == 2


def test_closed_stdout_exits_2():
    result = run_command("source", "rvl", preexec_fn=lambda: os.close(1))
    assert (result.returncode, result.stderr) == (2, "rwverify: standard output is closed\n")


def test_table_falls_back_to_ascii(rwverify):
    result = rwverify("check", "rom-dnf", "--only", "protocol", PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    assert "-----" in result.stdout


def test_keyboard_interrupt_during_import_exits_130(rwverify, tmp_path):
    (tmp_path / "typer.py").write_text("raise KeyboardInterrupt")
    result = rwverify("audit", PYTHONPATH=str(tmp_path))
    assert (result.returncode, result.stderr) == (130, "")


def test_write_atomically_preserves_permissions(tmp_path):
    (path := tmp_path / "private.json").touch(mode=0o600)
    write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("name", ["mine.py", "target.pla"])
def test_output_does_not_overwrite_input_through_symlink(rwverify, tmp_path, name):
    (tmp_path / name).write_text("original")
    (tmp_path / "page.html").symlink_to(name)
    assert rwverify("audit", "coupon.sum", "--html", "page.html").returncode == 2
    assert (tmp_path / name).read_text() == "original"


def test_compare_rejects_unimportable_plot_extra(rwverify, tmp_path):
    (tmp_path / "matplotlib.py").write_text("raise ImportError")
    result = rwverify("compare", "rom-dnf", "ro-dnf", "--plot", "a.png", PYTHONPATH=str(tmp_path))
    assert result.returncode == 2
    assert "pip install '.[plot]'" in result.stderr


@pytest.mark.parametrize("command", ["learn", "exact"])
def test_learner_output_does_not_corrupt_json(rwverify, tmp_path, command):
    printing_source = "import atexit, os\natexit.register(print, 'bye')\nos.write(1, b'hello')\n"
    (tmp_path / "mine.py").write_text(rwverify("source", "elimination").stdout + printing_source)
    result = rwverify(command, "x1 ~x2", "--learner", "mine.py", "--json")
    assert result.returncode == 0
    assert json.loads(result.stdout)["n"] == 2


def test_check_passes_elimination_and_fails_faulty_edit(rwverify, tmp_path):
    source = rwverify("source", "elimination").stdout
    (tmp_path / "mine.py").write_text(source.replace("self.zeros &= ~point", "self.zeros = 0"))
    assert rwverify("check", "elimination", "--jobs", 1).returncode == 0
    assert rwverify("check", "mine.py", "--jobs", 1).returncode == 1


def test_single_sigint_stops_hanging_learner(rwverify, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import psutil, signal, time\n"
        "class Learner:\n"
        "    def __init__(self, n):\n"
        "        psutil.Process().parent().parent().send_signal(signal.SIGINT)\n"
        "        for _ in range(600): time.sleep(0.1)\n"
        "    def predict(self, x): return 0\n"
        "    def update(self, x, label): pass\n"
    )
    result = rwverify("learn", "x1", "--learner", "mine.py", "--trial-timeout", 60)
    assert (result.returncode, result.stderr.strip()) == (130, "")
