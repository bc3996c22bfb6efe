import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import koikoi
from koikoi import run_tournament
from koikoi.cli import main
from koikoi.tournament.training import files as training

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def short_curve(monkeypatch):
    monkeypatch.setattr(training, "_CURVE_POINTS", 3)


def train(out, *flags):
    return main(["train", "--out", str(out), *flags])


def test_trained_weights_improve_and_can_be_entered(tmp_path, capsys):
    flags = "--rounds", "12000", "--rate", "0.006", "--seed", "1", "--rules", "nintendo"
    assert train(tmp_path / "a b" / "w.npz", *flags) == 0
    assert "Elo over greedy under nintendo" in capsys.readouterr().out
    curve = list(csv.DictReader((tmp_path / "a b" / "w.curve.csv").read_text().splitlines()))
    assert len(curve) == 3
    assert float(curve[-1]["elo_low"]) > 0
    players = [f"mine=learned:weights={tmp_path / 'a b' / 'w.npz'}", "random"]
    assert run_tournament(players, matches=40, seed=1, out=tmp_path / "run")["mine"].wins > 30


def test_a_short_training_from_the_shipped_weights_keeps_their_strength(tmp_path, capsys):
    assert train(tmp_path / "w.npz", "--rounds", "5000", "--seed", "1", "--start", "shipped", "--json") == 0
    assert json.loads(capsys.readouterr().out)["curve"][-1]["elo"] > 120


def test_neither_a_resume_nor_the_workers_change_the_weights(tmp_path, monkeypatch, capsys):
    flags = "--rounds", "6000", "--seed", "1", "--variants", "2"
    assert train(tmp_path / "whole.npz", *flags, "--workers", "1") == 0
    measure = training.add_point

    def interrupt_the_second(run, *others, **named):
        if run.curve:
            raise KeyboardInterrupt
        measure(run, *others, **named)

    monkeypatch.setattr(training, "add_point", interrupt_the_second)
    assert train(tmp_path / "broken.npz", *flags, "--workers", "2") == 130
    monkeypatch.setattr(training, "add_point", measure)
    assert train(tmp_path / "broken.npz", *flags) == 2
    assert "--resume" in capsys.readouterr().err.splitlines()[-1]
    assert train(tmp_path / "broken.npz", "--resume", "--workers", "3") == 0
    (tmp_path / "broken.npz").unlink()
    assert train(tmp_path / "broken.npz", "--resume") == 0
    whole, broken = (np.load(tmp_path / f"{name}.npz") for name in ("whole", "broken"))
    assert all(np.array_equal(whole[name], broken[name]) for name in whole)
    assert (tmp_path / "whole.curve.csv").read_text() == (tmp_path / "broken.curve.csv").read_text()


def test_a_second_training_with_the_same_files_is_refused(tmp_path):
    def start_others(_):
        for options in ({"rounds": 5000}, {"resume": True}):
            with pytest.raises(koikoi.InputError, match="another process holds the training"):
                koikoi.train(tmp_path / "w.npz", **options)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        koikoi.train(tmp_path / "w.npz", rounds=5000, progress=start_others)
    assert [path.name for path in tmp_path.iterdir()] == ["w.checkpoint.npz"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_while_saving_leaves_no_draft_for_good(tmp_path, name):
    program = f"""
import os, signal, sys
from koikoi.cli import main
os.fsync = lambda _: signal.raise_signal(signal.{name})
sys.exit(main(["train", "--out", "w.npz"]))
"""
    ended = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert ended.returncode in (130, -getattr(signal, name))
    if name == "SIGKILL":  # nothing can tidy up then, so the draft is in plain sight, and the next training deletes it
        assert len(list(tmp_path.glob("w.checkpoint.npz.*.part"))) == 1
        with training.TrainingFiles(tmp_path / "w.npz").locked():
            pass
    assert not list(tmp_path.iterdir())


STEADY = """
from koikoi import compiled as k


class Steady(k.NumbaStrategy):
    \"\"\"It breaks the rules if it remembers a line of play that did not happen.\"\"\"

    def __init__(self):
        self.moment = -1

    @k.policy
    def choose(self, view, legal, rules, stream):
        now = 1000 * view.month + view.log_length
        action = k.first_index(legal) if now > self.moment and view.month < LAST else 60
        self.moment = now
        return action
"""


def test_a_counter_strategy_to_a_bot_with_a_memory(tmp_path):
    (bot := tmp_path / "steady.py").write_text(STEADY.replace("LAST", "13"))
    result = koikoi.train(tmp_path / "w.npz", against=str(bot), rounds=5000, months=3, seed=1, workers=2)
    assert (result.yardstick, result.rounds >= 5000) == ("steady", True)
    assert result.curve[-1]["elo_low"] > 100
    bot.write_text(STEADY.replace("LAST", "2"))
    with pytest.raises(koikoi.InputError, match="has changed since"):
        koikoi.train(tmp_path / "w.npz", resume=True)
    with pytest.raises(koikoi.IllegalActionError, match="the opponent chose an illegal action"):
        koikoi.train(tmp_path / "other.npz", against=str(bot), rounds=np.int64(5000), rate=np.float32(0.001))
    assert not list(tmp_path.glob("other*"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--rounds 1", "rounds"),
        ("--rate nan", "rate"),
        ("--variants 100000", "variants"),
        ("--rules clasic", "classic"),
        ("--start missing.npz", "cannot read"),
        ("--workers 0", "workers"),
        ("--against nobody", "unknown player"),
        (f"--against {EXAMPLES / 'ten_lines.py'}", "a built-in or a bot in numba"),
        ("--resume --against greedy", "leave out --against"),
        ("--resume", "no training to resume"),
        ("--resume --seed 1", "leave out --seed"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, capsys, flags, cause):
    assert train(tmp_path / "w.npz", *flags.split()) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
