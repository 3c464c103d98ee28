"""Ray probes outside addresses, so the tests in `on_ray.py` run where there is only loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

import ngramkit as nk


def test_on_real_clusters(isolated):
    tests = Path(__file__).with_name("on_ray.py")
    command = [*isolated(), sys.executable, "-m", "pytest", "-p", "no:cacheprovider", tests]
    command += ["--show-capture=no", "--tb=short"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=480)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(nk.InputError, match="pip install"):
        nk.count(["a"], engine="ray")


def test_an_unknown_engine():
    with pytest.raises(nk.InputError, match="'threads' or 'ray'"):
        nk.count(["a"], engine="spark")
