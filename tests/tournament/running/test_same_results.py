"""Results depend on the configuration alone."""

import shlex

import pytest

from koikoi import InputError, Rules, Standings, run_duel, run_tournament
from koikoi.cli import main
from koikoi.engine.seeds import derive_key
from koikoi.engine.table import Table
from koikoi.strategies.builtin import builtin_class
from koikoi.tournament.hosting import process_pool
from koikoi.tournament.running import schedule
from tests.tournament.running.support import bot, contents, forfeits

FIELD = ["greedy", "random", bot("Dice", "dice"), bot("Faulty:deed=raise,rate=0.1", "shaky")]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The field's results, played in this process."""
    return play(debug=True, out=tmp_path_factory.mktemp("expected") / "run")


def play(players=FIELD, **options):
    return contents(run_tournament(players, **{"matches": 40, "months": 3, "seed": 5, "workers": 1} | options).run)


def test_built_ins_play_as_at_a_bare_table():
    rules, names = Rules(), ("greedy", "random")
    keys = [derive_key(9, "player", *names), derive_key(9, "player", *names[::-1])]
    table = Table(rules, 9, [builtin_class(name)().policy(rules) for name in names], keys)
    played, _ = contents(run_tournament(names, matches=3000, seed=9, workers=2).run)
    assert played[names][0] == table.play_pairs(0, 1500).tobytes()


def test_workers_and_start_method_change_nothing(start_method, expected):
    assert play(workers=2 if start_method == "fork" else 1) == expected


def test_job_sizes_change_nothing(monkeypatch, expected):
    assert any(forfeited for _, forfeited, _ in expected[0].values())
    monkeypatch.setattr(schedule, "MAX_PAIRS", 1)
    assert play(workers=3) == expected


def test_bots_that_must_make_room_for_others_play_the_same(monkeypatch):
    expected = play(matches=8, debug=True)
    monkeypatch.setattr(process_pool, "available_bytes", lambda: 0)
    assert play(matches=8) == expected


def test_another_seed_gives_other_results_and_none_picks_one():
    first, second = (run_tournament(["greedy", "random"], matches=10) for _ in range(2))
    assert first.run != second.run
    assert contents(first.run) != contents(second.run)
    assert contents(first.run) == play(["greedy", "random"], matches=10, months=12, seed=first.config.seed)


def test_an_extension_equals_a_run_in_one_go(expected):
    play(FIELD[:2], matches=10, out="run")
    run_tournament(FIELD[1:3], extend="run", workers=2)
    assert contents(run_tournament(FIELD[3:], matches=40, extend="run").run) == expected


@pytest.mark.parametrize(
    "change", [{"seed": 6}, {"months": 6}, {"move_time": 3}, {"gauntlet": True}, {"matches": 2}, {"out": "other"}]
)
def test_an_extension_may_not_change_the_terms(change):
    before = play(FIELD[:2], out="run", debug=True)
    with pytest.raises(InputError, match=r"extension|already"):
        run_tournament(extend="run", **change)
    assert contents("run") == before


def test_a_gauntlet_is_the_first_players_part_of_a_round_robin(expected):
    whole, _ = expected
    assert play(gauntlet=True)[0] == {names: whole[names] for names in whole if names[0] == "greedy"}


def test_the_stored_command_repeats_a_run_with_its_own_rules():
    rules = Rules().replace(months=2, yaku={"sanko": 7})
    first = run_tournament(["g=greedy", bot("Dice")], matches=6, rules=rules, move_time=2.5)
    assert main([*shlex.split(first.config.command)[1:], "--out", "again"]) == 0
    again = Standings.load("again")
    assert (again.config.rules, again.config.move_time) == (rules, 2.5)
    assert contents(again.run) == contents(first.run)


def test_a_duel_stops_at_the_same_match_for_any_workers():
    one, three = (run_duel("greedy", "random", seed=2, workers=workers) for workers in (1, 3))
    assert one.verdict == three.verdict == "stronger"
    assert one.matches == 2 * one.duel.pairs < 1000
    assert contents(one.run) == contents(three.run)


def test_a_duels_other_verdicts():
    assert run_duel("random", "greedy", seed=2).verdict == "not stronger"
    capped = run_duel("greedy", "random", seed=2, matches=20)
    assert (capped.verdict, capped.matches, capped.complete) == ("undecided", 20, True)
    assert run_duel("greedy", "random", matches=2000, extend=capped.run).verdict == "stronger"


def test_a_withdrawal_falls_on_the_same_match_however_the_run_is_played():
    field = ["greedy", "random", bot("Faulty:deed=raise,rate=0.6"), bot("Faulty:deed=illegal,rate=0.3", "other")]
    expected = play(field, matches=400, debug=True)
    assert set(expected[1]) == {2, 3}
    assert play(field, matches=400, workers=3) == expected


def test_a_withdrawal_ends_a_duel_undecided():
    standings = run_duel("greedy", bot("Faulty:deed=raise"), seed=1, months=1, workers=2)
    assert (standings.verdict, standings.complete, standings["bot"].withdrawn) == ("undecided", True, True)
    assert forfeits(standings) == {("bot", "exception: ZeroDivisionError"): 10}
