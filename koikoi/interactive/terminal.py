"""A session at a terminal: what is asked, and what each reply does."""

import io
import sys
from contextlib import suppress
from importlib import import_module

from koikoi.engine.actions import Action
from koikoi.engine.errors import InputError
from koikoi.interactive.explaining import explain
from koikoi.interactive.replies import Request, action_in, request_in
from koikoi.interactive.saving import HUMAN_NAME
from koikoi.interactive.screen import HELP, Screen, question
from koikoi.interactive.session import Session, Stage


class _LeftError(Exception):
    """The person quit, or their input ended."""


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session, self._screen = session, Screen((HUMAN_NAME, session.opponent.name))
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if sys.stdin.isatty():
            with suppress(ImportError):  # Windows has none, and its console edits lines itself
                import_module("readline")

    def play(self) -> None:
        """Until the match ends or the person leaves."""
        session = self._session
        with suppress(_LeftError):
            while (stage := session.stage) is not Stage.MATCH_OVER:
                if stage is Stage.YOUR_MOVE:
                    self._move()
                elif stage is Stage.THEIR_MOVE:
                    session.let_opponent_play()
                else:
                    self._screen.show_ending(session.round)
                    self._pause("Press Enter for the next round.")
                    session.next_round()
            self._screen.show_ending(session.round)
            self._screen.say(session.verdict())

    def _move(self) -> None:
        self._screen.show_decision(self._session.round)
        self._session.play(self._ask())
        if objection := self._session.objection:
            self._screen.say(objection.text)
            if self._read("Take it back? (Y/n)").strip().lower() in ("n", "no"):
                self._session.play(objection.action)
            else:
                self._session.take_back()

    def _ask(self) -> Action:
        session, obs = self._session, self._session.observe()
        while True:
            reply = self._read(question(obs))
            try:
                match request_in(reply):
                    case Request.HINT:
                        self._screen.show_hint(session.ask_for_hint())
                    case Request.YAKU:
                        self._screen.show_yaku(obs)
                        self._go_back()
                    case Request.RULES:
                        self._screen.say("\n".join(f"{topic}: {text}" for topic, text in explain(obs.rules).items()))
                        self._go_back()
                    case Request.TUTOR:
                        session.settings.tutor = not session.settings.tutor
                        self._screen.say(f"The tutor is {'on' if session.settings.tutor else 'off'}.")
                    case Request.HELP:
                        self._screen.say(HELP)
                    case None if not reply.strip() and len(obs.legal_actions) > 1:
                        self._screen.show_decision(session.round)
                    case _:
                        return action_in(reply, obs)
            except InputError as error:
                self._screen.say(str(error))

    def _go_back(self) -> None:
        """After a text that has scrolled the board away."""
        self._pause("Press Enter to go back.")
        self._screen.show_decision(self._session.round)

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
