import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ngramkit
from ngramkit.counting.grouping import _tally, tally

PROGRAM = """if True:
    import numpy as np
    from ngramkit.counting.grouping import tally
    print(tally(np.array([1, 1], np.uint32), 2))
"""


@pytest.fixture
def installed(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(ngramkit.__file__).parent, tmp_path / "ngramkit", ignore=ignored)


def compiles(package, **settings):
    environment = os.environ | {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": ""} | settings
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True)
    assert done.stdout.strip() == b"[0 2]", done.stderr
    return b"compiling" in done.stderr


def test_code_is_compiled_once_until_any_source_or_the_bounds_check_changes(installed):
    assert compiles(installed)
    assert not compiles(installed)
    with (installed / "runtime" / "intrinsics.py").open("a") as helper:
        helper.write("# changed\n")
    assert compiles(installed, NUMBA_BOUNDSCHECK="1")
    assert compiles(installed, NUMBA_BOUNDSCHECK="0")
    assert not compiles(installed, NUMBA_BOUNDSCHECK="1")
    assert len(list(installed.rglob("*.nbc"))) == 2  # The code from before the change is gone.


def test_a_damaged_cache_is_rebuilt(installed):
    compiles(installed)
    for file in installed.rglob("*.nb[ic]"):
        file.write_bytes(file.read_bytes()[:50])
    assert compiles(installed)
    assert not compiles(installed)


def test_it_runs_where_no_cache_can_be_written(installed):
    blocker = installed / "counting" / "__pycache__"
    blocker.touch()  # A file in a folder's place stops even root.
    assert compiles(installed, HOME=str(blocker), XDG_CACHE_HOME=str(blocker))


def test_read_only_arrays_need_no_second_signature():
    keys = np.array([0, 1], np.uint32)
    tally(keys, 2)
    keys.flags.writeable = False
    assert tally(keys, 2).tolist() == [1, 1]
    assert len(_tally.signatures) == 1


@pytest.mark.skipif(os.environ["NUMBA_BOUNDSCHECK"] != "1", reason="bounds checks are off")
def test_tests_run_with_bounds_checks():
    with pytest.raises(IndexError):
        tally(np.array([2], np.uint32), 2)
