"""The course of a match: who is asked, what is shown, and when it is saved."""

import sys
from pathlib import Path

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError
from koikoi.engine.match import Match
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.interactive.bot import Bot
from koikoi.interactive.replies import Request, action_in, request_in
from koikoi.interactive.saving import HUMAN_NAME, save
from koikoi.interactive.screen import HELP, HUMAN, OPPONENT, Screen, question
from koikoi.tournament.reports.replay.words import card_words


class _LeftError(Exception):
    """The person quit, or their input ended."""


class GameLoop:
    """Play from the round with index `first_round` until the match ends or the person leaves."""

    def __init__(self, match: Match, opponent: Bot, adviser: Bot, path: Path, first_round: int) -> None:
        self._match, self._opponent, self._adviser, self._path = match, opponent, adviser, path
        self._screen, self._round = Screen((HUMAN_NAME, opponent.name)), first_round

    def play(self) -> None:
        try:
            self._tell("start_match", dealt=True)
            while self._round < len(self._match.rounds):
                self._play_round()
                self._round += 1
        except _LeftError:
            return
        self._round -= 1
        self._tell("end_match")
        self._screen.say(self._verdict())

    def _play_round(self) -> None:
        self._tell("start_round", dealt=True)
        while (outcome := (position := self._match.rounds[self._round]).outcome) is None:
            if position.player == HUMAN:
                self._match.apply(self._ask(position))
            else:
                self._match.apply(self._opponent.act(position.observe()))
            save(self._match, self._opponent.spec, self._path)
        self._tell("end_round")
        self._screen.show_ending(position, outcome)
        if not outcome.ends_match:
            self._pause("Press Enter for the next round.")

    def _tell(self, hook: str, *, dealt: bool = False) -> None:
        position = self._match.rounds[self._round]
        position = position.rewound() if dealt else position
        self._opponent.tell(hook, position.observe(OPPONENT))
        self._adviser.tell(hook, position.observe(HUMAN))

    def _ask(self, position: Round) -> Action:
        obs, hint = position.observe(), ""
        self._screen.show_decision(position)
        while True:
            reply = self._read(question(obs))
            try:
                match request_in(reply):
                    case Request.HINT:
                        hint = hint or self._hint(obs)  # a second search might contradict the first
                        self._screen.say(hint)
                    case Request.YAKU:
                        self._screen.show_yaku(obs)  # which scrolls the board away
                        self._pause("Press Enter to go back.")
                        self._screen.show_decision(position)
                    case Request.HELP:
                        self._screen.say(HELP)
                    case None if not reply.strip() and len(obs.legal_actions) > 1:
                        self._screen.show_decision(position)
                    case _:
                        return action_in(reply, obs)
            except InputError as error:
                self._screen.say(str(error))

    def _pause(self, prompt: str) -> None:
        if sys.stdin.isatty():  # moves that are piped in need no pause
            self._read(prompt)

    def _read(self, prompt: str) -> str:
        try:
            reply = input(f"{prompt} ")
        except EOFError:
            print()
            raise _LeftError from None
        except KeyboardInterrupt:
            print()
            raise
        if not sys.stdin.isatty():
            self._screen.say(reply[:80])  # nothing else echoes it
        if request_in(reply) is Request.QUIT:
            raise _LeftError
        return reply

    def _hint(self, obs: Observation) -> str:
        action, chances = self._adviser.advise(obs)
        advice = f"{action.kind} {card_words(action.card)}" if action.card else action.kind
        hint = f"{self._adviser.name} would {advice.replace('koikoi', 'call koi-koi')}."
        figures = ", ".join(f"{each.card or each} {chance:.1%}" for each, chance in chances.items())
        return f"{hint} Your chance to win the match:\n{figures}" if chances else hint

    def _verdict(self) -> str:
        result = {HUMAN: "You win the match", OPPONENT: "You lose the match", None: "The match is drawn"}
        return f"{result[self._match.winner]}, {self._match.score[HUMAN]} to {self._match.score[OPPONENT]}."
