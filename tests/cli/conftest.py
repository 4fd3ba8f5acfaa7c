import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from foldwise.cli import main


def refuse_constant(name):
    raise AssertionError(f"{name} is not strict JSON")


class Shell:
    """Runs commands in this process, in an empty folder."""

    def run(self, *words, code=0, input=None):
        result = CliRunner().invoke(main, list(map(str, words)), input=input, prog_name="foldwise")
        assert result.exit_code == code, result.output
        assert "Traceback" not in result.output
        return result

    def json(self, *words, **keywords):
        printed = self.run(*words, "--json", **keywords).stdout
        return json.loads(printed, parse_constant=refuse_constant)

    def refusal(self, *words, **keywords):
        result = self.run(*words, code=2, **keywords)
        assert result.stdout == ""
        return result.stderr

    def train(self, *words, **keywords):
        return self.json("train", *words, "--folds", 2, **keywords)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Fits are made in this process too, which spares each test the start of another."""
    from foldwise.runs.jobs import control

    run_here = control.run_here

    def in_process(store, table, spec, *more, **keywords):
        return run_here(store, table, replace(spec, jobs=1), *more, **keywords | {"isolate": False})

    monkeypatch.setattr(control, "run_here", in_process)
    monkeypatch.chdir(tmp_path)
    return Shell()
