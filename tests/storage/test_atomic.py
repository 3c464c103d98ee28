import os
import signal
import subprocess
import sys

import pytest

from ngramkit.storage.atomic import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits, modes and signals")


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "model").write_bytes(b"earlier")
    return tmp_path / "model"


def test_an_interrupted_write_leaves_the_earlier_file(earlier):
    def interrupted():
        with replacing(earlier) as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_bytes() for file in earlier.parent.iterdir()] == [b"earlier"]


@posix
@pytest.mark.parametrize("method", ["save", "to_arpa"])
def test_a_failed_write_names_the_file_and_leaves_the_earlier_one(model, earlier, method):
    import resource

    model.to_arpa(os.devnull)  # Nothing may need compiling, and caching, under the limit.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large") as caught:
            getattr(model, method)(earlier)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.filename == str(earlier)
    assert [file.read_bytes() for file in earlier.parent.iterdir()] == [b"earlier"]


@posix
def test_a_killed_writer_leaves_the_earlier_file(earlier):
    program = """if True:
        import os, sys
        from ngramkit.storage.atomic import replacing
        with replacing(sys.argv[1]) as stream:
            stream.write(bytes(100_000))
            os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", program, earlier]).returncode == -signal.SIGKILL
    assert earlier.read_bytes() == b"earlier"


@posix
def test_a_link_and_private_permissions_survive(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    with replacing(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (earlier.read_bytes(), earlier.stat().st_mode & 0o777) == (b"new", 0o600)
