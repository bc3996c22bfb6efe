import io
import json
import signal
from contextlib import closing

import psutil
import pytest

from koikoi.cli import main
from koikoi.tournament.store.records import load_match
from tests.interactive.serving import Served

SEED = 918273645
GAME = ["greedy", "--seed", SEED, "--months", 2, "--out", "game.jsonl", "--no-tutor"]


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    """A server that waits for the person, and a check that it is as it was."""
    folder = tmp_path_factory.mktemp("served")
    with closing(Served(folder, *GAME)) as served:
        while served.state()["stage"] != "your move":
            served.step()
        yield served, lambda: (served.state(), {path: path.read_bytes() for path in folder.iterdir()})


@pytest.fixture
def served(unchanged):
    """The test fails if it changes the match, or any file."""
    served, look = unchanged
    before = look()
    yield served
    assert look() == before


def test_it_listens_on_the_loopback_alone(served):
    listening = [each.laddr for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", served.url.port)]
    assert len(served.url.path) > 32


@pytest.mark.parametrize("path", ["/", "/state", "/wrong/", "/wrong/play", "/%C3%A9/state", "//state"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_request_without_the_secret_is_refused(served, method, path):
    status, text = served.request(method, path)
    assert (status, list(json.loads(text))) == (403, ["error"])
    assert served.url.path not in text


@pytest.mark.parametrize(
    "header",
    [{"Host": "example.org"}, {"Host": "127.0.0.1:1"}, {"Origin": "http://example.org"}, {"Origin": "null"}],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(served, header):
    state = served.state()
    form = f"moment={state['moment']}&action={state['choices'][0]['action']}"
    assert served.request("POST", "play", form, **header)[0] == served.request("GET", "state", **header)[0] == 403


@pytest.mark.parametrize(
    ("path", "form", "status", "message"),
    [
        ("play", {"action": "stop"}, 400, "'stop' is illegal"),
        ("play", {"action": "<b>"}, 400, "is not an action"),
        ("play", {}, 400, "one 'action'"),
        ("play", {"action": "stop", "moment": "earlier"}, 409, "moved on"),
        ("opponent", {}, 400, "at 'your move'"),
        ("next-round", {}, 400, "at 'your move'"),
        ("take-back", {}, 400, "no move to take back"),
        ("resign", {}, 404, "Not Found"),
        ("new-match", {"opponent": "cmd:touch MARK", "rules": "", "months": ""}, 400, "unknown built-in"),
        ("new-match", {"opponent": "learned:weights=w.npz", "rules": "", "months": ""}, 400, "unknown built-in"),
        ("new-match", {"opponent": "", "rules": "house.toml", "months": ""}, 400, "unknown preset"),
        ("new-match", {"opponent": "", "rules": "", "months": "13"}, 400, "from 1 to 12"),
    ],
)
def test_a_bad_request_gets_its_reason(served, path, form, status, message):
    got, answer = served.post(path, **form)
    assert got == status
    assert message in answer["error"]


@pytest.mark.parametrize("body", [b'{"action": "stop"}', b"\xff\xfe=%", b"", b"moment=a&moment=b"])
def test_a_malformed_request_is_refused(served, body):
    status, text = served.request("POST", "play", body)
    assert status == 400
    assert "must be a form" in text


def test_a_long_request_is_refused(served):
    status, text = served.request("POST", "play", "action=" + "x" * 5000)
    assert status == 413
    assert "4,096 bytes" in text


def test_the_seed_and_the_analysis_are_withheld(served):
    answers = [served.request("GET", path) for path in ("", "state", "analysis")]
    assert [status for status, _ in answers] == [200, 200, 409]
    assert not any(str(SEED) in text for _, text in answers)


def test_a_port_in_use_gets_a_message_and_leaves_no_file(served, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["play", "greedy", "--web", "--port", str(served.url.port)]) == 2
    assert f"cannot listen on port {served.url.port}" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_match_goes_on_after_a_kill_and_in_the_terminal(serve, tmp_path, monkeypatch):
    first = serve(*GAME)
    while len(first.state()["frames"]) < 8 or first.state()["stage"] != "your move":
        first.step()
    state = first.state()
    move = {"moment": state["moment"], "action": state["choices"][0]["action"]}
    assert [first.post("play", **move)[0] for _ in range(2)] == [200, 409]
    state = first.state()
    first.process.kill()
    second = serve("--resume", "game.jsonl", "--no-tutor")
    assert second.state() == state
    assert second.url.path != first.url.path

    while (state := second.state())["stage"] != "your move":
        second.step()
    made = len(list(load_match(tmp_path / "game.jsonl").decisions()))
    monkeypatch.setattr("sys.stdin", io.StringIO(state["choices"][0]["action"]))
    assert main(["play", "--resume", str(tmp_path / "game.jsonl")]) == 0
    saved = (tmp_path / "game.jsonl").read_bytes()
    assert len(list(load_match(tmp_path / "game.jsonl").decisions())) > made
    assert "goes on elsewhere" in second.step()[1]["error"]
    assert (tmp_path / "game.jsonl").read_bytes() == saved


def test_neither_a_reload_nor_ctrl_c_waits_for_a_bot(serve, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time, koikoi\nprint('loading')\n"
        "class Slow(koikoi.Strategy):\n"
        "    def act(self, obs): print('thinking', flush=True); time.sleep(600)\n"
    )
    served = serve("slow.py", *GAME[1:], "--move-time", 600)

    while served.state()["stage"] != "their move":
        served.step()
    state = served.state()
    for _ in range(2):
        assert served.post("opponent") == (200, {"state": state, "error": None})
        assert served.request("GET", "")[0] == 200
    next(line for line in served.process.stderr if "thinking" in line)
    family = psutil.Process(served.process.pid).children(recursive=True)
    served.process.send_signal(signal.SIGINT)
    assert served.process.wait(60) == 130
    resume = "Saved. To go on: koikoi play slow=slow.py --no-tutor --move-time 600 --web --resume game.jsonl"
    assert served.process.stderr.read().splitlines() == [resume, "koikoi: interrupted"]
    assert not psutil.wait_procs(family, 10)[1] or all(each.status() == "zombie" for each in family)


def test_a_bots_error_names_its_cards_in_the_terminal_only(serve, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import koikoi\nclass Bot(koikoi.Strategy):\n    def act(self, obs): return 'keep'"
    )
    served = serve("bot.py", *GAME[1:])
    while not (error := served.step()[1]["error"]):
        pass
    assert error == "bot failed with an illegal move. The terminal has the details, which may show its cards"
    details = next(line for line in served.process.stderr if "illegal" in line)
    assert all(str(card) in details for card in load_match(tmp_path / "game.jsonl").rounds[0].hands[1])


def test_the_browser_is_given_a_private_file_and_not_the_secret(tmp_path):
    with closing(Served(tmp_path, *GAME, "--hints", "champion:sims=30", browser="echo %s")) as served:
        argument = served.process.stdout.readline().strip()
        (file,) = tmp_path.glob("[!.]*.html")
        assert (argument, file.stat().st_mode & 0o077) == (file.as_uri(), 0)
        assert f"url={served.address}" in file.read_text()
        served.request("GET", "")
        assert not file.exists()
