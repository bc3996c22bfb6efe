import io
import json
import re
import shlex
import sys

import pytest

from koikoi import Match
from koikoi.cli import main
from koikoi.strategies.builtin import builtin_class
from koikoi.tournament.store.records import load_match, moves_of

GAME = ["play", "greedy", "--hints", "greedy"]
NEW = [*GAME, "--seed", "1", "--months", "3", "--out", "game.jsonl"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def with_replies(words, replies=(), status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{reply}\n" for reply in replies)))
        assert main(words) == status
        return capsys.readouterr()

    return with_replies


def script(rules="classic", seed=1, months=3):
    """A match against greedy, and the replies that play it: always the last choice, so with calls."""
    match, greedy, replies = Match(rules, seed=seed, months=months), builtin_class("greedy")(), []
    while not match.is_over:
        action = greedy.act(match.observe()) if match.player else match.legal_actions[-1]
        replies += [] if match.player else [str(action)]
        match.apply(action)
    return match, replies


def moves(game):
    return [moves_of(played) for played in game.rounds]


@pytest.mark.parametrize("rules", ["classic", "koikoi-japan", "wild.toml"])
def test_a_whole_match_is_saved_and_verifies(run, tmp_path, rules):
    (tmp_path / "wild.toml").write_text("blind_match = true\nforced_match = true\nfield_multiplier = true")
    match, replies = script(rules)
    output = run([*NEW, "--rules", rules], replies)
    assert output.out.endswith(f"the match, {match.score[0]} to {match.score[1]}.\n")
    assert ("You win" in output.out) == (match.winner == 0)
    assert moves(load_match("game.jsonl")) == moves(match)
    assert "koikoi replay game.jsonl" in output.err
    assert "koikoi analyze game.jsonl --view" in output.err
    run(["verify", "game.jsonl"])


def test_every_screen_fits_80_by_24(run):
    shown = run([*GAME, "--seed", "1"], script(months=12)[1]).out
    screens = [screen.rstrip().splitlines() for screen in re.split(r"\n(?=  greedy )", shown)[1:]]
    assert len(screens) > 50
    assert max(len(line) for screen in screens for line in screen) <= 80
    assert max(map(len, screens)) <= 24


def test_the_opponents_hand_and_the_stock_stay_hidden(run):
    shown = run(NEW, ["yaku", "hint", "q"]).out
    position = load_match("game.jsonl").rounds[0]
    on_the_board = set(re.findall(r"\d+[a-d]", shown[: shown.index("human needs")]))
    assert not on_the_board & {card.name for card in position.observe(0).unseen}
    assert on_the_board >= {card.name for card in position.hands[0]}


def test_requests_and_mistakes_make_no_move(run):
    shown = run(NEW, ["hint", "?", "yaku", "[bold]\x1b[2J", "", "x" * 100_000]).out
    position = load_match("game.jsonl").rounds[0]
    assert not [event for event in position.history if event.seat == 0]
    assert f"greedy would {builtin_class('greedy')().act(position.observe())}" in shown
    assert "Name a card" in shown
    assert "aka-ao-tan" in shown
    assert "\x1b" not in shown
    assert len(shown) < 20_000


@pytest.mark.parametrize("reply", ["yaku", ""])
def test_the_board_comes_back(run, reply):
    before, after, _ = run(NEW, [reply, "q"]).out.split("Your card?")
    assert after.endswith(before)


def test_the_yaku_stay_until_enter_is_pressed_in_a_terminal(run, monkeypatch):
    class Keyboard(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stdin", Keyboard("y\nq\n"))
    monkeypatch.setattr("sys.stdout", shown := io.StringIO())
    assert main(NEW) == 0
    assert "aka-ao-tan" in shown.getvalue()
    assert shown.getvalue().endswith("Press Enter to go back. ")


def test_champions_hint_gives_every_cards_chance_and_does_not_waver(run):
    shown = run(["play", "greedy", "--seed", "1", "--out", "game.jsonl"], ["h", "h", "q"]).out
    first, second = re.findall(r"champion would play (\w+).*win the match:\n([^R]*)", shown)
    chances = {card: float(chance) for card, chance in re.findall(r"(\d+[a-d])\s+([\d.]+)%", first[1])}
    assert set(chances) == {card.name for card in load_match("game.jsonl").rounds[0].hands[0]}
    assert list(chances.values()) == sorted(chances.values(), reverse=True)
    assert first[0] == next(iter(chances))
    assert first == second


@pytest.mark.parametrize("leaving", [["quit"], []], ids=["quit", "end of input"])
def test_leaving_loses_nothing(run, leaving):
    match, replies = script()
    hint = run(NEW, replies[:11] + leaving).err
    assert not load_match("game.jsonl").finished
    run(["verify", "game.jsonl"])
    run(shlex.split(hint.partition("To go on: koikoi ")[2]), replies[11:])
    assert moves(load_match("game.jsonl")) == moves(match)


def test_the_resume_command_names_the_opponent(run, tmp_path):
    bot = "from koikoi import Strategy\nclass Bot(Strategy):\n    def act(self, obs): return obs.legal_actions[0]\n"
    (tmp_path / "bot.py").write_text(bot)
    command = shlex.split(run(["play", "ann=bot.py", *NEW[2:]]).err.partition("To go on: koikoi ")[2])
    assert command[1] == "ann=bot.py"
    assert "ann  0 points" in run(command).out


def test_the_resume_command_keeps_the_preferences(run):
    flags = ["--no-tutor", "--move-time", "120"]
    command = shlex.split(run([*NEW, *flags]).err.partition("To go on: koikoi ")[2])
    assert command[1:] == [*GAME[1:], *flags, "--resume", "game.jsonl"]


def test_a_saved_built_in_keeps_its_parameters(run):
    run(["play", "ann=ismcts:sims=5,playout=greedy", *NEW[2:]])
    assert "ann=ismcts:sims=5,playout=greedy" in run(["play", "--resume", "game.jsonl"]).err


@pytest.mark.parametrize("key", ["opponent", "players"])
@pytest.mark.parametrize(
    "player", ["greedy=cmd:touch MARK", "greedy=mark.py", "mark:Bot", ".", "learned:weights=w.npz", "Learned:WEIGHTS=w"]
)
def test_a_saved_match_starts_only_a_built_in(run, tmp_path, key, player):
    run(NEW)
    (tmp_path / "mark.py").write_text("open('MARK', 'w')")
    saved = json.loads((tmp_path / "game.jsonl").read_text())
    saved |= {"opponent": {"player": player}} if key == "opponent" else {"players": ["human", player], "opponent": None}
    (tmp_path / "game.jsonl").write_text(json.dumps(saved))
    assert "koikoi play PLAYER --resume game.jsonl" in run(["play", "--resume", "game.jsonl"], status=2).err
    assert not (tmp_path / "MARK").exists()


@pytest.mark.parametrize(("answer", "is_made"), [("", False), ("yes", False), ("N", True)])
def test_the_tutor_offers_to_take_a_costly_move_back(run, answer, is_made):
    shown = run([*NEW, "--months", "1", "--tutor"], ["7a", answer]).out
    assert re.search(r"This move .*\sfalls\sfrom\s.*Take it back\?", shown, re.DOTALL)
    assert any(each.seat == 0 for each in load_match("game.jsonl").decisions()) == is_made


def test_the_tutor_can_be_switched_off(run):
    shown = run([*NEW, "--months", "1", "--tutor"], ["t", "7a"]).out
    assert "The tutor is off" in shown
    assert "Take it back" not in shown


def test_the_terminal_explains_in_english(run):
    shown = " ".join(run(NEW, ["h", "y", "r", *script()[1]]).out.split())
    for words in ("takes the sake cup", "tsukimi-zake moon viewing 5", "From 8 points it is doubled", "A stop pays"):
        assert words in shown


def test_an_interrupt_loses_nothing(run, monkeypatch):
    replies = script()[1][:2]

    def type_then_interrupt(prompt):
        if not replies:
            raise KeyboardInterrupt
        return replies.pop(0)

    monkeypatch.setattr("builtins.input", type_then_interrupt)
    assert "--resume game.jsonl" in run(NEW, status=130).err
    assert sum(decision.seat == 0 for decision in load_match("game.jsonl").decisions()) == 2


def test_the_default_opponent_and_file(run, tmp_path):
    for _ in range(2):
        assert "would" in run(["play", "--seed", "1"], ["h"]).out
    assert len(list((tmp_path / "results").iterdir())) == 2


def test_a_match_that_a_lucky_hand_ends_at_once(run):
    seed = next(seed for seed in range(2000) if Match(seed=seed, months=1).is_over)
    assert "lucky" in run([*GAME, "--seed", str(seed), "--months", "1"]).out


def test_a_bot_gets_its_hooks_and_its_fault_is_named(run, tmp_path):
    (tmp_path / "bot.py").write_text(
        "from koikoi import Strategy\n"
        "class Bot(Strategy):\n"
        "    def act(self, obs): return obs.legal_actions[0]\n"
        "    def start_match(self, obs): self.seat = obs.seat\n"
        "    def start_round(self, obs): raise KeyError(self.seat)\n"
    )
    error = run(["play", "bot.py", *NEW[2:]], script()[1], status=2).err
    assert "bot.py, line 5: KeyError: 1" in error
    assert "--resume game.jsonl" in error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (NEW, "game.jsonl exists"),
        (["play", "gredy"], "did you mean 'greedy'"),
        ([*GAME, "--port", "80"], "need --web"),
        ([*GAME, "--web", "--port", "70000"], "from 0 to 65,535"),
        ([*GAME, "--move-time", "nan"], "--move-time must be"),
        ([*GAME, "--months", "13"], "from 1 to 12"),
        ([*GAME, "--out", "game.jsonl/inside.jsonl"], "cannot create"),
        (["play", "random", "--resume", "game.jsonl"], "is against greedy, not random"),
        ([*GAME, "--resume", "game.jsonl", "--seed", "2"], "leave out --seed"),
        ([*GAME, "--resume", "absent.jsonl"], "does not exist"),
        ([*GAME, "--resume", "two.jsonl"], "cannot be resumed"),
        ([*GAME, "--resume", "other.jsonl"], "cannot be resumed"),
    ],
)
def test_bad_input_touches_no_file(run, tmp_path, words, message):
    run(NEW)
    saved = (tmp_path / "game.jsonl").read_text()
    (tmp_path / "two.jsonl").write_text(saved * 2)
    (tmp_path / "other.jsonl").write_text(saved.replace('"seed":1,', '"seed":2,'))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in run(words, status=2).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_hints_warn_of_a_yaku_that_their_network_never_met(tmp_path, monkeypatch, capsys):
    (rules := tmp_path / "house.toml").write_text('[yaku.pair]\ncards = "1a 2a"\npoints = 9\n')
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    main(["play", "greedy", "--rules", str(rules), "--out", str(tmp_path / "game.jsonl")])
    assert "was not trained with pair" in capsys.readouterr().err
