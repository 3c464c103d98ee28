import shlex

import pytest

from ngramkit.cli.main import run


@pytest.fixture
def ngramkit(capsys):
    def command(line, status=0):
        assert run(shlex.split(line)) == status
        return capsys.readouterr()

    return command


@pytest.fixture
def mistake(ngramkit):
    """Run a command that must fail with status 2 and one line, and give that line."""

    def message(line):
        result = ngramkit(line, 2)
        assert (result.out, result.err.count("\n")) == ("", 1)
        return result.err

    return message
