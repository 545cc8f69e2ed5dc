import json
from typing import NamedTuple

import pytest

from shapekin._cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def error(self):
        assert self.status != 0
        assert self.out == ""
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. The first argument is split at its spaces."""
    monkeypatch.chdir(tmp_path)
    return lambda words, *more: Done(main([*words.split(), *more]), *capsys.readouterr())
