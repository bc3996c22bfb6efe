import json
import random
import shlex
import sys
from contextlib import ExitStack, closing
from itertools import count

import psutil
import pytest

from koikoi import Cards, InputError, Match, Round, Rules
from koikoi.interactive.explaining import explain, picture_of
from koikoi.interactive.page import state_json
from koikoi.interactive.saving import parse_opponent
from koikoi.interactive.session import Preferences, Session, Stage
from koikoi.interactive.tutor import THRESHOLD
from koikoi.tournament.store.records import load_match, moves_of


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def started(opponent="greedy", rules="classic", seed=1, months=1, tutor=False, move_time=60):
        settings = Preferences(parse_opponent("champion:sims=30"), tutor, move_time)
        session = Session(Match(rules, seed=seed, months=months), parse_opponent(opponent), settings, None)
        return sessions.enter_context(closing(session))

    with ExitStack() as sessions:
        yield started


def step(session):
    if session.stage is Stage.YOUR_MOVE:
        session.play(session.observe().legal_actions[-1])
    elif session.stage is Stage.THEIR_MOVE:
        session.let_opponent_play()
    else:
        session.next_round()


def finish(session):
    while session.stage is not Stage.MATCH_OVER:
        step(session)


def write_bot(folder, body, base="Strategy"):
    (folder / "bot.py").write_text(f"import os, pathlib, koikoi\nclass Bot(koikoi.{base}):\n{body}\n")


def test_the_tutor_holds_a_costly_move_back_until_it_is_played_again(start):
    session = start(tutor=True)
    while session.stage is not Stage.YOUR_MOVE:
        step(session)
    best, *_, worst = session.ask_for_hint()
    assert best.chance - worst.chance > THRESHOLD
    before = session.observe(), session.file.path.read_bytes()
    for _ in range(2):
        session.play(worst.action)
        assert f"falls from {best.chance:.1%} to {worst.chance:.1%}" in session.objection.text
        assert (session.observe(), session.file.path.read_bytes()) == before
        session.take_back()
    session.play(worst.action)
    session.play(worst.action)
    assert moves_of(load_match(session.file.path).rounds[0])[-1] is worst.action
    with pytest.raises(InputError, match="no move to take back"):
        session.take_back()


def test_the_tutor_speaks_just_when_a_move_costs_more_than_the_threshold(start):
    session, spoke = start(tutor=True, months=3), set()
    while session.stage is not Stage.MATCH_OVER:
        if session.stage is Stage.YOUR_MOVE:
            advice = session.tutor.advice(obs := session.observe())
            for each in advice:
                objects = session.tutor.objection(obs, each.action) is not None
                assert objects == (advice[0].chance - each.chance > THRESHOLD)
                spoke.add(objects)
            session.play(advice[0].action)
        else:
            step(session)
    assert spoke == {True, False}


def with_other_hidden_cards(played, rng):
    """The same moves, from a deal in which the cards that the person has not seen lie elsewhere."""
    unseen, dealt = list(played.observe(0).unseen), played.rewound()
    swapped = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True))
    hand, stock = ([swapped.get(card, card) for card in cards] for cards in (dealt.hands[1], dealt.stock))
    twin = Round.from_cards([dealt.hands[0], hand], dealt.field, stock=stock, dealer=dealt.dealer, rules=dealt.rules)
    if twin.is_over:
        return with_other_hidden_cards(played, rng)
    for action in moves_of(played):
        twin.apply(action)
    return twin


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(blind_match=True, koikoi_limit="unlimited")], ids=["classic", "blind"]
)
@pytest.mark.parametrize("seed", [1, 2])
def test_the_page_and_its_hints_do_not_depend_on_a_hidden_card(start, monkeypatch, rules, seed):
    session, other, rng = start("random", rules, seed), start("random", rules, seed), random.Random(seed)
    other.file = session.file
    monkeypatch.setattr(other, "__class__", type("Twin", (Session,), {"rounds": property(lambda _: (twin,))}))
    while True:
        twin, other.hint = with_other_hidden_cards(session.round, rng), None
        if session.stage is Stage.YOUR_MOVE:
            assert session.ask_for_hint() == other.ask_for_hint()
        assert json.dumps(state_json(session), default=str) == json.dumps(state_json(other), default=str)
        if session.stage is Stage.MATCH_OVER:
            break
        step(session)


def test_a_payouts_steps_end_in_what_the_engine_pays(start):
    rules, checked = Rules(koikoi_bonus=True, koikoi_limit=2, field_multiplier=True, call_multiplier="both"), 0
    session = start("random", rules, months=12)
    while session.stage is not Stage.MATCH_OVER:
        step(session)
        if steps := state_json(session)["payout"]:
            obs, checked = session.observe(), checked + 1
            assert steps[-1][1] == (max(obs.outcome.points) if obs.outcome else obs.stop_points)
    assert checked > 12


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "bot failed: .*bot.py, line 4: ZeroDivisionError"),
        ("return 'keep'", "bot failed: 'keep' is illegal"),
        ("os._exit(3)", "bot exited with status 3"),
        ("sum(range(10**14))", "bot gave no answer in 1.5 s"),
    ],
)
def test_a_bots_fault_is_named_and_the_match_is_kept(start, tmp_path, fault, message):
    lines = "    def act(self, obs):", f"if not os.path.exists('mended'): {fault}", "return obs.legal_actions[0]"
    write_bot(tmp_path, "\n        ".join(lines))
    session = start("bot.py", move_time=1.5 if "range" in fault else 60)
    with pytest.raises(InputError, match=message):
        finish(session)
    assert load_match(session.file.path).rounds[0].history == session.round.history
    (tmp_path / "mended").touch()
    finish(session)
    assert load_match(session.file.path).finished


def test_a_bots_time_runs_on_between_short_waits_and_it_is_asked_once(start, tmp_path):
    write_bot(tmp_path, "    def act(self, obs): print('asked', file=open('log', 'a'), flush=True); sum(range(10**14))")
    session, waits = start("bot.py", move_time=1.5), count()
    while session.stage is not Stage.THEIR_MOVE:
        step(session)
    with pytest.raises(InputError, match="gave no answer"):  # noqa: PT012
        while next(waits) < 1000:
            session.let_opponent_play(patience=0.01)
    assert next(waits) > 1
    assert (tmp_path / "log").read_text() == "asked\n"


def test_compiling_is_no_hang(start, tmp_path):
    lines = (
        "    def start_match(self, obs):",
        "import numba.core.compiler_lock as numba, time",
        "with numba.global_compiler_lock: time.sleep(2)",
    )
    write_bot(tmp_path, "\n        ".join(lines) + "\n    def act(self, obs): return obs.legal_actions[0]")
    finish(session := start("bot.py", move_time=1.5))
    assert load_match(session.file.path).finished


def test_a_command_that_hangs_is_ended(start, tmp_path):
    (tmp_path / "mute.py").write_text("import time\ninput()\nprint('{\"protocol\": 1}', flush=True)\ntime.sleep(600)")
    session = start(f"mute=cmd:{shlex.quote(sys.executable)} mute.py", move_time=0.2)
    (program,) = [each for each in psutil.Process().children(recursive=True) if "mute.py" in each.cmdline()]
    with pytest.raises(InputError, match="mute gave no answer"):
        finish(session)
    assert not psutil.wait_procs([program], 10)[1] or program.status() == psutil.STATUS_ZOMBIE


def test_a_bot_gets_each_hook_once_and_in_order(start, tmp_path):
    hooks = ("start_match", "start_round", "end_round", "end_match")
    body = "".join(f"    def {hook}(self, obs): print('{hook}', obs.month, file=open('log', 'a'))\n" for hook in hooks)
    write_bot(tmp_path, body + "    def act(self, obs): return obs.legal_actions[0]")
    finish(start("bot.py", seed=next(seed for seed in count() if Match(seed=seed, months=1).is_over), months=2))
    rounds = ["start_round 1", "end_round 1", "start_round 2", "end_round 2"]
    assert (tmp_path / "log").read_text().splitlines() == ["start_match 1", *rounds, "end_match 2"]


def test_a_batched_bot_is_an_opponent(start, tmp_path):
    write_bot(tmp_path, "    def act_many(self, batch): return batch.action_mask.argmax(axis=1)", "BatchStrategy")
    finish(session := start("bot.py"))
    theirs = [each for each in load_match(session.file.path).decisions() if each.seat == 1]
    assert theirs
    assert all(each.action is each.observation.legal_actions[0] for each in theirs)


def test_the_explanation_follows_the_rules():
    classic, japan = (" ".join(explain(Rules.preset(name)).values()) for name in ("classic", "koikoi-japan"))
    for words in ("after 12 rounds", "may call once", "From 8 points it is doubled", "nobody scores", "lucky hand"):
        assert words in classic
        assert words not in japan
    assert "the dealer gets 1" in japan


def test_a_yakus_picture_follows_the_rules():
    rules = Rules(
        sake_cup="animal", yaku={"kasu": {"needs": 7}, "birds": {"cards": "2a 4a 8b", "points": 5, "void_with": "11a"}}
    )
    pictures = {yaku.name: picture_of(yaku, 3, rules) for yaku in rules.definitions}
    assert pictures["birds"] == (Cards("2a 4a 8b"), "all of these; void with the rain man")
    assert pictures["tsukifuda"][0] == Cards("3a 3b 3c 3d")
    assert (len(pictures["kasu"][0]), pictures["kasu"][1]) == (24, "any 7; +1 for each further one")
