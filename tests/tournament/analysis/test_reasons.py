import random
import re

import pytest

from koikoi import Action, Match, Observation, Rules, score_pile
from koikoi.engine.yaku import progress_of
from koikoi.tournament.analysis.kinds import kind_of
from koikoi.tournament.analysis.reasons import english, piles_of, reason_for

HOUSE = Rules(
    blind_match=True,
    sake_cup="either",
    koikoi_limit="unlimited",
    yaku={"hanami-zake": {"void_with": "11a 11d"}, "kasu": {"needs": 7}, "birds": {"cards": "2a 4a 8b", "points": 5}},
)


@pytest.mark.parametrize(
    ("cards", "action", "reason"),
    [
        ("hand 8c, field 8a, opponent-pile 9a 9c", "play 8c", "takes the moon, which they need for moon viewing"),
        ("hand 8a, field 8c, pile 9a 9c", "play 8a", "takes a grass plain with the moon, and gives you moon viewing"),
        ("hand 8c, field 8a 8d, pile 9a 9c", "play 8c", "can take the moon, and gives you moon viewing"),
        ("hand 1a 2c, field 1b 1c", "play 1a", "can take the pine ribbon"),
        ("hand 8a, field 1c, opponent-pile 9a 9c", "play 8a", "where it could give them moon viewing"),
        ("hand 8a 8b, field 1c, pile 8c 8d", "play 8a", "where they can never capture it"),
        ("hand 8a, field 1c, pile 3a 3c 9a 9c, stop-or-call", "stop", "scores 5 points for certain"),
        ("hand 8a, field 1c, pile 3a 3c 9a 9c, stop-or-call", "koikoi", "you are one card short of moon viewing"),
        ("month 12, opponent-score 4, hand 8a, field 1c, pile 3a 3c 9a 9c, stop-or-call", "stop", "wins the match"),
        ("month 12, opponent-score 6, hand 8a, field 1c, pile 3a 3c 9a 9c, stop-or-call", "koikoi", "a stop loses"),
    ],
)
def test_reasons(cards, action, reason):
    assert reason in reason_for(Observation.from_text(cards), Action(action))


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("koikoi-japan"), HOUSE], ids=["classic", "japan", "house"])
def test_what_is_said_of_a_capture_comes_true(rules):
    rng, claims, names = random.Random(1), set(), {english(name, rules): name for name in rules.yaku}
    for seed in range(4):
        match = Match(rules, seed=seed, months=6)
        while not match.is_over:
            obs, action = match.observe(), rng.choice(match.legal_actions)
            reason, played = reason_for(obs, action), match.round
            match.apply(action)
            if not reason.startswith("takes"):
                continue
            played.apply(action)
            pile = obs.pile | played.history[len(obs.history)].captured
            before, after = (score_pile(each, rules, month=obs.month, calls=obs.calls) for each in (obs.pile, pile))
            assert ("gives you" in reason) == (after.total > before.total)
            if need := re.search(r"they (need|could use) for ([^,]+)", reason):
                taken = obs.pile | (pile & obs.field)
                toward = progress_of(obs.opponent_pile.bits, taken.bits, obs.month, rules)[names[need[2]]]
                assert obs.opponent_progress[names[need[2]]].possible
                assert toward.possible == (need[1] == "could use")
                claims.add(need[1])
            if short := re.search(r"leaves you (one|\d+) cards? short of (.+)", reason):
                toward = progress_of(pile.bits, obs.opponent_pile.bits, obs.month, rules)[names[short[2]]]
                assert (toward.possible, toward.missing) == (True, int(short[1].replace("one", "1")))
                claims.add("short")
    assert claims == {"need", "could use", "short"}


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(blind_match=True), Rules(loser_pays=True, start_points=5)],
    ids=["classic", "blind", "stakes"],
)
def test_what_is_said_of_the_end_comes_true(rules):
    rng, ends = random.Random(1), 0
    for seed in range(25):
        match = Match(rules, seed=seed, months=2)
        while not match.is_over:
            obs, action = match.observe(), rng.choice(match.legal_actions)
            reason, played = reason_for(obs, action), match.round
            match.apply(action)
            played.apply(action)
            if action.kind == "stop":
                assert reason.endswith("the match") == match.is_over
            elif not (played.hands[1 - obs.seat] and played.stock):
                ends += 1
                assert not re.search("they need|could|take it back", reason)
            elif not played.outcome and played.player != obs.seat:
                assert "no turn left" not in reason
    assert ends


def test_a_yaku_that_cannot_score_alone_is_no_prospect_yet():
    rules = Rules(yaku={"hanami-zake": {"needs_other_yaku": True}})
    mine, _ = piles_of(Observation.from_text("hand 8a, field 1c, pile 9a 9c", rules))
    assert [each.yaku for each in mine.prospects() if each.missing == 1] == ["moon viewing"]


def test_no_yaku_is_missed_that_would_take_both_of_two_matches():
    obs = Observation.from_text("hand 1a 12a, field 1c 1d, pile 2c 2d 3c 3d 4c 4d 5c 5d")
    assert kind_of(obs, Action("play 12a"), Action("play 1a")) == "passes up a capture"


def test_a_changed_yaku_keeps_its_own_name():
    assert [english(name, HOUSE) for name in ("kasu", "tane", "birds")] == ["kasu", "five animals", "birds"]
