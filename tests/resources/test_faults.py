"""Whatever stops a job on disk, an earlier model stays whole and nothing takes its name."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

import ngramkit as nk

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals")
EARLIER = b"an earlier model"


@pytest.fixture
def training(tmp_path, manual):
    (tmp_path / "text.txt").write_text("\n".join(manual[0]), "utf-8")
    for name in "temp", "out":
        (tmp_path / name).mkdir()
    (tmp_path / "out" / "m.ngk").write_bytes(EARLIER)
    files = tmp_path / "text.txt", "-o", tmp_path / "out" / "m.ngk", "--temp-dir", tmp_path / "temp"
    return [sys.executable, "-m", "ngramkit", "lm", "train", *files, "--memory", "100K"]


def left_in(folder):
    return {file.name: file.is_file() and file.read_bytes() for file in folder.iterdir()}


def errors_of(done):
    assert done.returncode == 2
    return [line for line in done.stderr.splitlines() if "compiling" not in line]


def on_small_disk(isolated, folder, size, command):
    """Run it with a disk of that size on the folder, and list what is left there."""
    listing = ["sh", "-c", f'"$@"; status=$?; ls -A {folder}; exit $status', "-"]
    setup = isolated(f"mount -t tmpfs -o size={size} none {folder}")
    return subprocess.run([*setup, *listing, *command], capture_output=True, text=True)


@pytest.mark.parametrize("size", ["16k", "2m", "4m"])
def test_a_full_temporary_disk(training, tmp_path, isolated, size):
    done = on_small_disk(isolated, tmp_path / "temp", size, training)
    (error,) = errors_of(done)
    assert f"files in {tmp_path / 'temp'}: No space left on device; choose another" in error
    assert done.stdout == ""
    assert left_in(tmp_path / "out") == {"m.ngk": EARLIER}


def test_a_full_disk_for_the_model(training, tmp_path, isolated):
    done = on_small_disk(isolated, tmp_path / "out", "64k", training)
    (error,) = errors_of(done)
    assert "m.ngk: No space left on device" in error
    assert (done.stdout, left_in(tmp_path / "temp")) == ("", {})


def test_a_read_only_temporary_folder(training, tmp_path, isolated):
    (error,) = errors_of(on_small_disk(isolated, tmp_path / "temp", "1m,ro", training))
    assert "Read-only file system; choose another folder with --temp-dir" in error
    assert left_in(tmp_path / "out") == {"m.ngk": EARLIER}


def test_a_missing_temporary_folder_fails_before_any_text_is_read(tmp_path):
    texts = iter(["a b"])
    with pytest.raises(FileNotFoundError, match=r"temporary files in .*absent"):
        nk.count(texts, temp_dir=tmp_path / "absent")
    assert list(texts) == ["a b"]


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_in_mid_job(training, tmp_path, stop):
    stop = signal.Signals[stop]
    restore = None if stop == signal.SIGKILL else partial(signal.signal, stop, signal.SIG_DFL)
    process = subprocess.Popen(training, stderr=subprocess.PIPE, text=True, preexec_fn=restore)
    while not any((tmp_path / "temp").glob("*/*.level3")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(stop)
    said = process.communicate()[1]
    assert left_in(tmp_path / "out") == {"m.ngk": EARLIER}
    if stop != signal.SIGKILL:
        assert (process.returncode, said.splitlines()[-1]) == (128 + stop, "ngramkit: interrupted")
        assert left_in(tmp_path / "temp") == {}


def test_an_error_in_the_texts_leaves_no_files(tmp_path, manual):
    with pytest.raises(TypeError, match="expected str"):
        nk.LanguageModel.train([*manual[0] * 5, 5], memory="1K", temp_dir=tmp_path)
    assert left_in(tmp_path) == {}
