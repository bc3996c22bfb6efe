"""Koi-Koi as the OpenSpiel game "koikoi", which importing this registers. See docs/reinforcement-learning.md.

The rules are the engine's kernels. What this adds is chance as explicit moves: who deals first, each card of a deal,
and each draw.
"""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from koikoi.engine.actions import PHASES, action_of
from koikoi.engine.cards import CARDS, cards_of, selector
from koikoi.engine.core import fields
from koikoi.engine.core.deck import DECK
from koikoi.engine.core.encoding import FEATURES, encode_view
from koikoi.engine.core.entries import after_round, packed_options
from koikoi.engine.core.explicit_chance import CHANCE, TERMINAL, apply_move, lay_out_dealt, next_move, sample_world
from koikoi.engine.core.state import ACTION_COUNT
from koikoi.engine.core.turn import HAND_SIZE, STOCK_SIZE
from koikoi.engine.errors import IllegalActionError, InputError, check_range, needing_extra
from koikoi.engine.observation import Observation, packed_view, require_decision, seen_by
from koikoi.engine.public_facts import event_of
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import load_rules

with needing_extra("openspiel"):
    import pyspiel

__all__ = ["KoiKoiGame", "KoiKoiState", "sample_state"]

_DEAL_SIZE = 3 * HAND_SIZE  # seat 0's hand, seat 1's, the field
_MOST_DECISIONS = 4 * STOCK_SIZE  # in a round: each turn has a play, two picks and a call at most
_MOST_DEALS = 100  # for one round. There is no true limit, since a void deal is dealt again
_KEYS = 2**53
_DEFAULTS = {"rules": "classic", "months": 0}  # a parameter needs a default of its type: 0 leaves it to the rules
_TYPE = pyspiel.GameType(
    short_name="koikoi",
    long_name="Hanafuda Koi-Koi",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)

_codes_in = selector(range(ACTION_COUNT))


class KoiKoiGame(pyspiel.Game):  # type: ignore[misc]
    """A match, whose end pays 1 to the winner and -1 to the loser."""

    def __init__(self, params: Mapping[str, Any] | None = None, rules: Rules | None = None) -> None:
        """`rules` stands in for parameters where the rules have neither a name nor a file."""
        given: dict[str, Any] = _DEFAULTS | dict(params or {})
        self.rules = rules or load_rules(given["rules"], months=given["months"] or None)
        self.options = packed_options(self.rules)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTION_COUNT,
            max_chance_outcomes=len(CARDS),
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self.rules.months * _MOST_DECISIONS,
        )
        super().__init__(_TYPE, info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickle would leave out the attributes."""
        return KoiKoiGame, (self.get_parameters(), self.rules)

    def new_initial_state(self) -> "KoiKoiState":
        return KoiKoiState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + self.rules.months * (_MOST_DEALS * _DEAL_SIZE + STOCK_SIZE)

    def make_py_observer(self, kind: Any = None, params: Mapping[str, Any] | None = None) -> "_Observer":
        if params or (kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER)):
            raise InputError("koikoi's observer shows what is public with one player's hand, and has no parameters")
        return _Observer(self.options, has_recall=bool(kind and kind.perfect_recall))


class KoiKoiState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones a state by copying its attributes deeply, so they are all plain and immutable."""

    def __init__(self, game: KoiKoiGame) -> None:
        super().__init__(game)
        self._options, self._score = game.options, (game.rules.start_points,) * 2
        self._finished: tuple[bytes, ...] = ()
        self._round = b""  # the packed state, once it is dealt
        self._month, self._dealer = 0, 0  # month 0 is the draw for the first dealer
        self._dealt = b""  # the cards of a deal that is under way
        self._player, self._legal = CHANCE, 0b11
        self._has_history = True  # whether `history()` leads here from the initial state

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickle would name the game by its parameters, which need not say what its rules are."""
        return _restored, (self.get_game(), self.history() if self._has_history else [], vars(self))

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        chance = 1 / self._legal.bit_count()
        return [(code, chance) for code in _codes_in(self._legal)]

    def returns(self) -> list[float]:
        first, second = self._score if self.is_terminal() else (0, 0)
        result = (first > second) - (first < second)
        return [float(result), float(-result)]

    def observe(self, seat: int | None = None) -> Observation:
        """What a seat knows, by default the one to move, for a `Strategy` to act on."""
        if self._player == CHANCE:
            raise InputError("it is chance's move, and no player sees that")
        seat = fields.player(self._round)[0] if seat is None else _seat(seat)
        phase, codes = fields.phase(self._round)[0], _codes_in(self._legal if seat == self._player else 0)
        legal = tuple(action_of(phase, code) for code in codes)
        return Observation(seen_by(seat, self._round), seat, legal, self.get_game().rules)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "KoiKoiState":
        """A state that `player` cannot tell from this one, with the opponent's hidden cards drawn evenly."""
        game, history, other = self.get_game(), self.history(), 1 - _seat(player)
        if not self._round:  # nobody looks at a deal until it is whole
            history = history[: len(history) - len(self._dealt)]
            return _replayed(game, history) if self._has_history else self.clone()
        world = _world_behind(seen_by(player, self._round), player, int(sampler() * _KEYS), self._options)
        if not self._has_history:
            return _set_up(game, world, self._finished)
        old, new = (fields.hand(each)[other] for each in (self._round, world))
        swaps = dict(zip(_codes_in(old & ~new), _codes_in(new & ~old), strict=True))
        end = len(history) - len(fields.log(world))
        history[end - _DEAL_SIZE : end] = [swaps.get(card, card) for card in history[end - _DEAL_SIZE : end]]
        return _replayed(game, history)

    def _legal_actions(self, player: int) -> tuple[int, ...]:
        return _codes_in(self._legal)

    def _apply_action(self, action: int) -> None:
        if action < 0 or not self._legal >> action & 1:  # kernels check nothing
            raise IllegalActionError(f"action {action} is illegal; the legal ones are {list(_codes_in(self._legal))}")
        if self._round:
            state = bytearray(self._round)
            self._follow(state, *apply_move(state, action, self._options))
        elif not self._month:
            self._begin_deal(1, action)
        else:
            self._dealt, self._legal = self._dealt + bytes([action]), self._legal ^ 1 << action
            if len(self._dealt) == _DEAL_SIZE:
                self._finish_deal()

    def _begin_deal(self, month: int, dealer: int) -> None:
        self._month, self._dealer, self._round, self._dealt = month, dealer, b"", b""
        self._player, self._legal = CHANCE, DECK

    def _finish_deal(self) -> None:
        state = bytearray(fields.SIZE)
        if lay_out_dealt(state, self._dealt, self._month, self._dealer, self._score, self._options):
            self._follow(state, *next_move(bytes(state), self._options))
        else:
            self._begin_deal(self._month, self._dealer)

    def _follow(self, state: bytes | bytearray, player: int, legal: int) -> None:
        """Go on from a round as it now stands."""
        self._round, self._player, self._legal = bytes(state), player, legal
        if player == TERMINAL:
            self._score, dealer, ends_match = after_round(self._round, self._options)
            if not ends_match:
                self._finished += (self._round,)
                self._begin_deal(fields.month(self._round)[0] + 1, dealer)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE:
            return str(action_of(fields.phase(self._round)[0] if self._round else 0, action))
        return f"{'draw' if self._round else 'deal'} {CARDS[action]}" if self._month else f"seat {action} deals first"

    def __str__(self) -> str:
        dealing = f"month {self._month} is being dealt: {' '.join(str(CARDS[card]) for card in self._dealt)}"
        rounds = [_describe(each, (0, 1), has_recall=True) for each in (*self._finished, self._round) if each]
        return "\n".join(rounds if self._round else [*rounds, dealing])


class _Observer:
    """One player's knowledge, as text and in the layout `koikoi_v0`. With recall it is the text of the whole match."""

    def __init__(self, options: bytes, has_recall: bool) -> None:
        self._options, self._has_recall = options, has_recall
        self._rows, self._masks = np.zeros((1, FEATURES), np.float32), np.zeros((1, ACTION_COUNT), np.int8)
        self.tensor = None if has_recall else self._rows[0]
        self.dict = {} if has_recall else {"observation": self.tensor}

    def set_from(self, state: KoiKoiState, player: int) -> None:
        if state._round:
            encode_view(state._round, _seat(player), 0, self._options, self._rows, self._masks)
        else:
            self._rows.fill(0)

    def string_from(self, state: KoiKoiState, player: int) -> str:
        rounds = (*state._finished, state._round) if self._has_recall else (state._round,)
        lines = [_describe(each, (player,), self._has_recall) if each else "dealing" for each in rounds]
        return "\n".join([f"seat {_seat(player)}", *lines])


def sample_state(obs: Observation, rng: np.random.Generator) -> KoiKoiState:
    """A state that fits an observation, for an OpenSpiel bot to move in. It has no history."""
    require_decision(obs)
    game = _game_of(obs.rules)
    return _set_up(game, _world_behind(packed_view(obs), obs.seat, int(rng.integers(_KEYS)), game.options), ())


@lru_cache(maxsize=16)
def _game_of(rules: Rules) -> KoiKoiGame:
    return KoiKoiGame(rules=rules)


def _set_up(game: KoiKoiGame, world: bytes, finished: tuple[bytes, ...]) -> KoiKoiState:
    state = KoiKoiState(game)
    state._has_history, state._finished, state._month = False, finished, fields.month(world)[0]
    state._follow(world, *next_move(world, game.options))
    return state


def _replayed(game: KoiKoiGame, history: list[int]) -> KoiKoiState:
    state = KoiKoiState(game)
    for action in history:
        state.apply_action(action)
    return state


def _restored(game: KoiKoiGame, history: list[int], attributes: Mapping[str, Any]) -> KoiKoiState:
    state = _replayed(game, history)
    state.__dict__.update(attributes)
    return state


def _world_behind(view: bytes, seat: int, key: int, options: bytes) -> bytes:
    world = bytearray(fields.SIZE)
    sample_world(world, view, 1 - seat, key, options)
    return bytes(world)


def _seat(player: int) -> int:
    return check_range("the player", player, 0, 1)


@lru_cache(maxsize=256)  # a search asks for the same finished rounds again and again
def _describe(state: bytes, seats: tuple[int, ...], has_recall: bool) -> str:
    """A round on one line, with the hands of `seats` and what has been shown of any other."""
    hands = [(fields.hand if seat in seats else fields.shown)(state)[seat] for seat in (0, 1)]
    parts = {
        "month": fields.month(state)[0],
        "dealer": fields.dealer(state)[0],
        "score": fields.score(state),
        "calls": fields.calls(state),
        "turn": fields.turn(state)[0],
        "phase": PHASES.get(fields.phase(state)[0], "draw"),
        "hands": " / ".join(str(cards_of(hand)) for hand in hands),
        "piles": " / ".join(str(cards_of(pile)) for pile in fields.pile(state)),
        "field": cards_of(fields.field(state)[0]),
        "pending": cards_of(fields.pending(state)[0]),
    }
    moves = ["moves " + "; ".join(map(_event_text, fields.log(state)))] if has_recall else []
    return " | ".join([*(f"{name} {value}" for name, value in parts.items()), *moves])


@cache
def _event_text(logged: int) -> str:
    return str(event_of(logged))


pyspiel.register_game(_TYPE, KoiKoiGame)
