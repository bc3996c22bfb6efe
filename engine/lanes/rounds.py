"""Rounds played to their end side by side, a round to each byte of a vector and a turn at a time.

One game waits on its own chain of dependent steps and mispredicts its branches. Games in lanes do neither.
"""

from collections.abc import Callable
from typing import Annotated

from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import payout
from koikoi.engine.core.state import DRAW, EXHAUSTED, PICK_FOR_PLAYED, PLAY, STOPPED, UNFINISHED
from koikoi.engine.core.turn import is_exhausted, may_call
from koikoi.engine.lanes.cards import (
    COUNT,
    FIRST,
    NO_MONTH,
    ROWS,
    LaneCards,
    LaneStream,
    any_card,
    in_month,
    next_bytes,
    nibbles,
    recount,
    remove,
    size,
    toggle,
)
from koikoi.engine.lanes.piles import LanePiles, YakuTables, collect, totals_of
from koikoi.engine.machine.byte_vectors import WIDTH, ByteRow, Bytes, barrier, look_up, widen
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, scratch
from koikoi.engine.machine.vectors import anywhere, load, store, where

CardChooser = Callable[[LaneCards, LaneCards, LaneStream], tuple[Bytes, Bytes]]
"""`(playable cards, field, stream)` to the month and the bit of one of the cards."""
MatchChooser = Callable[[Bytes, Bytes, bool], bool]
"""`(month, two matches, coin)` to whether to take the first of them."""

# The bits of a turn's random byte.
_PLAYED_PICK, _DRAWN_PICK, _KEEP_COIN, _CALL_COIN = 8, 16, 32, 64


class _Player(Record):
    hand: LaneCards
    pile: LanePiles
    calls: ByteRow
    banked: ByteRow
    stopped_on: ByteRow  # the yaku total, or 0


class Lanes(Record):
    """A round in each lane, from `load_states` or `deal_lanes`. Its results come to lie in `lead` and `ending`.

    All before `lead` are rows of bytes.
    """

    players: Annotated[Array, _Player, 2]  # the one to move first, then the other
    field: LaneCards
    stock: LaneCards
    playable: LaneCards
    pending_month: ByteRow
    pending_bit: ByteRow
    phase: ByteRow
    turn: ByteRow
    month: ByteRow  # from 0
    multiplier: ByteRow
    seat: ByteRow  # of the player to move first
    ending: ByteRow
    lead: Annotated[Array, "i4", WIDTH]  # seat 0's points less seat 1's; until the end, as if exhausted
    stream: LaneStream


scratch_lanes = scratch(Lanes)


@routine
def _forced_cards(playable: LaneCards, hand: LaneCards, field: LaneCards) -> None:
    """The hand's cards that match, or all of them if none does."""
    matching = size(hand) & 0
    for row in range(ROWS):
        held, (low, high) = load(hand.rows, row), nibbles(field, row)
        cards = where(low != 0, held & 15, 0) | where(high != 0, held & ~15, 0)
        store(cards, playable.rows, row)
        matching |= cards
    for row in range(ROWS):
        store(where(matching != 0, load(playable.rows, row), load(hand.rows, row)), playable.rows, row)
    recount(playable)


@kernel
def _pending(lanes: Lanes, is_free: bool, month: Bytes, bit: Bytes) -> tuple[Bytes, Bytes]:
    return where(is_free, month, load(lanes.pending_month)), where(is_free, bit, load(lanes.pending_bit))


@kernel
def _lay(lanes: Lanes, pile: LanePiles, month: Bytes, bit: Bytes, choose_match: MatchChooser, coin: bool) -> None:
    """Put a card on its matches, or on the field if it has none."""
    barrier()
    matches = in_month(lanes.field, month)
    barrier()
    first = look_up(FIRST, matches)
    picked = where(choose_match(month, matches, coin), first, matches ^ first)
    matches = where(look_up(COUNT, matches) == 2, picked, matches)
    toggle(lanes.field, month, where(matches == 0, bit, matches))
    collect(pile, month, where(matches == 0, 0, matches | bit), load(lanes.month))
    barrier()


@kernel
def _pay(lanes: Lanes, rules: Options) -> None:
    first, second = lanes.players[0], lanes.players[1]
    total, second_won = load(first.stopped_on) | load(second.stopped_on), load(second.stopped_on) != 0
    calls = where(second_won, load(second.calls), load(first.calls))
    opponent_calls = load(first.calls) + load(second.calls) - calls
    points = payout(widen(total), widen(calls), widen(opponent_calls), widen(load(lanes.multiplier)), rules)
    points = where(second_won ^ (load(lanes.seat) == 0), points, 0 - points)
    store(where(total != 0, points, load(lanes.lead)), lanes.lead)


@kernel
def play_out(
    lanes: Lanes,
    tables: YakuTables,
    rules: Options,
    choose_card: CardChooser,
    choose_match: MatchChooser,
    gambles: bool,
) -> None:
    """Finish every round. The same stream turns up the same cards from the same stock.

    A policy that `gambles` keeps a card and calls koi-koi on a coin's toss; any other never does.
    """
    for cards in (lanes.stock, lanes.players[0].hand, lanes.players[1].hand):
        recount(cards)
    ending, turn, step = load(lanes.ending), load(lanes.turn), 0
    while anywhere(ending == UNFINISHED):
        mover, other = lanes.players[step & 1], lanes.players[~step & 1]
        coins = where(gambles, next_bytes(lanes.stream), 0)

        # 1. Play a card. A round that came in mid-turn skips what it has done.
        if rules.forced_match:
            _forced_cards(lanes.playable, mover.hand, lanes.field)
        month, bit = choose_card(lanes.playable if rules.forced_match else mover.hand, lanes.field, lanes.stream)
        if step == 0:
            month, bit = _pending(lanes, load(lanes.phase) == PLAY, month, bit)
            month = where(load(lanes.phase) > PICK_FOR_PLAYED, NO_MONTH, month)
        barrier()
        remove(mover.hand, month, bit)
        _lay(lanes, mover.pile, month, bit, choose_match, (coins & _PLAYED_PICK) != 0)

        # 2. Turn one up.
        month, bit = any_card(lanes.stock, lanes.stream)
        if step == 0:
            month, bit = _pending(lanes, load(lanes.phase) <= DRAW, month, bit)
        barrier()
        remove(lanes.stock, month, bit)
        if rules.blind_match and gambles:
            barrier()
            kept = where((in_month(lanes.field, month) == 0) & ((coins & _KEEP_COIN) != 0), bit, 0)
            toggle(mover.hand, month, kept)
            recount(mover.hand)
            bit ^= kept
        _lay(lanes, mover.pile, month, bit, choose_match, (coins & _DRAWN_PICK) != 0)

        # 3. Count the yaku, and stop or call if they rose.
        calls, (uncalled_total, called_total) = load(mover.calls), totals_of(mover.pile, tables, rules)
        total = where(calls == 0, uncalled_total, called_total)
        rose = (total > load(mover.banked)) & (ending == UNFINISHED)
        allowed = may_call(calls, load(other.calls), size(mover.hand), size(other.hand), turn, rules)
        called = rose & allowed & ((coins & _CALL_COIN) != 0)
        store(where(called, calls + 1, calls), mover.calls)
        store(where(called, called_total, load(mover.banked)), mover.banked)
        store(where(rose ^ called, total, load(mover.stopped_on)), mover.stopped_on)
        ending = where(rose ^ called, STOPPED, ending)

        # 4. Hand over.
        turn, step = turn + 1, step + 1
        ending = where((ending == UNFINISHED) & is_exhausted(size(other.hand), turn), EXHAUSTED, ending)
    store(ending, lanes.ending)
    _pay(lanes, rules)


@kernel
def _any_card(cards: LaneCards, field: LaneCards, stream: LaneStream) -> tuple[Bytes, Bytes]:
    return any_card(cards, stream)


@kernel
def _either_match(month: Bytes, matches: Bytes, coin: bool) -> bool:
    return coin


@routine
def play_out_randomly(lanes: Lanes, tables: YakuTables, rules: Options) -> None:
    """Finish every round, with each legal action as likely as the next."""
    play_out(lanes, tables, rules, _any_card, _either_match, True)
