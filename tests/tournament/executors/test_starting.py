"""Workers start whatever the caller has done before, and play its classes wherever it has defined them."""

import sys
import threading
from pathlib import Path

import pytest

from koikoi import InputError, Strategy, run_tournament
from tests.tournament.running.support import Command, contents

SCRIPT = """
import koikoi
{setup}

def think():
    {work}

class Mine(koikoi.Strategy):
    def act(self, obs):
        think()
        return obs.legal_actions[0]

think()
print("once")
standings = koikoi.run_tournament([Mine, "greedy"], matches=2, months=1, workers=1, move_time=20, out="run")
print(standings["Mine"].matches, standings["Mine"].forfeits)
"""


def start_method_of_script(setup, work, monkeypatch):
    monkeypatch.delenv("KOIKOI_START_METHOD")
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    Path("script.py").write_text(SCRIPT.format(setup=setup, work=work))
    with Command(module="script") as script:
        printed, said = script.communicate()
    assert printed == "once\n2 0\n", said
    return Path("run/run.log").read_text().partition("worker started by ")[2].split()[0]


def test_a_torch_bot_plays_after_its_script_has_used_torch(monkeypatch):
    pytest.importorskip("torch")
    assert start_method_of_script("import torch", "torch.ones(1 << 20).sum()", monkeypatch) == "spawn"


def test_a_script_with_a_thread_and_no_guard_is_not_forked_and_runs_once(monkeypatch):
    setup = "import threading, time; threading.Thread(target=time.sleep, args=[999], daemon=True).start()"
    assert start_method_of_script(setup, "pass", monkeypatch) == "spawn"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_numpys_threads_do_not_stop_a_fork(monkeypatch):
    assert start_method_of_script("import numpy", "numpy.eye(300) @ numpy.eye(300)", monkeypatch) == "fork"


def test_a_class_with_no_file_plays_with_what_it_refers_to(start_method):
    place = -1

    class Local(Strategy):
        def act(self, obs):
            return obs.legal_actions[place]

    def play(**options):
        return contents(run_tournament([Local, "greedy"], matches=2, seed=1, **options).run)

    assert play(workers=1) == play(debug=True)


def test_a_class_that_cannot_be_copied_is_refused_with_the_cause(monkeypatch):
    monkeypatch.setenv("KOIKOI_START_METHOD", "spawn")

    class Locked(Strategy):
        lock = threading.Lock()

        def act(self, obs):
            return obs.legal_actions[0]

    with pytest.raises(InputError, match=r"cannot send Locked.*lock.*`load`"):
        run_tournament([Locked, "greedy"], matches=2)
