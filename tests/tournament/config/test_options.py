"""What follows from an option's declaration."""

import inspect
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from koikoi import InputError, Standings, resume, run_duel, run_tournament, tune
from koikoi.cli import main
from koikoi.tournament.config.declaring import declared
from koikoi.tournament.config.describing import new_run
from koikoi.tournament.config.options import Limits, Settings, TournamentOptions
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.running.jobs import host_config

FUNCTIONS = {"tournament": run_tournament, "duel": run_duel, "tune": tune, "resume": resume}


def another(option):
    """A value that is allowed, and not the default."""
    return next(each for each in (*option.choices, *option.bounds[::-1], True) if each != option.default)


@pytest.mark.parametrize("command", FUNCTIONS)
def test_each_keyword_is_typed_documented_and_a_flag(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    shown, function = capsys.readouterr().out, FUNCTIONS[command]
    keywords = [each for each in inspect.signature(function).parameters.values() if each.kind is each.KEYWORD_ONLY]
    assert {"workers", "debug"} < {each.name for each in keywords}
    for each in keywords:
        assert each.annotation is not each.empty
        assert f"    {each.name}: " in function.__doc__
        assert f"  --{each.name.replace('_', '-')} " in shown


@pytest.mark.parametrize("name", declared(Settings))
def test_a_setting_is_stored_repeated_and_kept_by_an_extension(name, tmp_path):
    option, quick = declared(Settings)[name], {"matches": 2, "months": 1, "debug": True}
    run_tournament(["greedy", "random"], out=tmp_path / "run", **quick, **{name: another(option)})
    run = Standings.load(tmp_path / "run").config
    assert getattr(run, name) == another(option)
    assert name not in declared(Limits) or getattr(host_config(run), name) == another(option)
    assert main([*shlex.split(run.command)[1:], "--debug", "--out", str(tmp_path / "again")]) == 0
    assert Standings.load(tmp_path / "again").config == run
    assert run_tournament(extend=tmp_path / "run", **quick).config == run
    run_tournament(["greedy", "random"], out=tmp_path / "usual", **quick)
    with pytest.raises(InputError, match=f"the run has (no )?{option.flag}"):
        run_tournament(extend=tmp_path / "usual", **{name: another(option)})


@pytest.mark.parametrize("name", declared(Settings))
def test_a_run_that_is_older_than_a_setting_has_its_default(name):
    stored = new_run(TournamentOptions(["greedy", "random"])).to_dict()
    del stored[name]
    assert getattr(RunConfig.from_dict(stored), name) == declared(Settings)[name].default


def test_a_duel_is_repeated_with_its_bounds(tmp_path):
    quick = {"matches": 2, "months": 1, "debug": True}
    run = run_duel("greedy", "random", elo0=-1e-5, elo1=12.3456789, seed=0, out=tmp_path / "run", **quick).config
    assert main([*shlex.split(run.command)[1:], "--debug", "--out", str(tmp_path / "again")]) == 0
    assert Standings.load(tmp_path / "again").config == run


def test_numpys_numbers_are_stored_as_plain_ones(tmp_path):
    numbers = {"matches": np.int64(2), "memory": np.int32(64), "move_time": np.float32(2), "elo1": np.float32(5)}
    run = run_duel("greedy", "random", debug=True, out=tmp_path, **numbers)
    assert (run.config.memory, run.config.move_time, json.dumps(run.to_json()["sprt"]["elo1"])) == (64, 2, "5.0")


def test_help_does_not_wait_for_numba():
    code = "import sys, koikoi.cli.runs, koikoi.cli.check; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
