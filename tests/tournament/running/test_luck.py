"""Luck in runs: stored and shown."""

import json
import time

import numpy as np
import pytest

from koikoi import InputError, Rules, Standings, Strategy, load_strategy, run_duel, run_tournament
from koikoi.cli import main
from koikoi.engine.seeds import SecretDeals, choose_secret
from koikoi.engine.table import Table
from koikoi.tournament.store import Store
from koikoi.tournament.store.batch import pair_luck
from koikoi.tournament.store.encoding import half_points, leads_of

FIELD = ["learned", "heuristic", "greedy"]
SHORT = {"months": 2, "seed": 1, "debug": True}


class Slow(Strategy):
    def start_match(self, obs):
        time.sleep(0.03)

    def act(self, obs):
        return obs.legal_actions[self.rng.integers(len(obs.legal_actions))]


def figures(standings):
    document = standings.to_json()
    return [(each["elo"], each["adjusted"]) for each in document["players"] + document["pairings"]]


def width(rating):
    return rating.elo_high - rating.elo_low


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("luck")
    return [run_tournament(FIELD, matches=300, luck=luck, out=folder / luck, **SHORT) for luck in ("on", "off")]


def test_it_narrows_the_intervals_and_changes_no_match(runs):
    on, off = runs
    assert [elo for elo, _ in figures(on)] == [elo for elo, _ in figures(off)]
    assert (off.to_json()["luck"], {adjusted for _, adjusted in figures(off)}) == ("off", {None})
    assert all(width(each.adjusted) < width(each) for each in (*on.pairings, on["learned"], on["heuristic"]))
    assert on.pairing("greedy", "learned").adjusted.elo_low == -on.pairing("learned", "greedy").adjusted.elo_high
    assert on.to_json()["players"][0]["adjusted"].keys() == {"elo", "elo_low", "elo_high"}


def test_a_stored_run_gets_the_figures_that_it_would_have_had(runs):
    on, off = runs
    assert figures(Standings.load(off.run, luck="on")) == figures(Standings.load(on.run)) == figures(on)
    assert figures(Standings.load(on.run, luck="off")) == figures(off)
    assert Standings.load(on.run, anchor="greedy=1000")["learned"].adjusted.elo == 1000 + on["learned"].adjusted.elo


def test_the_terminal_the_page_and_the_replay_show_it(runs, capsys):
    on, off = runs
    shown = f"{round(on['learned'].adjusted.elo):+}"
    assert f"{shown} +/-" in str(on)
    assert "Adjusted" not in str(off)
    assert "Adjusted Elo" in (on.run / "report.html").read_text()
    assert main(["report", str(off.run), "--luck", "on", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["players"][0]["adjusted"] == on.to_json()["players"][0]["adjusted"]
    assert main(["replay", str(off.run)]) == 0
    assert capsys.readouterr().out.count("Luck, as a chance to win: learned ") == 3


def test_it_is_off_by_default_however_slow_the_bots_are(tmp_path):
    run = run_duel(Slow, "greedy", matches=40, out=tmp_path / "run", **SHORT)
    assert (run.luck, run.to_json()["sprt"]["adjusted"]) == (False, False)
    with pytest.raises(InputError, match="the run has --luck off"):
        run_duel(Slow, "greedy", extend=run.run, luck="on")


def test_a_duel_tests_adjusted_results_and_repeats_on_any_workers(tmp_path):
    def duel(name, **options):
        return run_duel("learned", "greedy", elo0=50, elo1=80, out=tmp_path / name, **SHORT | options)

    here, on_workers = duel("here", luck="on"), duel("workers", luck="on", debug=False, workers=2)
    assert here.duel == on_workers.duel == Standings.load(here.run, luck="off").duel
    assert here.duel.verdict
    assert here.to_json()["sprt"]["adjusted"]
    assert here.duel.correction.squares < 0
    assert "--luck on" in here.config.command


def test_copies_of_a_bot_have_equal_luck(tmp_path):
    run = run_duel("a=learned", "b=learned", luck="on", matches=20, out=tmp_path / "run", **SHORT)
    with Store.open(run.run) as store:
        assert abs(store.pair_luck(0, 10)[:, 0]).max() < 1e-9


def test_an_isolated_runs_unpaired_matches_are_measured_on_their_own_deals():
    rules, seed = Rules(months=2), SecretDeals(choose_secret(1), 0)
    results = Table(rules, seed, [load_strategy("learned").policy(rules)] * 2).play_pairs(0, 100)
    assert np.corrcoef(half_points(leads_of(results)), pair_luck(rules, seed, 0, results)[:, 0])[0, 1] > 0.7


def test_a_bad_setting_is_refused(runs):
    for call in (lambda: run_tournament(FIELD, luck="auto"), lambda: Standings.load(runs[0].run, luck="yes")):
        with pytest.raises(InputError, match="setting for luck"):
            call()
