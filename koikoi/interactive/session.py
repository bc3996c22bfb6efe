"""A person's match: whose move it is, what the tutor says, and when it is saved. It draws and reads nothing."""

import math
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation, require_legal
from koikoi.engine.round import Round
from koikoi.engine.text import command_line
from koikoi.interactive.bot import Bot, StillThinkingError
from koikoi.interactive.saving import MatchFile, record_of
from koikoi.interactive.tutor import Advice, Objection, Tutor
from koikoi.strategies.players.spec import PlayerSpec
from koikoi.tournament.reports.replay.frames import Annotation
from koikoi.tournament.store.records import MatchRecord

HUMAN, OPPONENT = 0, 1


class Stage(StrEnum):
    YOUR_MOVE = "your move"
    THEIR_MOVE = "their move"
    ROUND_OVER = "round over"
    MATCH_OVER = "match over"


@dataclass
class Preferences:
    """What a new match takes over from the last."""

    adviser: PlayerSpec | None
    tutor: bool
    move_time: float
    flags: tuple[str, ...] = ()  # that set these, for the command that resumes

    @property
    def adviser_name(self) -> str:
        return self.adviser.name if self.adviser else "champion"


class Session:
    """A new match is saved at `path`, or under results/; one that is `resumed` was read from there.

    A request that does not fit the stage raises `InputError`, and changes nothing.
    """

    def __init__(
        self, match: Match, opponent: PlayerSpec, settings: Preferences, path: Path | None, *, resumed: bool = False
    ) -> None:
        self._match, self.opponent, self.settings = match, opponent, settings
        # A match deals as soon as a round ends, but the round stays on the table until the person goes on.
        self._rounds_shown = len(match.rounds) if resumed else 1
        self.hint: list[Advice] | None = None
        self.objection: Objection | None = None
        self.tutor, self._adviser = Tutor(settings.adviser, self.round.rules), None
        with ExitStack() as bots:
            self._bot = bots.enter_context(closing(Bot(opponent, OPPONENT, match.seed, settings.move_time)))
            if settings.adviser and not self.tutor.speaks_for_adviser:
                self._adviser = bots.enter_context(
                    closing(Bot(settings.adviser, HUMAN, match.seed, settings.move_time))
                )
            self.file = MatchFile(path, opponent, is_new=not resumed)
            self.file.save(match)
            self._tell_ending()
            self.close = bots.pop_all().close

    @property
    def rounds(self) -> tuple[Round, ...]:
        """Those that the person has seen, the one on the table last."""
        return self._match.rounds[: self._rounds_shown]

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def stage(self) -> Stage:
        if outcome := self.round.outcome:
            return Stage.MATCH_OVER if outcome.ends_match else Stage.ROUND_OVER
        return Stage.YOUR_MOVE if self.round.player == HUMAN else Stage.THEIR_MOVE

    def observe(self) -> Observation:
        return self.round.observe(HUMAN)

    def play(self, action: Action | str) -> None:
        """Make the person's move, unless the tutor raises an `objection`. Playing it again overrules that.

        So a move that is taken back was never made, and has shown no draw.
        """
        obs = self._require(Stage.YOUR_MOVE)
        action = require_legal(action, obs.legal_actions)
        is_overruled = self.objection is not None and self.objection.action is action
        if self.settings.tutor and not is_overruled and (objection := self.tutor.objection(obs, action)):
            self.objection = objection
        else:
            self._apply(action)

    def take_back(self) -> None:
        if not self.objection:
            raise InputError("there is no move to take back: that is possible only while the tutor asks")
        self.objection = None

    def ask_for_hint(self) -> list[Advice]:
        """The adviser's choice, and then the others from the best down. It takes back a move that is objected to."""
        obs = self._require(Stage.YOUR_MOVE)
        if not self.hint:  # asked again, an adviser might contradict itself
            advice = self.tutor.advice(obs)
            choice = self._adviser.act(self.rounds) if self._adviser else advice[0].action
            self.hint = sorted(advice, key=lambda each: each.action is not choice)
        self.objection = None
        return self.hint

    def let_opponent_play(self, patience: float = math.inf) -> None:
        """Play the opponent's turn. A move that takes over `patience` seconds is thought on until the next call."""
        self._require(Stage.THEIR_MOVE)
        with suppress(StillThinkingError):
            while self.stage is Stage.THEIR_MOVE:
                self._apply(self._bot.act(self.rounds, patience))

    def next_round(self) -> None:
        self._require(Stage.ROUND_OVER)
        self._rounds_shown += 1
        self._tell_ending()

    def analysis(self) -> tuple[MatchRecord, list[Annotation]]:
        """The finished match, with the values of the person's decisions."""
        self._require(Stage.MATCH_OVER)
        record = record_of(self._match, self.opponent.name)
        return record, [self.tutor.annotation(each.observation) for each in record.decisions() if each.seat == HUMAN]

    def verdict(self) -> str:
        outcome = self._require(Stage.MATCH_OVER).outcome
        assert outcome
        mine, theirs = outcome.score
        result = (
            "You win the match" if mine > theirs else "You lose the match" if mine < theirs else "The match is drawn"
        )
        return f"{result}, {mine} to {theirs}."

    def farewell(self) -> str:
        """The commands that lead on from here."""
        path = self.file.path
        if self._match.is_over:
            again, mistakes = command_line("replay", path), command_line("analyze", path, "--view")
            return f"Saved. To see it again: {again}\nTo see the mistakes: {mistakes}"
        resume = command_line("play", self.opponent.argument, *self.settings.flags, "--resume", path)
        return f"Saved. To go on: {resume}"

    def _require(self, stage: Stage) -> Observation:
        if self.stage is not stage:
            raise InputError(f"that needs the stage '{stage}', and the match is at '{self.stage}'")
        return self.observe()

    def _apply(self, action: Action) -> None:
        """A move counts only once it is saved."""
        match = self._match.copy()
        match.apply(action)
        self.file.save(match)
        self._match, self.hint, self.objection = match, None, None
        self._tell_ending()

    def _tell_ending(self) -> None:
        if self.round.is_over:
            for bot in filter(None, (self._bot, self._adviser)):
                bot.catch_up(self.rounds)
