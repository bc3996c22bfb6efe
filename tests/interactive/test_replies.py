import pytest

from koikoi import Action, InputError, Round, Rules
from koikoi.interactive.replies import action_in, request_in


def position(*moves, rules="classic"):
    made = Round.from_cards(["3c 8a 11c 11d", "2c 4c 5c 6c"], "3a 3b", piles=["9a", ""], stock="12d", rules=rules)
    for move in moves:
        made.apply(move)
    return made.observe()


@pytest.mark.parametrize(
    "reply", ["8a", " 8A ", "8 a", "08a", "８ａ", "play 8a.", "8", "moon", "the MOON", "sus", "grass", "bright"]
)
def test_names_for_a_card(reply):
    assert action_in(reply, position()) is Action("play 8a")


@pytest.mark.parametrize(
    ("moves", "reply", "action"),
    [
        ([], "storm", "play 11d"),
        ([], "11 ribbon", "play 11c"),
        (["play 3c"], "take poetry", "pick 3b"),
        (["play 3c", "pick 3a"], "Shōbu", "stop"),
        (["play 3c", "pick 3a"], "Koi-Koi!", "koikoi"),
        (["play 3c", "pick 3a"], "k", "koikoi"),
    ],
)
def test_other_replies(moves, reply, action):
    assert action_in(reply, position(*moves)) is Action(action)


def test_the_rare_rules():
    assert action_in("k", position("play 8a", rules=Rules(blind_match=True))) is Action("keep")
    forced = position(rules=Rules(forced_match=True))
    assert action_in("", forced) is Action("play 3c")
    with pytest.raises(InputError, match="must capture"):
        action_in("8a", forced)
    with pytest.raises(InputError, match="Choose from 3c,"):
        action_in("月", forced)


@pytest.mark.parametrize(
    ("moves", "reply", "message"),
    [
        ([], "", "^Choose from 3c 8a 11c 11d"),
        ([], "11", r"Which one: 11c \(red ribbon\) or 11d \(lightning\)"),
        ([], "1", "^Choose from 3c 8a"),
        ([], "8b", "^Choose from 3c 8a"),
        ([], "13a", "^Choose from 3c 8a"),
        ([], "3c 8a", "^Choose from 3c 8a"),
        (["play 3c"], "8a", "^Choose from 3a 3b,"),
        (["play 3c", "pick 3a"], "", "Type stop or koikoi"),
        (["play 3c", "pick 3a"], "no", "Type stop or koikoi"),
    ],
)
def test_a_doubtful_reply_is_never_guessed(moves, reply, message):
    with pytest.raises(InputError, match=message):
        action_in(reply, position(*moves))


def test_requests():
    assert list(map(request_in, [" Hint", "y", "r", "Tutor", "?", "QUIT", "8a"])) == [
        "hint",
        "yaku",
        "rules",
        "tutor",
        "help",
        "quit",
        None,
    ]
