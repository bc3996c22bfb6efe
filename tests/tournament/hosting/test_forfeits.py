"""A bot's failure loses it that match, and costs nobody else anything."""

import shlex
import sys
from pathlib import Path

import pytest

from koikoi import InputError, Observation, Strategy, run_tournament
from koikoi.cli import main
from koikoi.tournament.hosting import config
from tests.tournament.running.support import HERE, bot, contents, forfeits, one_pair, program, reasons, supervising

REASONS = {
    "raise": "exception: ZeroDivisionError",
    "interrupt": "exception: KeyboardInterrupt",
    "illegal": "illegal action",
    "slow": "timeout",
    "hang": "timeout",
    "hang-compiled": "timeout",
    "sys-exit": "exit",
    "exit": "exit",
    "segfault": "crash",
    "suicide": "crash",
    "memory": "out of memory",
}


def play(*players, **options):
    return run_tournament(players, **{"matches": 2, "months": 2, "seed": 1, "workers": 1} | options)


def limits_for(deed):
    return {"move_time": 0.25} if REASONS[deed] == "timeout" else {"memory": 100}


@pytest.mark.parametrize("deed", REASONS)
def test_each_failure_forfeits_one_match_against_a_built_in_as_referee_and_from_a_remote_seat(deed):
    faulty, other = bot(f"Faulty:deed={deed}"), bot("First", "other")
    with supervising(faulty, "greedy", **limits_for(deed)) as host:
        for players in ((faulty, "greedy"), (faulty, other), (other, faulty)):
            played, place = host.play(one_pair(*players)), players.index(faulty)
            assert (list(played.forfeits), reasons(played)) == ([place], [(place, REASONS[deed])])
            assert played.results["rounds"][1 - place] == 1
            if deed in ("hang", "hang-compiled", "segfault", "memory"):
                heading, outermost, *_ = played.forfeits[place].detail.splitlines()
                assert (heading, outermost.endswith(", in act")) == ("Traceback (most recent call last):", True)


def test_a_forfeit_is_a_stored_loss_and_a_crash_leaves_the_bots_own_lines():
    Path("bôt.py").write_text((HERE / "bots.py").read_text())
    standings = play(bot("First", "before"), "bot=bôt.py:Faulty:deed=segfault", "greedy")
    assert forfeits(standings) == {("bot", "crash"): 2}
    assert (standings.complete, standings.matches, standings["bot"].forfeits) == (True, 6, 2)
    assert standings["bot"].losses >= 2
    assert standings.forfeits[0].detail.splitlines()[1].endswith(", in act")
    assert "Segmentation fault" in (standings.run / "run.log").read_text()


@pytest.mark.parametrize("deed", ["hang-compiled", "segfault", "memory"])
def test_spawned_bots_are_contained_too(deed):
    players = bot(f"Faulty:deed={deed}"), "greedy"
    with supervising(*players, start_method="spawn", **limits_for(deed)) as host:
        assert reasons(host.play(one_pair(*players, side=0))) == [(0, REASONS[deed])]


@pytest.mark.parametrize("deed", ["raise", "hang", "exit"])
def test_hooks_are_under_the_limits(deed):
    standings = play("greedy", bot(f"Faulty:deed={deed},when=end_match"), **limits_for(deed))
    assert forfeits(standings) == {("bot", REASONS[deed]): 1}


def test_constructors_are_under_the_limits():
    assert forfeits(play(bot("BadConstructor"), "greedy", move_time=0.2)) == {("bot", "timeout"): 2}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("deed", ["exit", "segfault", "memory"])
def test_a_stray_thread_is_not_blamed_on_the_bot_that_is_thinking(deed, order):
    players = [bot(f"Saboteur:deed={deed}"), bot("Victim", "victim")][::order]
    with supervising(*players, memory=100) as host:  # in a run's trial, the victim would wait out its time alone
        assert reasons(host.play(one_pair(*players))) == [(int(order < 0), REASONS[deed])]


def test_a_built_in_that_is_too_slow_is_blamed_and_not_its_opponent():
    standings = play("slow=montecarlo:sims=10000000", "greedy", bot("First"), gauntlet=True, move_time=0.1, months=12)
    assert forfeits(standings) == {("slow", "timeout"): 4}


def test_compiled_plug_ins_are_told_apart_by_the_heartbeat():
    Path("compiled_bot.py").write_text((HERE / "compiled_bots.py").read_text())
    players = [f"{name}=compiled_bot.py:{name}" for name in ("Sound", "Illegal", "Spinning")]
    standings = play(*players, gauntlet=True, move_time=0.3)
    assert forfeits(standings) == {("Illegal", "illegal action"): 1, ("Spinning", "timeout"): 1}


@pytest.mark.parametrize("debug", [False, True])
def test_an_exception_in_compiled_code_is_a_forfeit_like_any_other(debug):
    standings = play("greedy", f"bot={HERE / 'compiled_bots.py'}:Raising", matches=4, debug=debug)
    assert forfeits(standings) == {("bot", "exception: ValueError"): 2}
    assert standings.forfeits[0].detail.splitlines()[1].endswith(", in raising")


@pytest.mark.parametrize(("deed", "reason"), [("late", "timeout"), ("exit", "protocol error")])
def test_a_program_is_restarted_so_that_a_late_reply_is_never_a_move(deed, reason):
    standings = play(program(deed), "greedy", matches=4, move_time=0.5)
    assert forfeits(standings) == {("bot", reason): 2}


def test_an_answer_that_was_legal_before_is_checked_again():
    Path("parrot.py").write_text(
        "import json, sys\nsaid = {}\nfor line in sys.stdin:\n"
        "    seen = json.loads(line).get('observation', {})\n"
        "    if seen.get('legal_actions') and (seen['turn'] < 4 or seen['phase'] != 'play'):\n"
        "        said[seen['phase']] = seen['legal_actions'][0]\n"
        "    print(json.dumps({'protocol': 1, 'action': seen.get('legal_actions') and said[seen['phase']] or None}))\n"
        "    sys.stdout.flush()"
    )
    (group,) = play(f"bot=cmd:{shlex.quote(sys.executable)} -S parrot.py", "random").forfeits
    assert (group.reason, group.count, "is illegal" in group.detail) == ("illegal action", 2, True)


def test_an_always_hanging_bot_is_withdrawn_and_leaves_the_other_ratings_alone():
    standings = play("greedy", "random", bot("AlwaysHangs"), matches=2000, move_time=0.1, workers=2)
    assert standings["bot"].withdrawn
    assert (standings.complete, standings["bot"].forfeits) == (True, 12)
    alone = play("greedy", "random", matches=2000)
    assert standings["random"].elo == pytest.approx(alone["random"].elo)
    assert run_tournament(["late=random"], extend=standings.run)["bot"].matches == 12


def test_a_forfeit_is_left_out_of_the_totals():
    standings = play("greedy", bot("Faulty:deed=raise,when=end_match"), matches=8)
    assert standings["greedy"].style.overall.rounds == 4 * 2


@pytest.mark.parametrize("deed", ["raise", "segfault"])
def test_the_stored_command_reproduces_a_forfeit_even_after_the_bot_is_mended(deed, capsys, monkeypatch):
    Path("my bot.py").write_text((HERE / "bots.py").read_text())
    (group,) = play("greedy", f"bot=my bot.py:Faulty:deed={deed},rate=0.3", matches=20, out="my run").forfeits
    Path("my bot.py").write_text("mended")
    monkeypatch.chdir("/")
    words = shlex.split(group.command)[1:]
    assert main(words) == 1
    assert f"Match {group.match}, bot against greedy: bot forfeits: {REASONS[deed]}" in capsys.readouterr().out
    assert main([*words[:-1], "1"]) == 0


def test_a_traceback_begins_in_the_bots_own_code():
    (group,) = play("greedy", bot("Faulty:deed=raise")).forfeits
    assert "bots.py" in group.detail.splitlines()[1]
    *_, error, position = group.detail.splitlines()
    assert error == "ZeroDivisionError: division by zero"
    assert Observation.from_text(position.removeprefix("Position: ")).legal_actions


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\nimport nowhere", r"broken.py, line 2: ModuleNotFoundError"),
        ("def (", r"broken.py, line 1: SyntaxError"),
        ("import os\nprint('no licence')\nos._exit(7)", r"(?s)exited with status 7.*no licence"),
        ("import time\ntime.sleep(1000)", r"(?s)cannot load broken: .*line 2.*no answer within 0.5 s"),
    ],
)
def test_a_bot_that_cannot_load_stops_the_run_before_it_starts(source, message, monkeypatch):
    monkeypatch.setattr(config, "START_SECONDS", 0.5 if "sleep" in source else 60)
    Path("broken.py").write_text(source)
    with pytest.raises(InputError, match=message):
        play("greedy", "broken.py")
    assert not Path("results").exists()


@pytest.mark.parametrize("name", ["SlowStarter", "LateCompiler"])
def test_loading_and_compiling_are_not_taken_for_a_hang(name):
    assert forfeits(play(bot(name), "greedy", move_time=0.3)) == {}


@pytest.mark.parametrize("debug", [False, True])
def test_two_versions_of_a_bot_keep_their_own_neighbours(debug):
    for folder, index in (("old", 0), ("new", -1)):
        Path(folder).mkdir()
        Path(folder, "utils.py").write_text(f"INDEX = {index}")
        Path(folder, "mine.py").write_text(
            "from koikoi import Strategy\nclass Mine(Strategy):\n"
            "    def act(self, obs):\n        import utils\n        return obs.legal_actions[utils.INDEX]"
        )

    class Last(Strategy):
        def act(self, obs):
            return obs.legal_actions[-1]

    played, _ = contents(play("old/mine.py", "new/mine.py", debug=debug).run)
    expected, _ = contents(play(bot("First"), Last).run)
    assert list(played.values()) == list(expected.values())


def test_hooks_come_in_order_in_the_referees_process_and_in_another():
    standings = play(bot("Diarist", "host"), bot("Diarist", "guest"), move_time=7)
    lines = [line for line in (standings.run / "run.log").read_text().splitlines() if "start_match" in line]
    calls = "start_match start_round:1 end_round:1 start_round:2 end_round:2 end_match:"
    seats = sorted(line.partition(calls)[2][0] for line in lines if line.endswith(":7.0"))
    assert seats == ["0", "0", "1", "1"]


def test_a_bots_forks_neither_play_nor_answer():
    forking, plain = (play(bot("Dice", "host"), bot(name), "greedy", matches=4) for name in ("Forker", "First"))
    assert contents(forking.run) == contents(plain.run)
