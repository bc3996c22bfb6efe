"""A batched bot plays many matches at once, and each comes out as it would alone."""

import dataclasses
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from koikoi import (
    Batch,
    BatchStrategy,
    IllegalActionError,
    Match,
    Rules,
    encode,
    load_strategy,
    run_duel,
    run_tournament,
)
from koikoi.engine.core.state import State
from koikoi.engine.machine.records import place_of
from koikoi.tournament.hosting.config import HostConfig
from koikoi.tournament.hosting.host import InProcessHost
from koikoi.tournament.store.styles import clocks_of
from tests.tournament.running.support import HERE, bot, contents, needs_sandbox, one_pair, supervising

PAIRS = 12


def batched(text, name="bot"):
    return f"{name}={HERE / 'batched_bots.py'}:{text}"


def summary(played):
    styles = played.styles.view(np.int64).reshape(2, -1)
    faults = {index: (each.player, each.reason) for index, each in played.forfeits.items()}
    return played.results.tobytes(), faults, (styles - clocks_of(styles)).tolist()


def together(host, *players, **changes):
    return host.play(dataclasses.replace(one_pair(*players), pairs=PAIRS, **changes))


def alone(host, *players, **changes):
    """The results and the forfeits of the same matches, each played by itself."""
    results, faults = b"", {}
    for pair, side in np.ndindex(PAIRS, 2):
        played = host.play(dataclasses.replace(one_pair(*players, side=side), first_pair=pair, **changes))
        results += played.results[side].tobytes()
        faults |= {2 * pair + index: fault for index, fault in summary(played)[1].items()}
    return results, faults


def most_rows(caplog):
    return max(int(line.split()[-1]) for line in caplog.text.splitlines() if "rows " in line)


@pytest.fixture(autouse=True)
def _log_output(caplog):
    caplog.set_level("INFO", "koikoi.run")


@pytest.mark.parametrize(
    ("other", "rows"), [("random", PAIRS - 2), (batched("Dice", "other"), PAIRS // 2), (bot("Dice", "other"), 1)]
)
def test_matches_come_out_as_they_do_alone(other, rows, caplog):
    with supervising(batched("Dice"), other) as host:
        for players, is_shared in (((batched("Dice"), other), False), ((other, batched("Dice")), True)):
            expected = alone(host, *players, shared_random=is_shared)
            assert summary(together(host, *players, shared_random=is_shared))[:2] == expected
            assert not expected[1]
    assert most_rows(caplog) >= rows if rows > 1 else most_rows(caplog) == 1
    assert caplog.text.count("bot: made") == 1


def test_a_wrapped_bot_has_the_same_random_numbers():
    players, plays = (batched("Dice"), "random"), []
    for wrap in (None, lambda strategy: strategy):
        host = InProcessHost(HostConfig(rules=Rules(months=2), wrap=wrap))
        plays.append([summary(together(host, *players, shared_random=each)) for each in (False, True)])
    assert plays[0] == plays[1]


def test_the_two_matches_of_a_pair_are_never_under_way_together():
    shown = []

    class Witness(BatchStrategy):
        def act_many(self, batch):
            shown.extend((dealt_field(obs), obs.seat) for obs in batch)
            return [obs.legal_actions[0] for obs in batch]

    def dealt_field(obs):
        return obs._state[place_of(State, "dealt_field")]

    assert not together(InProcessHost(HostConfig(rules=Rules(months=1))), Witness, "random").forfeits
    seats = {field: [seat for each, seat in shown if each == field] for field, _ in shown}
    assert len(seats) >= PAIRS - 2  # a lucky deal has no decision
    assert all(each == sorted(each) and set(each) == {0, 1} for each in seats.values())


@pytest.mark.parametrize(
    ("deed", "reason"),
    [
        ("illegal", "illegal action"),
        ("raise", "exception: ZeroDivisionError"),
        ("segfault", "crash"),
        ("hang", "timeout"),
    ],
)
def test_only_the_matches_at_fault_are_forfeited(deed, reason):
    sound, faulty = batched("Dice", "other"), batched(f"Faulty:deed={deed},rate=0.015")
    with supervising(faulty, "random", move_time=0.3 if deed == "hang" else 10) as host:
        for players in ((faulty, "random"), (sound, faulty)):
            place = players.index(faulty)
            known = [batched("Faulty:deed=illegal,rate=0.015") if each == faulty else each for each in players]
            results, faults = alone(host, *known)
            assert 0 < len(faults) < 6
            played = together(host, *players)
            assert summary(played)[:2] == (results, dict.fromkeys(faults, (place, reason)))
            assert played.styles["rounds"][0].sum() == 2 * PAIRS - len(faults)
            assert all("\nPosition: " in each.detail for each in played.forfeits.values())


def test_a_numba_bot_keeps_its_memory_in_each_match_through_its_opponents_crash():
    Path("counter.py").write_text(
        "from koikoi import compiled as k\nclass Counter(k.NumbaStrategy):\n"
        "    def __init__(self): self.moves = 0\n    @k.policy\n    def choose(self, view, legal, rules, stream):\n"
        "        self.moves += 1\n        return k.first_index(k.nth(legal, self.moves % k.count(legal)))"
    )
    players = "counter.py", batched("Faulty:deed=segfault,rate=0.015")
    with supervising(*players) as host:
        expected = alone(host, *players)
        assert summary(together(host, *players))[:2] == expected
        assert expected[1]


def test_a_bot_that_fails_only_in_company_is_told_so_and_plays_on(caplog):
    with supervising(batched("Lonely"), "random") as host:
        assert summary(together(host, batched("Lonely"), "random")) == summary(
            together(host, batched("Dice"), "random")
        )
    assert "failed in many matches at once" in caplog.text
    assert "not the shape (1,)" in caplog.text


def test_it_has_no_more_threads_than_its_workers_share(caplog):
    Path("wide.py").write_text(
        "import koikoi, threadpoolctl\nthreadpoolctl.threadpool_limits(4)\nclass Wide(koikoi.BatchStrategy):\n"
        "    def act_many(self, batch):\n"
        "        print('threads', {each['num_threads'] for each in threadpoolctl.threadpool_info()})\n"
        "        return batch.action_mask.argmax(1)"
    )
    with supervising("wide.py", "random", hosts=1000) as host:
        host.play(one_pair("wide.py", "random"))
    assert set(re.findall("threads (.*)", caplog.text)) == {"{1}"}


@needs_sandbox
def test_an_isolated_one_is_batched_and_its_faults_are_named(caplog):
    Path("ann").mkdir()
    source = (HERE / "batched_bots.py").read_text()
    Path("ann/main.py").write_text(source.replace("from tests.tournament.running.bots", "from deeds"))
    shutil.copy(HERE / "bots.py", "ann/deeds.py")
    Path("ann/bot.toml").write_text('strategy = "main.py:Faulty:deed=raise,rate=0.01"')
    plays = []
    for isolate in (True, False):
        with supervising("ann/", "random", isolate=isolate) as host:
            plays.append(summary(together(host, "ann/", "random")))
        assert most_rows(caplog) > 1
    assert plays[0] == plays[1]
    assert set(plays[0][1].values()) == {(0, "exception: ZeroDivisionError")}


def test_runs_agree_for_any_workers_and_a_duel_ends():
    players = [batched("Dice"), batched("Dice", "other"), "greedy"]
    runs = [run_tournament(players, matches=60, months=2, seed=1, workers=workers).run for workers in (1, 2)]
    assert contents(runs[0]) == contents(runs[1])
    assert run_duel(batched("Dice"), "greedy", seed=1, workers=1)["bot"].elo < 0


def test_a_files_batched_bot_can_be_held_and_pickled(capsys):
    strategy, obs = load_strategy(batched("Faulty:deed=raise,rate=0")), Match(seed=1).observe()
    copy = pickle.loads(pickle.dumps(strategy))
    assert (copy.deed, copy.act(obs)) == ("raise", strategy.act(obs))
    load_strategy(batched("Dice"))
    assert capsys.readouterr().out.count("made") == 1


def test_a_batch_holds_what_its_observations_do():
    match, seen = Match(seed=1, months=3), []
    while not match.is_over:
        seen.append(match.observe())
        match.apply(match.legal_actions[-1])
    batch = Batch.of(seen)
    assert [(obs, obs.legal_actions) for obs in batch] == [(obs, obs.legal_actions) for obs in seen]
    assert (batch[-1], len(batch), batch.random.shape) == (seen[-1], len(seen), (len(seen),))
    assert np.array_equal(batch.observation, [encode(obs)["observation"] for obs in seen])
    assert np.array_equal(batch.action_mask, [encode(obs)["action_mask"] for obs in seen])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, r"in the shape \(1,\), not None"),
        (3, "not 3"),
        ([[3]], r"not the shape \(1, 1\)"),
        ([], r"not the shape \(0,\)"),
        ([3.0], "type float64, such as 3.0"),
        ([True], "type bool"),
        (["play 1a"], "such as 'play 1a'"),
        ([[1], 2], "an integer or an Action for each row"),
    ],
)
def test_an_answer_of_the_wrong_shape_or_type_is_named(answer, message):
    class Wrong(BatchStrategy):
        def act_many(self, batch):
            return answer

    with pytest.raises(IllegalActionError, match=message):
        Wrong().act(Match(seed=1).observe())
