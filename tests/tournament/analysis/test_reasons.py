import random
import re

import pytest

from koikoi import Action, Match, Observation, Rules, score_pile
from koikoi.engine.yaku import progress_of
from koikoi.tournament.analysis.reasons import english, reason_for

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


def test_a_changed_yaku_keeps_its_own_name():
    assert [english(name, HOUSE) for name in ("kasu", "tane", "birds")] == ["kasu", "five animals", "birds"]
