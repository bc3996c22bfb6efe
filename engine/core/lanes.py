"""Rounds played to their end side by side, a round to a vector lane and a turn at a time.

One game waits on its own chain of dependent steps and mispredicts its branches. Games in lanes do neither.
"""

from collections.abc import Callable
from typing import Annotated

from koikoi.engine.core.chance import LANES, lane_keys, noise, pick
from koikoi.engine.core.dealing import deal_cards, is_lucky_field
from koikoi.engine.core.deck import DECK, month_cards
from koikoi.engine.core.moves import lead
from koikoi.engine.core.options import Options
from koikoi.engine.core.scoring import field_multiplier, lucky_points, payout, yaku_total
from koikoi.engine.core.state import DRAW, EXHAUSTED, LUCKY, PICK_FOR_PLAYED, PLAY, STOPPED, UNFINISHED, State
from koikoi.engine.core.turn import is_exhausted, lay, matches_of, may_call, needs_pick, playable
from koikoi.engine.machine.bits import Word, lowest, shift_down
from koikoi.engine.machine.jit import kernel, routine
from koikoi.engine.machine.records import Array, Record, clear, scratch
from koikoi.engine.machine.vectors import anywhere, load, store, where

_Row = Annotated[Array, "i8", LANES]
_Rows = Annotated[Array, "i8", 2, LANES]

# The low bits of a turn's random word toss its coins. `below` leans on the high bits of each half.
_PLAYED_PICK, _DRAWN_PICK, _KEEP_COIN, _CALL_COIN = 1, 2, 4, 8


class Lanes(Record):
    """Row 0 is the player to move and row 1 the other. `lead` and `ending` hold the results."""

    hand: _Rows
    pile: _Rows
    calls: _Rows
    banked: _Rows
    field: _Row
    stock: _Row
    pending: _Row
    phase: _Row
    turn: _Row
    month: _Row  # its four cards
    multiplier: _Row
    player: _Row
    dealer: _Row
    lead: _Row  # seat 0's points less seat 1's
    ending: _Row


scratch_lanes = scratch(Lanes)


@kernel
def put(lanes: Lanes, lane: int, state: State) -> None:
    """Copy a round, in any phase, into a lane."""
    for row in range(2):
        seat = (state.player ^ row) & 1
        lanes.hand[row, lane], lanes.pile[row, lane] = state.hand[seat], state.pile[seat]
        lanes.calls[row, lane], lanes.banked[row, lane] = state.calls[seat], state.banked[seat]
    lanes.field[lane], lanes.stock[lane], lanes.pending[lane] = state.field, state.stock, state.pending
    lanes.phase[lane], lanes.turn[lane] = state.phase, state.turn
    lanes.month[lane], lanes.multiplier[lane] = month_cards(state.month), state.multiplier
    lanes.player[lane], lanes.dealer[lane] = state.player, state.dealer
    lanes.lead[lane], lanes.ending[lane] = lead(state, 0), state.ending


@kernel
def deal_lanes(lanes: Lanes, key: int, month: Word, rules: Options) -> None:
    """A fresh round in every lane, with seat 0 as the dealer."""
    first, second, field = deal_cards(lane_keys(key), rules)
    paid = is_lucky_field(field, rules)
    luck = where(paid, rules.lucky_field, lucky_points(first, rules)), where(paid, 0, lucky_points(second, rules))
    clear(lanes)
    store(first, lanes.hand, 0)
    store(second, lanes.hand, 1)
    store(field, lanes.field)
    store(DECK ^ first ^ second ^ field, lanes.stock)
    store(month_cards(month), lanes.month)
    store(field_multiplier(field, rules), lanes.multiplier)
    store(luck[0] - luck[1], lanes.lead)
    store(where(luck[0] + luck[1] > 0, LUCKY, UNFINISHED), lanes.ending)


@kernel
def play_out(
    lanes: Lanes,
    key: int,
    rules: Options,
    choose_card: Callable[[Word, Word, Word], Word],
    choose_match: Callable[[Word, Word], Word],
    gambles: bool,
) -> None:
    """Finish every round. The same key turns up the same cards from the same stock.

    `choose_card(playable, field, random word)` and `choose_match(two matches, coin)` each return one card.
    A policy that `gambles` keeps a card and calls koi-koi on a coin's toss; any other never does.
    """
    hand, pile, calls, banked = (load(lanes.hand, 0), load(lanes.pile, 0), load(lanes.calls, 0), load(lanes.banked, 0))
    waiting = load(lanes.hand, 1), load(lanes.pile, 1), load(lanes.calls, 1), load(lanes.banked, 1)
    field, stock, pending = load(lanes.field), load(lanes.stock), load(lanes.pending)
    phase, turn, player = load(lanes.phase), load(lanes.turn), load(lanes.player)
    result, ending, keys, step = load(lanes.lead), load(lanes.ending), lane_keys(key), 0
    while anywhere(ending == UNFINISHED):
        word = noise(keys, step)
        coins = where(gambles, word, 0)

        # 1. Play a card. A round that came in mid-turn skips what it has done: no card matches nothing.
        card = where(phase == PLAY, choose_card(playable(hand, field, rules), field, word), 0)
        hand ^= card
        card = where(phase == PICK_FOR_PLAYED, pending, card)
        matches = matches_of(card, field)
        matches = where(needs_pick(matches), choose_match(matches, word & _PLAYED_PICK), matches)
        captured, field = lay(card, matches, field)
        pile |= captured

        # 2. Turn one up.
        card = where(phase <= DRAW, pick(stock, shift_down(word, 32)), pending)
        stock &= ~card
        matches = matches_of(card, field)
        matches = where(needs_pick(matches), choose_match(matches, word & _DRAWN_PICK), matches)
        if rules.blind_match:
            kept = where((matches == 0) & ((coins & _KEEP_COIN) != 0), card, 0)
            hand, card = hand | kept, card ^ kept
        captured, field = lay(card, matches, field)
        pile |= captured

        # 3. Count the yaku, and stop or call if they rose.
        total = yaku_total(pile, load(lanes.month), calls, rules)
        rose = (total > banked) & (ending == UNFINISHED)
        called = rose & ((coins & _CALL_COIN) != 0) & may_call(calls, waiting[2], hand, waiting[0], turn, rules)
        points = payout(total, calls, waiting[2], load(lanes.multiplier), rules)
        result = where(rose ^ called, where(player == 0, points, 0 - points), result)
        ending = where(rose ^ called, STOPPED, ending)
        calls = where(called, calls + 1, calls)
        if rules.sake_after_koikoi > 0:  # the only way in which a call changes the total
            total = yaku_total(pile, load(lanes.month), calls, rules)
        banked = where(called, total, banked)

        # 4. Hand over.
        waiting, (hand, pile, calls, banked) = (hand, pile, calls, banked), waiting
        phase, turn, player, step = phase & 0, turn + 1, player ^ 1, step + 1
        ending = where((ending == UNFINISHED) & is_exhausted(hand, turn), EXHAUSTED, ending)

    oya_ken = where(load(lanes.dealer) == 0, rules.oya_ken, -rules.oya_ken)
    store(where(ending == EXHAUSTED, oya_ken, result), lanes.lead)
    store(ending, lanes.ending)


@kernel
def _any_card(cards: Word, field: Word, word: Word) -> Word:
    return pick(cards, word)


@kernel
def _either_match(matches: Word, coin: Word) -> Word:
    return where(coin != 0, lowest(matches), matches ^ lowest(matches))


@routine
def play_out_randomly(lanes: Lanes, key: int, rules: Options) -> None:
    """Finish every round, with each legal action as likely as the next."""
    play_out(lanes, key, rules, _any_card, _either_match, True)
