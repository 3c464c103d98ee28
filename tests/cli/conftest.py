import shlex

import pytest

from ngramkit.cli.main import run


@pytest.fixture
def ngramkit(capsys):
    def command(line, status=0):
        assert run(shlex.split(line)) == status
        return capsys.readouterr()

    return command
