"""Positions that other Koi-Koi programs got wrong."""

import pytest

from koikoi import Cards, IllegalActionError, Match, Phase, Round, Rules
from koikoi.engine.core.refereeing import DECISION
from koikoi.engine.table import Table
from tests import reference
from tests.engine.compare import cards_of

TEN_PLAINS = "1c 1d 2c 2d 3c 3d 4c 4d 5c 5d"
EIGHT_PLAINS = "1c 1d 2c 2d 3c 3d 4c 4d"


def after(position, *actions):
    for action in actions:
        position.apply(action)
    return position


@pytest.mark.parametrize(("card", "top"), [("5a", "12d"), ("7c", "5a")], ids=["played", "drawn"])
def test_a_card_takes_three_of_its_month_with_no_choice(card, top):
    position = after(Round.from_cards([f"{card} 1c", "2c 3c"], "5b 5c 5d", stock=top), f"play {card}")
    assert (position.piles[0], position.player, position.phase) == (Cards("5a 5b 5c 5d"), 1, Phase.PLAY)
    places = [*position.hands, *position.piles, position.field, position.stock]
    assert sorted(card.index for place in places for card in place) == list(range(48))


def test_two_yaku_in_a_turn_are_one_decision_after_the_draw():
    position = after(Round.from_cards(["3c 1c", "2c 4c"], "3a 8a", piles=["9a", ""], stock="8c"), "play 3c")
    assert (position.phase, position.yaku[0]) == (Phase.STOP_OR_CALL, {"hanami-zake": 5, "tsukimi-zake": 5})
    assert (after(position, "koikoi").player, position.phase) == (1, Phase.PLAY)


def test_a_yaku_from_the_hand_card_survives_a_draw_that_misses():
    position = after(Round.from_cards(["3c 1c", "2c 4c"], "3b", piles=["1b 2b", ""], stock="12d"), "play 3c")
    assert (position.phase, position.observe().stop_points) == (Phase.STOP_OR_CALL, 5)


def test_a_yaku_on_the_last_card_ends_the_round():
    outcome = after(Round.from_cards(["8c", "2c"], "8a", piles=["1a 3a", ""], stock="12d"), "play 8c").outcome
    assert (outcome.ending, outcome.points) == ("stopped", (5, 0))


def test_neither_a_yaku_nor_a_call_carries_into_the_next_round():
    """Finds a match in which a seat calls on aka-tan, and is offered the choice on no more than that a month later."""
    rules, poetry = Rules(yaku=dict.fromkeys(Rules().yaku, 0) | {"aka-tan": 5}, set_extras=False), Cards("1b 2b 3b")
    for seed in range(100):
        table, offers = Table(rules, seed, [None, None]), set()
        table.start(0, 0)
        signal = table.advance()
        while signal == DECISION:
            seen = table.decision()
            assert seen.turn > 0 or seen.calls == seen.opponent_calls == 0
            if seen.phase == Phase.STOP_OR_CALL:
                if (seen.seat, seen.month - 1) in offers:
                    return
                offers.add((seen.seat, seen.month))
            ribbons = [each for each in seen.legal_actions if seen.seat == 0 and seen.captures(each).bits & poetry.bits]
            signal = table.advance((ribbons or seen.legal_actions)[-1].code)
    pytest.fail("aka-tan never gave a decision in two rounds running")


def test_one_more_plain_after_a_call_is_a_rise():
    position = Round.from_cards(["6c 7c", "8c 9c"], "6a", piles=[TEN_PLAINS, ""], calls=(1, 0), stock="12d", month=12)
    assert after(position, "play 6c").outcome.points == (2, 0)


def test_stopping_against_a_call_doubles_and_the_caller_gets_nothing():
    position = Round.from_cards(
        ["7c", "6c 9c"], "6d", piles=["1a 3a 8a", EIGHT_PLAINS], calls=(1, 0), stock="12d", month=12
    )
    assert after(position, "play 6c", "stop").outcome.points == (0, 2)


def test_a_call_that_nobody_improves_on_scores_nothing():
    position = Round.from_cards(["7c", "6c"], "5c", piles=["", "1a 3a 8a"], calls=(0, 1), dealer=1, stock="2c 4c")
    outcome = after(position, "play 6c", "play 7c").outcome
    assert (outcome.ending, outcome.points, outcome.winner, outcome.next_dealer) == ("exhausted", (0, 0), None, 1)


def test_sixteen_turns_leave_eight_cards_and_the_dealer_leads_again():
    match = Match(Rules(yaku=dict.fromkeys(Rules().yaku, 0)), seed=1)
    while len(match.rounds) == 1:
        match.apply(match.legal_actions[-1])
    first, second = match.rounds
    assert (first.outcome.ending, first.turn, len(first.stock)) == ("exhausted", 16, 8)
    assert second.dealer == second.player == first.dealer


def test_two_teshi_score_once():
    position = Round.from_cards(["1a 1b 1c 1d 2a 2b 2c 2d", "3a 4a 5a 6a 7a 8a 9a 10a"], "3c 4c 5c 6c 7c 8c 9c 10c")
    assert position.outcome.points == (6, 0)


def test_nothing_follows_a_stop():
    position = after(Round.from_cards(["3c 1c", "2c 4c"], "3a", piles=["9a", ""], stock="12d"), "play 3c", "stop")
    outcome = position.outcome
    assert position.legal_actions == position.observe().legal_actions == ()
    for action in ("stop", "koikoi", "play 1c", "play 2c"):
        with pytest.raises(IllegalActionError, match="no legal action"):
            position.apply(action)
    assert position.outcome == outcome


@pytest.mark.parametrize("preset", reference.PRESETS)
def test_void_deals_are_never_played(preset):
    deals = [cards_of(Round.deal(preset, seed=seed))[:2] for seed in range(1500)]
    assert not any(reference.must_redeal(hands, field, reference.PRESETS[preset]) for hands, field in deals)
