"""A whole match, played by hand."""

from functools import lru_cache

from koikoi.engine.actions import Action, actions_of
from koikoi.engine.core import fields
from koikoi.engine.core.options import options_of
from koikoi.engine.core.refereeing import (
    DECISION,
    EVENT,
    LEGAL_SHIFT,
    MATCH_END,
    NO_ACTION,
    PHASE_SHIFT,
    ROUND_START,
    RecordedGame,
    Setup,
    advance_packed,
    start_packed,
)
from koikoi.engine.errors import check_range
from koikoi.engine.machine.records import dtype_of, new, place_of, reader, to_bytes
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.round import Round, restore_round, stock_of
from koikoi.engine.rules import Rules
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import MAX_SEED, choose_seed, deal_key
from koikoi.engine.table import advance_address

_STATE, _SEEN = place_of(RecordedGame, "state"), place_of(RecordedGame, "seen")
_round_key = reader(RecordedGame, "round_key")


class Match:
    """Rounds in succession, with the cards that a tournament with this `seed` deals to pair number `pair`.

    The next round is dealt as soon as one ends, so a match always waits for a decision or is over.
    """

    def __init__(
        self, rules: RulesLike = "classic", *, seed: int | None = None, months: int | None = None, pair: int = 0
    ) -> None:
        self._rules, self._seed = load_rules(rules, months=months), choose_seed(seed)
        self._setup, self._game = _setup_for(self._rules), bytearray(dtype_of(RecordedGame).itemsize)
        self._deals: tuple[tuple[bytes, bytes], ...] = ()  # of each round: the state as dealt, and the stock's order
        self._endings: tuple[bytes, ...] = ()
        start_packed(self._setup, self._game, deal_key(self._seed), check_range("pair", pair, 0, MAX_SEED - 1))
        self._advance(NO_ACTION)

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def rounds(self) -> tuple[Round, ...]:
        """Copies of the rounds so far, the present one last."""
        earlier = zip(self._deals[:-1], self._endings, strict=False)
        return *(restore_round(*deal, self._rules, ending) for deal, ending in earlier), self.round

    @property
    def round(self) -> Round:
        """A copy of the present round."""
        return restore_round(*self._deals[-1], self._rules, bytes(self._game[_STATE]))

    @property
    def is_over(self) -> bool:
        return not self._legal_actions

    @property
    def player(self) -> int:
        return fields.player(self._game[_STATE])[0]

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        return self._legal_actions

    @property
    def score(self) -> tuple[int, int]:
        last = self.round
        return outcome.score if (outcome := last.outcome) else last.score

    @property
    def winner(self) -> int | None:
        """The winning seat; None for a draw, and until the match is over."""
        first, second = self.score if self.is_over else (0, 0)
        return None if first == second else int(second > first)

    def observe(self, seat: int | None = None) -> Observation:
        view = bytes(self._game[_SEEN])
        (mover,) = fields.player(view)
        if self._legal_actions and (seat is None or seat is mover):
            return Observation(view, mover, self._legal_actions, self._rules)
        return self.round.observe(seat)

    def apply(self, action: Action | str) -> None:
        if type(action) is not Action or action not in self._legal_actions:
            action = require_legal(action, self._legal_actions)
        self._advance(action.code)

    def copy(self) -> "Match":
        made = object.__new__(type(self))
        vars(made).update(vars(self), _game=self._game.copy())
        return made

    __copy__ = copy  # a shallow copy would share the game

    def _advance(self, code: int) -> None:
        while True:
            signal = advance_packed(advance_address(), self._setup, self._game, code)
            if signal & EVENT == DECISION or signal == MATCH_END:
                self._legal_actions = actions_of(signal >> PHASE_SHIFT & 7, signal >> LEGAL_SHIFT)
                return
            state, code = bytes(self._game[_STATE]), NO_ACTION
            if signal == ROUND_START:
                self._deals += ((state, bytes(stock_of(state, *_round_key(self._game)))),)
            else:
                self._endings += (state,)

    def __str__(self) -> str:
        return f"Match under {self._rules}, {self.score[0]}–{self.score[1]}\n{self.round}"

    __repr__ = __str__


@lru_cache(maxsize=64)
def _setup_for(rules: Rules) -> bytes:
    setup = new(Setup)
    setup.rules, setup.pauses, setup.shows = options_of(rules), True, True
    return to_bytes(setup)
