import os
import shutil
import subprocess
from pathlib import Path

# Before Numba is imported: a kernel that strays outside an array then fails its test.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest
from hypothesis import HealthCheck, settings

import ngramkit as nk
from oracles import python_manual

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def _lacking(reason):
    (pytest.fail if os.environ.get("NGRAMKIT_REQUIRE_PEERS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("NGRAMKIT_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is absent; set NGRAMKIT_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def kenlm():
    try:
        import kenlm
    except ImportError:
        _lacking("KenLM's Python module is not installed; run 'make peers'")
    return kenlm


@pytest.fixture(scope="session")
def lmplz():
    program = shutil.which("lmplz", path=ROOT / "build" / "kenlm" / "bin") or shutil.which("lmplz")
    return program or _lacking("KenLM's lmplz is not built; run 'make peers'")


@pytest.fixture(scope="session")
def build_binary(lmplz):
    def build(arpa, *options):
        binary = arpa.with_suffix(".bin")
        command = [Path(lmplz).with_name("build_binary"), *options, arpa, binary]
        subprocess.run(command, check=True, capture_output=True)
        return binary

    return build


@pytest.fixture(scope="session")
def isolated():
    """The start of a command that runs with mounts of its own, and no network but loopback."""

    def command(setup="true"):
        script = f'ip link set lo up && {setup} && exec "$@"'
        return ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", script, "-"]

    if not shutil.which("unshare") or subprocess.run([*command(), "true"]).returncode:
        _lacking("this needs Linux's namespaces, with unshare and ip")
    return command


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or _lacking("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="session")
def dictionary():
    from corpora import prepare

    try:
        return prepare("dictionary")
    except FileNotFoundError as error:
        _lacking(str(error))


@pytest.fixture(scope="session")
def manual():
    """Real text, pretokenized: lines to train on, and lines held out."""
    lines = python_manual()
    return [line for number, line in enumerate(lines) if number % 10], lines[::10]


@pytest.fixture(scope="session")
def model(manual):
    return nk.LanguageModel.train(manual[0], order=4, tokenizer=nk.Tokenizer.pretokenized())


@pytest.fixture
def saved(tmp_path):
    def save(content, name="text.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save
