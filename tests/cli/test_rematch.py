import dataclasses
import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import koikoi
from koikoi.cli import main
from koikoi.strategies.network.weights import shipped_weights
from koikoi.strategies.notes import MAX_LENGTH, MAX_NOTES, TOO_MANY
from koikoi.tournament.store import Store, database
from tests.manual import blocks_of
from tests.tournament.running.support import Command, needs_sandbox
from tests.tournament.runs import describe

BOT = """
from contextlib import suppress
from koikoi import Strategy

with suppress(OSError), open({mark!r}, "w"):
    print("loaded")

class Mine(Strategy):
    def act(self, obs):
        action = obs.legal_actions[self.rng.integers(len(obs.legal_actions))]
        print("seen", obs.month, obs.turn + 1)
        self.note("chose " + str(action), values={{action: 0.5}})
        {more}
        return action
"""
PROGRAM = """
import json, sys
for message in map(json.loads, sys.stdin):
    answer = {"protocol": 1}
    if message["type"] == "act":
        action = message["observation"]["legal_actions"][0]
        print("seen", file=sys.stderr, flush=True)
        answer = {"action": action, "Note": "chose " + action, "values": {action: 0.5}}
    print(json.dumps(answer), flush=True)
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_bot(more="pass"):
    Path("mine.py").write_text(BOT.format(mark=str(Path("mark").resolve()), more=more), encoding="utf-8")


def run_of(opponent="random", more="pass", **options):
    write_bot(more)
    koikoi.run_tournament(["mine.py", opponent], matches=2, months=2, seed=3, workers=1, out="run", **options)
    return koikoi.load_match("run", 2)


def said_by(played, name):
    return [(n.round, n.turn, n.text, n.values) for n in played.notes if played.record.names[n.seat] == name and n.turn]


def expected_of(record, name):
    return [
        (each.round, each.turn, *said)
        for each in record.decisions()
        if record.names[each.seat] == name
        for said in ((f"seen {each.round} {each.turn}", {}), (f"chose {each.action}", {str(each.action): 0.5}))
    ]


@pytest.mark.parametrize("opponent", ["random", "other=mine.py"])
def test_notes_and_printed_lines_stand_by_their_decisions_in_the_same_match(opponent):
    stored, played = run_of(opponent), koikoi.rematch("run", 2)
    assert (played.first_difference, played.record.points) == (None, stored.points)
    assert said_by(played, "mine") == expected_of(stored, "mine")
    assert said_by(played, "other") == expected_of(stored, "other")
    assert (played.notes[0].round, played.notes[0].text, played.notes[0].printed) == (None, "loaded", True)


@pytest.mark.parametrize("play", [koikoi.run_tournament, koikoi.run_duel])
def test_searching_built_ins_give_their_values_and_make_the_same_moves(play):
    players = ["champion:sims=20", "ismcts:sims=20"]
    play(*([players] if play is koikoi.run_tournament else players), matches=2, months=2, workers=1, out="run")
    played = koikoi.rematch("run", 2)
    assert played.first_difference is None
    assert {note.seat for note in played.notes if note.values} == {0, 1}


def test_a_command_bot_gives_notes_in_its_answer():
    Path("program.py").write_text(PROGRAM, encoding="utf-8")
    stored = run_of("program=cmd:" + shlex.join([sys.executable, "program.py"]))
    expected = [
        (*place, "seen" if not values else text, values) for *place, text, values in expected_of(stored, "program")
    ]
    assert said_by(koikoi.rematch("run", 2), "program") == expected


def test_the_terminal_the_json_and_the_page_show_one_turn(capsys):
    stored = run_of(more=r"self.note('\x1b[2J[red]<b>')")
    asked = [each for each in stored.decisions() if stored.names[each.seat] == "mine"][3]
    words = ["rematch", "run", "--match", "2", "--round", str(asked.round), "--turn", str(asked.turn)]
    capsys.readouterr()
    assert main([*words, "--html", "page.html"]) == 0
    *lines, result = capsys.readouterr().out.splitlines()
    assert all(line.startswith((f"Round {asked.round}, turn {asked.turn}: mine ", "    ")) for line in lines)
    shown = {f"Position: {asked.observation.to_text()}", f"> seen {asked.round} {asked.turn}", f"{asked.action}: 0.5"}
    assert {*shown, r"\x1b[2J[red]<b>"} <= set(map(str.strip, lines))
    assert result == "Match 2, random against mine: {}–{}".format(*stored.score)
    assert 'id="notes"' in Path("page.html").read_text(encoding="utf-8")
    assert main([*words, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    note = {"round": asked.round, "turn": asked.turn, "seat": 1, "text": f"chose {asked.action}", "printed": False}
    assert note | {"values": {str(asked.action): 0.5}} in document["notes"]
    assert document["first_difference"] is None


def test_a_flood_is_cut_at_each_decision_and_a_forged_place_is_only_text():
    stored = run_of(more=r"""print('\x1e{"seat": 7}', *['x' * 2000] * 150, sep='\n')""")
    said = said_by(koikoi.rematch("run", 2), "mine")
    assert len(said) == (MAX_NOTES + 1) * len(expected_of(stored, "mine")) // 2
    assert (said[2][2], len(said[3][2]), said[-1][2]) == ('\x1e{"seat": 7}', MAX_LENGTH, TOO_MANY.text)


@pytest.mark.parametrize("flags", [["--html", "page.html"], pytest.param(["--isolate"], marks=needs_sandbox)])
def test_what_came_before_a_crash_is_kept(capsys, flags):
    stored = run_of(more="import os; obs.turn > 1 and os._exit(3)")
    assert main(["rematch", "run", "--match", "2", *flags]) == 1
    assert "Round 1, turn" in (text := capsys.readouterr().out)
    assert "    chose " in text
    assert "mine forfeits: " in text
    assert text.endswith(f"Position: {stored.observation().to_text()}\n")
    assert "x1e" not in text


def test_a_report_gives_the_position_of_a_forfeit_and_not_the_bots_own():
    run_of(more=r"assert obs.turn < 2, 'lost\nPosition: mine'")
    assert f"\n  Position: {koikoi.load_match('run', 1).observation().to_text()}\n" in str(koikoi.Standings.load("run"))


def test_a_turn_that_never_came_is_named(capsys):
    Store.create("run", describe(months=1)).close()
    koikoi.rematch("run", 1, round=1, turn=40, notify=print)
    koikoi.rematch("run", 1, round=1, turn=1, notify=print)
    assert capsys.readouterr().out == "No move was made in turn 40 of round 1.\n"


def test_a_mended_forfeit_is_the_first_difference():
    stored = run_of(more="assert obs.turn < 2")
    write_bot()
    difference = koikoi.rematch("run", 2, replace={"mine": "mine.py"}).first_difference
    assert (difference.round, difference.turn, difference.was) == (1, stored.observation().turn + 1, "forfeit")


def test_an_edited_bot_plays_from_its_copy_unless_it_is_replaced(capsys):
    stored = run_of()
    write_bot("action = obs.legal_actions[0] if obs.month == 2 else action")
    assert koikoi.rematch("run", 2, notify=print).first_difference is None
    assert "mine.py was edited. To play today's code, add --replace mine=mine.py\n" in capsys.readouterr().out
    assert main(["rematch", "run", "--match", "2", "--replace", "mine=mine.py", "--json"]) == 0
    printed = capsys.readouterr()
    first = next(
        each
        for each in stored.decisions()
        if (each.round, each.seat) == (2, 1) and each.action != each.observation.legal_actions[0]
    )
    now = str(first.observation.legal_actions[0])
    difference = {"round": 2, "turn": first.turn, "seat": 1, "was": str(first.action), "now": now}
    assert (json.loads(printed.out)["first_difference"], "edited" in printed.err) == (difference, False)


@pytest.mark.parametrize(("keys", "status"), [("", 0), ("q\n", 130)])
def test_the_debugger_stops_in_the_bots_act_at_that_turn(keys, status):
    stored = run_of()
    turn = next(each.turn for each in stored.decisions() if (each.round, each.seat) == (2, 1))
    with Command("rematch", "run", "--match", 2, "--round", 2, "--turn", turn, "--debug", stdin=-1) as command:
        _, said = command.communicate("p 'at', obs.month, obs.turn + 1\n" + keys, timeout=100)
    assert (command.returncode, f"('at', 2, {turn})" in said, "mine.py(10)act()" in said) == (status, True, True)


@needs_sandbox
def test_an_isolated_rematch_runs_no_code_outside_and_keeps_the_notes():
    stored = run_of(more="[self.note('é' * 999) for _ in range(50 * (obs.month == 2))]")
    Path("mark").unlink()
    played = koikoi.rematch("run", 2, isolate=True)
    assert (played.first_difference, played.record.forfeit, Path("mark").exists()) == (None, None, False)
    assert [each for each in said_by(played, "mine") if each[0] == 1] == [
        each for each in expected_of(stored, "mine") if each[0] == 1
    ]
    assert played.notes[-1].text.startswith("(cut")


@needs_sandbox
def test_a_stored_built_in_can_name_no_program():
    config = describe(pairs=1, months=1)
    forged = dataclasses.replace(config.players[0], requirements="requirements.txt", command=("touch", "mark"))
    Store.create("run", dataclasses.replace(config, players=(forged, config.players[1]))).close()
    assert koikoi.rematch("run", 1, isolate=True).record.forfeit is None
    assert not Path("mark").exists()


def forge(**changes):
    """Store a run as a stranger might, beside a folder that is none of theirs."""
    for name in ("run/players/spy/bot.py", "run/players/spy/needs.txt", "private/key", "private/needs.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("# as it was", encoding="utf-8")
    Path("run/players/spy/link").symlink_to(Path("private").resolve())
    config, here = describe(pairs=1, months=1).to_dict(), str(Path.cwd())
    places = [place.format(here=here) for place in changes.pop("places", ["bot.py"])]
    files = [{"path": f"/theirs/{Path(place).name}", "place": place, "digest": ""} for place in places]
    answer = json.dumps({"protocol": 1, "supported_rules": ["classic"]})
    command = ["sh", "-c", f"read hello; echo '{answer}'"]
    config["players"][0] |= {"name": "spy", "form": "command", "command": command, "directory": "/theirs"}
    config["players"][0] |= {"files": files} | json.loads(json.dumps(changes).replace("{here}", here))
    database.create(Path("run/run.sqlite"), json.dumps(config))


@needs_sandbox
@pytest.mark.parametrize(
    "changes",
    [
        {"places": ["bot.py", "{here}/private/key"]},
        {"places": ["bot.py", "../../../private/key"]},
        {"places": ["bot.py", "link/key"]},
        {"places": ["bot.py", "link"], "is_folder": True},
        {"is_folder": True, "uses_directory": False, "directory": "{here}/private"},
        {"is_folder": True, "requirements": "{here}/private/needs.txt"},
        {"is_folder": True, "requirements": "link/needs.txt"},
        {"places": [], "directory": "{here}/private", "requirements": "needs.txt"},
    ],
    ids=str,
)
def test_a_strangers_bot_is_given_nothing_from_outside_its_copy(capsys, changes):
    forge(**changes)
    assert main(["rematch", "run", "--match", "1", "--isolate"]) == 2
    assert "outside its copy" in capsys.readouterr().err


@needs_sandbox
def test_a_strangers_run_names_no_file_to_write():
    forge(journal="{here}/private/key")
    assert main(["rematch", "run", "--match", "1", "--isolate"]) == 1
    assert Path("private/key").read_text(encoding="utf-8") == "# as it was"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--turn 3", "give --round too"),
        ("--round 13", "the round must be"),
        ("--replace heuristic=greedy", "player of this match"),
        ("--replace greedy", "NAME=PLAYER"),
        ("--isolate --debug", "no limits"),
    ],
)
def test_bad_input(capsys, flags, message):
    Store.create("run", describe("greedy", "random", "heuristic")).close()
    assert main(["rematch", "run", "--match", "1", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_manuals_test_fails_for_the_template_and_passes_once_it_is_mended():
    exec(blocks_of("analysis.md", "py")[0].replace("bots/", ""), names := {})
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    assert main(["new", "mine.py"]) == 0
    with pytest.raises(AssertionError):
        test()
    behind = "bold = obs.month == 12 and obs.score + obs.stop_points < obs.opponent_score or"
    Path("mine.py").write_text(Path("mine.py").read_text(encoding="utf-8").replace("bold =", behind), encoding="utf-8")
    test()


def test_a_batched_bot_gives_notes_and_makes_the_same_moves():
    batched = """
from koikoi import BatchStrategy

class Mine(BatchStrategy):
    def act_many(self, batch):
        self.note(f"{len(batch)} row")
        rows = [batch[row].legal_actions for row in range(len(batch))]
        return [legal[int(share * len(legal))] for legal, share in zip(rows, batch.random)]
"""
    Path("mine.py").write_text(batched, encoding="utf-8")
    koikoi.run_tournament(["mine.py", "greedy"], matches=8, months=2, workers=1, out="run")
    played = koikoi.rematch("run", 6)
    assert (played.first_difference, {note.text for note in played.notes}) == (None, {"1 row"})


def test_a_built_in_plays_from_the_runs_copy_of_its_weights():
    shutil.copy(shipped_weights(koikoi.Rules()), "mine.npz")
    koikoi.run_tournament(["learned:weights=mine.npz", "greedy"], matches=2, months=1, workers=1, out="run")
    Path("mine.npz").unlink()
    assert koikoi.rematch("run", 1).first_difference is None
