"""A round set up from cards that are named, or the reason why it cannot be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from koikoi.engine.cards import Cards
from koikoi.engine.core.dealing import is_lucky_field, is_void_deal, is_void_field, prevents_play
from koikoi.engine.core.deck import DECK, month_cards, whole_months
from koikoi.engine.core.entries import lay_out_state
from koikoi.engine.core.options import Options, options_of, plain_options
from koikoi.engine.core.scoring import yaku_total
from koikoi.engine.core.state import DRAW, PLAY, STOP_OR_CALL, State
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE, may_call
from koikoi.engine.errors import InputError
from koikoi.engine.machine.records import clone, new
from koikoi.engine.rules import Rules

MAX_SCORE = 100_000_000
MAX_TOTAL = 100_000


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where a round's cards lie, and who is to move.

    Sequences are indexed by seat. What is None is worked out, and cards that lie nowhere are in the stock.
    """

    names: Sequence[str]
    """What errors call the players."""
    hands: Sequence[Cards]
    """As far as they are known."""
    hand_sizes: Sequence[int | None]
    shown: Sequence[Cards] = (Cards(), Cards())
    field: Cards
    piles: Sequence[Cards]
    calls: Sequence[int]
    called_on: Sequence[int | None]
    score: Sequence[int]
    month: int
    dealers: Sequence[int]
    """The seats that may have dealt, the likelier first."""
    player: int
    turn: int | None = None
    phase: int = PLAY
    """PLAY, DRAW or STOP_OR_CALL, in which no card is pending."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(f"impossible position: {reason}")


def require_distinct(places: Mapping[str, Cards], when: str = "") -> None:
    seen: dict[object, str] = {}
    for place, cards in places.items():
        for card in cards:
            require(seen.setdefault(card, place) == place, f"{when}{card} is in {seen[card]} and in {place}")


def build_state(layout: Layout, rules: Rules) -> State:
    """The state that `layout` describes. Its cards must be distinct."""
    options, field, hands = plain_options(rules), layout.field.bits, [hand.bits for hand in layout.hands]
    dealer, turn, sizes = _count_turns(layout, rules)
    is_fresh = turn == 0 and layout.phase == PLAY and not any(layout.piles)
    if not (is_fresh and len(layout.field) == HAND_SIZE and is_lucky_field(field, options)):
        whole = Cards.from_bits(whole_months(field) * 15 >> 2)
        require(not whole, f"the field never has all four cards of a month, as it has {whole}")
        rules = rules.replace(lucky_field=0) if rules.lucky_field else rules  # only a dealt field is lucky
        options = plain_options(rules)
    if is_fresh:
        void = "this field" if is_void_field(field, options) else "such a hand"
        require(not is_void_deal(hands[0], hands[1], field, options), f"{void} would be dealt again")
    else:
        for dealt in (hand - shown for hand, shown in zip(layout.hands, layout.shown, strict=True)):
            require(not prevents_play(dealt.bits, options), f"a lucky hand is never played, and {dealt} is one")

    state = new(State)
    state.score = layout.score
    first, second = hands if is_fresh else (0, 0)  # only a fresh deal can be lucky
    lay_out_state(state, first, second, field, layout.month, dealer, options_of(rules))
    state.hand, state.hand_size, state.pile = hands, sizes, [pile.bits for pile in layout.piles]
    state.stock = DECK ^ field ^ sum(hands) ^ sum(state.pile)
    state.calls, state.banked = layout.calls, [_banked(layout, seat, rules) for seat in range(2)]
    if not is_fresh:
        state.shown = [cards.bits for cards in layout.shown]
        state.player, state.turn, state.phase = layout.player, turn, layout.phase
    _check_calls(layout, sizes, turn, options)
    return state


def _count_turns(layout: Layout, rules: Rules) -> tuple[int, int, list[int]]:
    """The dealer, the number of turns completed and the hands' sizes. Kept cards hide turns: take the fewest."""
    for name, size in zip(layout.names, layout.hand_sizes, strict=True):
        require((size or 0) <= HAND_SIZE, f"a hand has at most {HAND_SIZE} cards, but {name} has {size}")
    has_played, has_drawn, face_up = (
        layout.phase > PLAY,
        layout.phase > DRAW,
        sum(map(len, [layout.field, *layout.piles])),
    )
    fitting = []
    for dealer in layout.dealers:
        for turn in range(layout.player ^ dealer, STOCK_SIZE, 2):
            unplayed = [HAND_SIZE - (turn + has_played + (seat == dealer)) // 2 for seat in range(2)]
            fewest = [min(max(unplayed[seat], 0) + len(layout.shown[seat]), HAND_SIZE) for seat in range(2)]
            sizes = [fewest[seat] if size is None else size for seat, size in enumerate(layout.hand_sizes)]
            fits = min(sizes[0] - unplayed[0], sizes[1] - unplayed[1]) >= 0 if rules.blind_match else sizes == unplayed
            if fits and layout.turn in (None, turn):
                spare = 48 - face_up - sum(sizes) - (STOCK_SIZE - turn - has_drawn)
                fitting.append((spare, dealer, turn, sizes))
    mover, when = layout.names[layout.player], "" if layout.turn is None else f" after {layout.turn} turns"
    held = " and ".join(f"{layout.names[seat]} has {size}" for seat, size in enumerate(layout.hand_sizes) if size)
    require(fitting, f"the dealer moves first, so {mover} cannot be to move{when} while {held or 'nobody has'} cards")
    # Cards that do not matter may be left out, but a real position has none to spare.
    spare, dealer, turn, sizes = min(fitting, key=lambda each: (each[0] != 0, each[0] < 0))
    require(sizes[layout.player] or has_played, f"{mover} is to move, but has no card")
    require(spare >= 0, f"the field and the piles have {face_up} cards, but at most {face_up + spare} can be out")
    for name, hand, size in zip(layout.names, layout.hands, sizes, strict=True):
        require(len(hand) <= size, f"{name} has only {size} cards, which cannot be {hand}")
    return dealer, turn, sizes


def _banked(layout: Layout, seat: int, rules: Rules) -> int:
    """A seat's yaku total at its last call."""
    name, pile, calls, given = layout.names[seat], layout.piles[seat].bits, layout.calls[seat], layout.called_on[seat]
    month = month_cards(layout.month)
    total = yaku_total(pile, month, calls, plain_options(rules))
    phase = layout.phase if seat == layout.player else PLAY  # in mid-turn, a total may have risen since the last call
    require(calls or not total or phase != PLAY, f"{name} has a yaku, so must have called koi-koi: give the calls")
    require(total or phase != STOP_OR_CALL, f"{name} has no yaku to stop on")
    if not calls:
        require(not given, f"{name} has called on {given}, but has no calls")
        return 0
    unspoilt = clone(options_of(rules))
    unspoilt.patterns["void_with"] = 0  # the yaku that it called on may have been voided since
    banked = given or (total or int(yaku_total(pile, month, calls, unspoilt))) - (phase == STOP_OR_CALL)
    require(banked, f"{name} has called koi-koi, but has no yaku to have called on")
    require(banked >= total or phase != PLAY, f"{name} has a total of {total}, so cannot have last called on {banked}")
    require(banked < total or phase != STOP_OR_CALL, f"{name} has called on {banked}, so cannot stop on {total}")
    return banked


def _check_calls(layout: Layout, sizes: Sequence[int], turn: int, rules: Options) -> None:
    calls, me = layout.calls, layout.player
    used = sum(calls) if rules.koikoi_shared else max(calls)
    require(used <= rules.koikoi_limit, f"there are {used} calls, and koikoi_limit allows {rules.koikoi_limit}")
    if layout.phase == STOP_OR_CALL:
        asked = may_call(calls[me], calls[1 - me], sizes[me], sizes[1 - me], turn, rules)
        require(asked, f"{layout.names[me]} has no call left, or no later turn, and so stops without being asked")
