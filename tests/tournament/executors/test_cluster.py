"""A real Dask scheduler and two workers, on loopback."""

import json
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from koikoi import InputError, run_tournament
from koikoi.tournament.executors import cluster
from tests.manual import text_of
from tests.strategies.players.bots import write, write_bot
from tests.tournament.running.support import HERE, Command, are_gone, bot, contents, needs_sandbox, wait_for

distributed = pytest.importorskip("distributed")

OPTIONS = {"months": 2, "seed": 4}


def dask_command(name, *words, **options):
    """With the flags of the manual's recipe, on free ports."""
    (flags,) = re.findall(rf"^dask {name} .*?(--[^#\n]*)", text_of("tournaments.md"), re.MULTILINE)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return Command(name, *re.sub(r":\d+", ":0", flags).split(), *words, module="dask", **quiet, **options)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The cluster's own working folder, in which no bot's file lies."""
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def address(site):
    def dask(*words):
        return dask_command(*words, "--scheduler-file", "scheduler.json", cwd=site)

    with ExitStack() as running:
        running.enter_context(pytest.MonkeyPatch.context()).setenv("HOLD_FILE", str(site / "hold"))
        running.enter_context(dask("scheduler", "--port", 0))
        workers = running.enter_context(dask("worker", "--nworkers", 2, "--nthreads", 1, "--local-directory", site))
        file = site / "scheduler.json"
        yield json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        family = workers.family()
    wait_for(lambda: are_gone(family), 20)


def test_the_manuals_cluster_listens_on_this_machine_alone(address):
    with distributed.Client(address) as client:
        client.wait_for_workers(2)
    sockets = [each for process in psutil.Process().children(recursive=True) for each in process.net_connections()]
    hosts = [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]
    assert (set(hosts), len(hosts) >= 6) == ({"127.0.0.1"}, True)  # three processes, each with a dashboard


def test_results_equal_the_local_ones_when_bots_hang_and_crash(address):
    players = ["greedy", bot("Faulty:deed=hang,rate=0.2", "hangs"), bot("Faulty:deed=segfault,rate=0.2", "crashes")]
    options = OPTIONS | {"matches": 6, "move_time": 0.5}
    remote = run_tournament(players, **options, scheduler=address)
    assert {group.reason for group in remote.forfeits} == {"timeout", "crash"}
    assert contents(remote.run) == contents(run_tournament(players, **options).run)
    log = (remote.run / "run.log").read_text()
    assert "Segmentation fault" in log
    started = [int(pid) for pid in re.findall(r"\[(\d+)\] worker started", log)]
    wait_for(lambda: started and not any(map(psutil.pid_exists, started)), 3)


def test_a_batched_bot_plays_there_as_it_does_here(address):
    players, options = [f"{HERE / 'batched_bots.py'}:Dice", "greedy"], OPTIONS | {"matches": 40}
    remote = run_tournament(players, **options, scheduler=address)
    assert (contents(remote.run), remote.forfeits) == (contents(run_tournament(players, **options).run), ())


def test_a_bots_data_is_shipped_and_a_file_that_it_lacks_stops_the_run(address):
    members = """
        def start_match(self, obs):
            Path(__file__).with_name("late" if self.rng.bit_generator.seed_seq.entropy[1] == 9 else "early").read_text()
        """
    write_bot("bots/mine.py", "from pathlib import Path", members), write("bots/early"), write("bots/late")
    assert not run_tournament(["bots/mine.py", "greedy"], **OPTIONS, matches=4, scheduler=address).forfeits
    with pytest.raises(InputError, match=r"mine wants \S+/bots/late"):
        run_tournament(["bots/mine.py", "greedy"], **OPTIONS, matches=20, scheduler=address)


def test_a_shipped_bot_plays_on_when_a_worker_is_killed(address, site, monkeypatch):
    Path("mine.py").write_text((HERE / "bots.py").read_text())
    players, options = ["greedy", f"{Path.cwd()}/mine.py:Thinker"], OPTIONS | {"matches": 60, "move_time": 30}
    expected = contents(run_tournament(players, **options, debug=True).run)
    (site / "hold").touch()
    monkeypatch.chdir(site)
    with ThreadPoolExecutor(1) as threads:
        running = threads.submit(run_tournament, players, **options, scheduler=address)
        wait_for(lambda: any(site.glob("thinking-*")) or (running.done() and running.result()))
        Path(players[1].partition(":")[0]).unlink()
        Path("hold").unlink()
        ended = []
        while not running.done():  # the other worker may have been held too
            for file in site.glob("thinking-*"):
                ended += [psutil.Process(int(pid)) for pid in file.name.split("-")[1:]]
                ended[-3].parent().kill()
                file.unlink()
            wait_for(lambda: running.done() or any(site.glob("thinking-*")))
    assert contents(running.result().run) == expected
    wait_for(lambda: are_gone(ended), 10)


@needs_sandbox
def test_an_isolated_bot_is_in_a_sandbox_there_and_plays_as_it_does_here(address, tmp_path):
    Path("ann").mkdir()
    script = f"import os\nassert not os.path.exists({str(tmp_path)!r})\n{(HERE / 'program.py').read_text()}"
    Path("ann/main.py").write_text(script)
    Path("ann/bot.toml").write_text('command = "python -S main.py behave"')
    remote, local = (
        run_tournament(["ann/", "greedy"], **OPTIONS, matches=4, isolate=True, scheduler=each)
        for each in (address, None)
    )
    assert (contents(remote.run), remote.forfeits) == (contents(local.run), ())


def test_a_bot_that_cannot_load_there_stops_the_run(address):
    Path("broken.py").write_text("import nowhere")
    with pytest.raises(InputError, match=r"broken.py, line 1"):
        run_tournament(["broken.py", "greedy"], scheduler=address)


def test_another_version_on_the_workers_is_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "VERSION", "0.0.0")
    with pytest.raises(InputError, match=r"install koikoi 0.0.0 on every worker"):
        run_tournament(["random", "greedy"], scheduler=address)


def test_workers_that_keep_dying_under_a_job_stop_the_run(address, monkeypatch):
    def given_up(future):
        raise distributed.KilledWorker(future.key, None, 3)

    monkeypatch.setattr(distributed.Future, "result", given_up)
    with pytest.raises(InputError, match="workers keep dying"):
        run_tournament(["random", "greedy"], scheduler=address)


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a scheduler"):
            run_tournament(["random", "greedy"], scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_lost_scheduler_gets_a_message_and_no_traceback():
    file = Path("scheduler.json")
    with dask_command("scheduler", "--port", 0, "--scheduler-file", file) as scheduler:
        lonely = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        with Command("tournament", "greedy", "random", "--scheduler", lonely) as runner:
            assert "no workers" in runner.stderr.readline()
            scheduler.kill()
            _, said = runner.communicate()
    assert (runner.returncode, "lost the scheduler" in said, "Traceback" in said) == (2, True, False)
