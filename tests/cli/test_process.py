"""What only a real process shows: imports, pipes, signals and terminals."""

import gzip
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from ngramkit.cli.main import expanded

NGRAMKIT = [sys.executable, "-m", "ngramkit"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


@pytest.mark.parametrize("command", [[], ["count"], ["lm", "train"]])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "ngramkit", *command, "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Usage: ngramkit" in done.stdout
    assert "click" in imported
    assert not imported & {"numba", "numpy", "polars"}


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
def test_standard_input_in_any_locale(encode):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    text = encode("Ça va. Très bien".encode())
    done = subprocess.run(
        [*NGRAMKIT, "tokenize", "-"], input=text, capture_output=True, env=environment
    )
    assert done.stdout.decode() == "ça va\ntrès bien\n"


@posix
def test_a_closed_pipe_is_no_error_message(tmp_path):
    (tmp_path / "text").write_text("a b c\n" * 1_000_000)
    with subprocess.Popen([*NGRAMKIT, "tokenize", tmp_path / "text"], **PIPES) as process:
        assert process.stdout.readline() == b"a b c\n"
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 141


@posix
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_the_work_and_leaves_the_earlier_output(tmp_path, number, status):
    (tmp_path / "out.txt").write_text("earlier")
    command = [*NGRAMKIT, "tokenize", "-", "-o", tmp_path / "out.txt"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, **PIPES, preexec_fn=restore) as process:
        process.stdin.write(b"some words\n" * 2_000_000)  # Returns once most of it has been read.
        process.stdin.flush()
        process.send_signal(number)
        _, remarks = process.communicate(timeout=60)
    assert process.returncode == status
    assert b"Traceback" not in remarks
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@posix
def test_long_work_shows_progress_on_a_terminal():
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen([*NGRAMKIT, "count", "-"], **PIPES | {"stderr": terminal}) as process:
        os.close(terminal)
        for _ in range(3):
            process.stdin.write(b"some words\n" * 200_000)
            time.sleep(0.4)
        assert b"600000" in process.communicate(timeout=120)[0]
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert b"reading" in shown


@posix
def test_a_typed_line_is_answered_at_once():
    import pty

    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*NGRAMKIT, "tokenize", "-"], **streams) as process:
        os.write(keyboard, b"Hello, World\n")
        shown = b""
        while b"hello world" not in shown and select.select([keyboard], [], [], 60)[0]:
            shown += os.read(keyboard, 4096)
        os.write(keyboard, b"\4")
    os.close(keyboard)
    os.close(terminal)
    assert (b"hello world" in shown, process.returncode) == (True, 0)


@posix
def test_output_to_a_descriptor_keeps_the_file_behind_it(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([*NGRAMKIT, "tokenize", "-", "-o", "/dev/stdout"], input=b"A", stdout=log)
    assert (tmp_path / "log").read_text() == "earlier\na\n"


@posix
def test_a_closed_standard_output(tmp_path):
    command = ["sh", "-c", 'exec "$@" >&-', "-", *NGRAMKIT, "tokenize", "-", "-o", tmp_path / "out"]
    done = subprocess.run(command, input=b"A", stderr=subprocess.PIPE)
    assert (done.returncode, (tmp_path / "out").read_text()) == (0, "a\n")


def test_patterns_are_expanded_as_windows_needs(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "b.txt", "a.txt", "c.csv":
        saved("", name)
    assert expanded(["count", "*.txt", "*.none"]) == ["count", "a.txt", "b.txt", "*.none"]
