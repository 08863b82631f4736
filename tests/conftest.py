import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PLAYGROUND_TRACEBACK"] = "1"

import json

import pytest

from playground.cli import main


@pytest.fixture
def command(capsys):
    """Run `playground ... --json` in this process and give what it printed."""

    def run(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must fail, and give its message."""

    def run(*words, status=1):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        assert not printed.out
        return printed.err

    return run
