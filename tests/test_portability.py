"""What depends most on the system, through the command line and with nothing but Python. .ci/windows runs this too."""

import json
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from koikoi.cli import expand_wildcards
from tests.interactive.serving import Served
from tests.tournament.running.support import are_gone, wait_for

BOT = """
import ctypes, os, time
import koikoi

class Bot(koikoi.Strategy):
    def __init__(self, deed: str = ""):
        self.deed = deed

    def start_match(self, obs):
        print("señor")
        self.is_due = obs.seat == 0

    def act(self, obs):
        if self.is_due and self.deed == "hang":
            time.sleep(1000)
        if self.is_due and self.deed == "crash":
            ctypes.c_int.from_address(8).value
        if self.deed == "hold" and self.rng.random() < 0.01 and os.path.exists(os.environ["HOLD_FILE"]):
            os.mkdir(os.environ["HOLD_FILE"] + "ing")
            time.sleep(1000)
        return obs.legal_actions[0]
"""
PROGRAM = """
import json, sys, time

sys.stdout.reconfigure(newline="\\r\\n")
sys.stderr.reconfigure(newline="\\r\\n")
for line in sys.stdin:
    message = json.loads(line)
    reply = {"protocol": 1} if message["type"] == "hello" else {}
    if message["type"] == "act":
        print("thinking", file=sys.stderr, flush=True)
        reply = {"action": message["observation"]["legal_actions"][-1]}
        if message["observation"]["seat"] == 0 and sys.argv[1:] == ["hang"]:
            time.sleep(1000)
    print(json.dumps(reply), flush=True)
"""
COMMAND = f'cmd:"{sys.executable}" program.py'
FLAGS = "--months", "2", "--seed", "1", "--workers", "1", "--out", "run", "--json"


@pytest.fixture(autouse=True)
def _entries(tmp_path, monkeypatch):
    folder = tmp_path / "René's files"
    (folder / "bots").mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOLD_FILE", str(tmp_path / "hold"))
    for name, source in {
        "bots/ann.py": BOT,
        "bots/bob.py": BOT.replace("s[0]", "s[-1]"),
        "program.py": PROGRAM,
    }.items():
        Path(name).write_text(source, encoding="utf-8")


@contextmanager
def started(*words):
    with subprocess.Popen([sys.executable, "-m", "koikoi", *words], stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def answer(*words):
    with started(*words) as process:
        printed = process.communicate()[0]
    assert process.returncode == 0
    return json.loads(printed)


def wins(report):
    return {player["name"]: (player["wins"], player["forfeits"]) for player in report["players"]}


def test_a_tournament_gives_the_same_table_everywhere():
    bots = ["bots/*.py"] if sys.platform == "win32" else ["bots/ann.py", "bots/bob.py"]  # as each shell hands it over
    report = answer("tournament", *bots, f"program={COMMAND}", "greedy", "--matches", "10", *FLAGS)
    assert wins(report) == {"greedy": (27, 0), "ann": (15, 0), "bob": (9, 0), "program": (9, 0)}
    log = Path("run/run.log").read_text(encoding="utf-8")
    assert ("ann: señor\n" in log, "program: thinking\n" in log, "\\r" in log) == (True, True, False)
    assert Path("run/report.html").exists()
    answer("verify", "run", "--json")


@pytest.mark.parametrize(
    ("player", "reason"),
    [("bots/ann.py:deed=hang", "timeout"), (f"{COMMAND} hang", "timeout"), ("bots/ann.py:deed=crash", "crash")],
    ids=["Python hangs", "program hangs", "Python crashes"],
)
def test_a_failure_costs_one_match(player, reason):
    report = answer("tournament", f"bot={player}", "greedy", "--matches", "2", "--move-time", "2", *FLAGS)
    assert [(each["player"], each["reason"], each["count"]) for each in report["forfeits"]] == [("bot", reason, 1)]


def test_a_killed_run_leaves_no_process_and_resumes(tmp_path):
    words = "tournament", "bots/ann.py:deed=hold", "greedy", "--matches", "60", "--move-time", "100", *FLAGS
    (tmp_path / "hold").touch()
    with started(*words) as runner:
        wait_for((tmp_path / "holding").exists, 250)
        family = psutil.Process(runner.pid).children(recursive=True)
    wait_for(lambda: are_gone(family), 20)
    (tmp_path / "hold").unlink()
    assert len(family) >= 2
    assert wins(answer("resume", "run", "--json")) == wins(answer(*words, "--out", "unbroken"))


def test_a_script_with_no_guard_enters_its_own_class():
    script = f"{BOT}\nprint(koikoi.run_tournament([Bot, 'greedy'], matches=2, workers=1)['Bot'].matches)"
    Path("script.py").write_text(script, encoding="utf-8")
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "2\n"


def test_a_match_is_played_in_the_browsers_way():
    with closing(Served(Path(), "bots/ann.py", "--no-tutor", "--months", 1, "--seed", 1)) as served:
        status, page = served.request("GET", "")
        while served.state()["stage"] != "match over":
            assert served.step()[0] == 200
    assert (status, "<html" in page, len(list(Path().rglob("*.jsonl")))) == (200, True, 1)


def test_wildcards_are_expanded_as_by_a_shell():
    Path("bots/[b].py").touch()
    words = ["bots/???.py", "bots/[b]*", "*/", "none/*.py", "cmd:node *.js", "--seed"]
    expected = ["bots/[b].py", "bots/ann.py", "bots/bob.py", "bots/[b].py", "bots/", *words[3:]]
    assert [word.replace("\\", "/") for word in expand_wildcards(words)] == expected
