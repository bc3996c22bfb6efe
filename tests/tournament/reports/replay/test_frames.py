from dataclasses import replace
from itertools import pairwise, product

import pytest

from koikoi import Cards, Round, Rules
from koikoi.engine.core.options import plain_options
from koikoi.engine.core.scoring import payout
from koikoi.engine.yaku import payout_steps
from koikoi.tournament.reports.replay.frames import Replay
from koikoi.tournament.store.records import Forfeited, MatchRecord, load_match
from tests.tournament.reports.replay.examples import annotated_record, random_record

BLIND = Rules(blind_match=True, field_multiplier=True, koikoi_limit="unlimited")


def replay_of(position, *moves):
    for move in moves:
        position.apply(move)
    return Replay(MatchRecord(names=("a", "b"), rules=position.rules, rounds=(position,), points=()))


@pytest.mark.parametrize("rules", ["classic", "koikoi-japan", BLIND])
@pytest.mark.parametrize("seed", range(4))
def test_every_card_is_in_one_place_at_every_frame_and_captures_reach_the_pile(rules, seed):
    frames = Replay(random_record(rules, seed=seed)).frames
    for frame, following in pairwise(frames):
        snapshot = frame.snapshot
        shown = [*snapshot.hands[0], *snapshot.hands[1], *snapshot.piles[0], *snapshot.piles[1], *snapshot.field]
        shown += [snapshot.pending] if snapshot.pending else []
        assert len(set(shown)) == len(shown) == 48 - snapshot.stock_size
        assert frame.marked <= set(shown)
        if frame.event:
            assert following.snapshot.piles[frame.seat] - snapshot.piles[frame.seat] == frame.event.captured


def test_a_turn_is_told_a_card_at_a_time():
    position = Round.from_cards(["3c 1c", "2c 2d"], "3a 8a 8d", piles=["9a 9c", ""], stock="8c")
    frames = replay_of(position, "play 3c", "pick 8a", "stop").frames
    assert [frame.text for frame in frames] == [
        "plays 3c and takes 3a (curtain)",
        "draws 8c",
        "picks 8a (moon)",
        "stops on hanami-zake 5, tsukimi-zake 5",
        "wins 20 points: hanami-zake 5, tsukimi-zake 5 make 10; doubled for reaching 8 is 20",
        "The match is unfinished",
    ]
    assert [frame.marked for frame in frames[:3]] == [Cards("3a 3c"), Cards("8c"), Cards("8a 8c")]
    assert [frame.snapshot.score for frame in frames[3:5]] == [(0, 0), (20, 0)]


@pytest.mark.parametrize("call_multiplier", ["none", "own", "opponent", "both"])
@pytest.mark.parametrize("options", [{}, {"koikoi_bonus": True, "double_from": 0}, {"max_call_multiplier": 2}])
def test_the_steps_of_a_payout_end_at_what_the_engine_pays(call_multiplier, options):
    rules = Rules(call_multiplier=call_multiplier, double_after_koikoi="koikoi_bonus" not in options, **options)
    for total, *others in product((1, 7, 8), range(6), range(3), (1, 3)):
        points = [total, *(points for _, points in payout_steps(total, *others, rules))]
        assert points == sorted(set(points))
        assert points[-1] == payout(total, *others, plain_options(rules))


def test_the_fields_multiplier_is_shown_only_while_a_stop_can_come():
    frames = Replay(random_record(Rules(field_multiplier=True), months=12)).frames
    assert any(frame.snapshot.multiplier > 1 for frame in frames if frame.event)
    assert any("for the brights dealt to the field" in frame.text for frame in frames)
    assert {frame.snapshot.multiplier for frame in frames if not frame.event} == {1}


def test_a_lucky_hand_is_one_frame():
    deals = (Round.deal(seed=seed) for seed in range(2000))
    lucky = next(each for each in deals if each.is_over and each.outcome.winner is not None)
    assert replay_of(lucky).frames[0].text.startswith("wins 6 points on a lucky hand")


@pytest.mark.parametrize("rounds", [0, 1])
def test_a_forfeit_ends_the_replay(rounds):
    record = random_record(moves=3, forfeit=Forfeited(1, "crashed\x1b."))
    last = Replay(replace(record, rounds=record.rounds[:rounds])).frames[-1]
    assert (last.seat, last.text) == (1, "forfeits the match: crashed\\x1b")


def test_mistakes_come_costliest_first():
    replay = Replay(*annotated_record())
    assert replay.mistakes == [replay.starts[2], replay.starts[1]]
    assert [replay.frames[start].loss for start in replay.starts] == pytest.approx([0, 0.05, 0.25])


def test_human_matches(shared_data):
    finished, unfinished = (load_match(shared_data / "koikoi-ai" / name) for name in ("1.json", "unfinished.json"))
    assert Replay(finished).frames[-1].text == f"wins the match, {max(finished.score)} to {min(finished.score)}"
    assert Replay(unfinished).frames[-1].text == "The match is unfinished"
