import json
import math

import pytest

from koikoi import run_duel
from koikoi.cli import main


def test_the_error_rates_set_the_bounds_and_stay_with_the_run(tmp_path, capsys):
    run = str(tmp_path / "run")
    flags = ["--alpha", "0.01", "--beta", "0.2", "--seed", "1", "--months", "1", "--debug", "--json"]
    assert main(["duel", "greedy", "random", *flags, "--out", run]) == 0
    test = json.loads(capsys.readouterr().out)["sprt"]
    assert (test["lower"], test["upper"]) == pytest.approx((math.log(0.2 / 0.99), math.log(80)))
    again = run_duel("greedy", "random", alpha=0.01, beta=0.2, seed=1, months=1, debug=True, out=tmp_path / "again")
    assert again.to_json()["sprt"] == test
    assert "--alpha 0.01 --beta 0.2" in again.config.command
    assert main(["duel", "--extend", run, "--alpha", "0.1"]) == 2
    assert "the run has --alpha 0.01" in capsys.readouterr().err


def test_an_error_rate_is_a_chance(capsys):
    assert main(["duel", "greedy", "random", "--beta", "5"]) == 2
    assert "beta must be above 0 and below 0.5" in capsys.readouterr().err
