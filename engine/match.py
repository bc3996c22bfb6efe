"""A whole match, played by hand."""

from koikoi.engine.actions import Action
from koikoi.engine.core.chance import random_word
from koikoi.engine.core.succession import first_dealer, round_key
from koikoi.engine.errors import check_range
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round, dealt_round, sequel_of
from koikoi.engine.rules_file import RulesLike, load_rules
from koikoi.engine.seeds import MAX_SEED, choose_seed, deal_key


class Match:
    """Rounds in succession, with the cards that a tournament with this `seed` deals to pair number `pair`.

    The next round is dealt as soon as one ends, so a match always waits for a decision or is over.
    """

    def __init__(
        self, rules: RulesLike = "classic", *, seed: int | None = None, months: int | None = None, pair: int = 0
    ) -> None:
        self._rules, self._seed = load_rules(rules, months=months), choose_seed(seed)
        self._key = random_word(deal_key(self._seed), check_range("pair", pair, 0, MAX_SEED - 1))
        self._rounds: list[Round] = []
        self._deal(first_dealer(self._key), (self._rules.start_points,) * 2)
        self._move_on()

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def rounds(self) -> tuple[Round, ...]:
        """Copies of the rounds so far, the present one last."""
        return tuple(each.copy() for each in self._rounds)

    @property
    def round(self) -> Round:
        """A copy of the present round."""
        return self._rounds[-1].copy()

    @property
    def is_over(self) -> bool:
        return self._rounds[-1].is_over

    @property
    def player(self) -> int:
        return self._rounds[-1].player

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        return self._rounds[-1].legal_actions

    @property
    def score(self) -> tuple[int, int]:
        last = self._rounds[-1]
        return sequel_of(last)[0] if last.is_over else last.score

    @property
    def winner(self) -> int | None:
        """The winning seat; None for a draw, and until the match is over."""
        first, second = self.score
        return int(second > first) if self.is_over and first != second else None

    def observe(self, seat: int | None = None) -> Observation:
        return self._rounds[-1].observe(seat)

    def apply(self, action: Action | str) -> None:
        self._rounds[-1].apply(action)
        self._move_on()

    def copy(self) -> "Match":
        made = object.__new__(type(self))
        vars(made).update(vars(self), _rounds=[*self._rounds[:-1], self.round])  # finished rounds never change
        return made

    __copy__ = copy  # a shallow copy would share the present round

    def _deal(self, dealer: int, score: tuple[int, int]) -> None:
        month = len(self._rounds) + 1
        self._rounds.append(dealt_round(self._rules, round_key(self._key, month), month, dealer, score))

    def _move_on(self) -> None:
        while self._rounds[-1].is_over:
            score, dealer, ends_match = sequel_of(self._rounds[-1])
            if ends_match:
                return
            self._deal(dealer, score)

    def __str__(self) -> str:
        return f"Match under {self._rules}, {self.score[0]}–{self.score[1]}\n{self._rounds[-1]}"

    __repr__ = __str__
