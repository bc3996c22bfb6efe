"""A session at a terminal. A position with its question fits 80 columns by 24 lines."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import groupby

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from koikoi.engine.actions import Action, Phase
from koikoi.engine.errors import InputError
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event
from koikoi.engine.text import printable_lines
from koikoi.engine.yaku import Progress
from koikoi.interactive.explaining import explain
from koikoi.interactive.replies import action_in, request_in
from koikoi.interactive.saving import HUMAN_NAME
from koikoi.interactive.session import HUMAN, OPPONENT, Session, Stage
from koikoi.tournament.analysis.reasons import Prospect, english, piles_of
from koikoi.tournament.reports.replay.words import card_words, event_words, outcome_words, payout_words, points_words
from koikoi.tournament.reports.terminal.board import draw_board, name_text

_HELP = """\
Name a card as 8a, by its month (8) or by a word on it (moon, susuki).
Marked cards can capture. Enter alone makes a forced move, or redraws the board.
h hint   y every yaku   r rules   t tutor on or off   q quit (all is saved)"""

_WIDEST = 100
_SHORT_NAME = 12
_MOST_CARDS_NAMED = 4


class _LeftError(Exception):
    """The person quit, or their input ended."""


class Terminal:
    def __init__(self, session: Session) -> None:
        self._session, self._names = session, (HUMAN_NAME, session.opponent.name)
        self._console = Console(highlight=False, markup=False, emoji=False)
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
                    self._show_ending()
                    self._pause("Press Enter for the next round.")
                    session.next_round()
            self._show_ending()
            self._say(session.verdict())

    def _move(self) -> None:
        self._show_decision()
        self._session.play(self._ask())
        if objection := self._session.objection:
            self._say(objection.text)
            if self._read("Take it back? (Y/n)").strip().lower() in ("n", "no"):
                self._session.play(objection.action)
            else:
                self._session.take_back()

    def _ask(self) -> Action:
        session, obs = self._session, self._session.observe()
        while True:
            reply = self._read(_question(obs))
            try:
                match request_in(reply):
                    case "hint":
                        self._show_hint()
                    case "yaku":
                        self._show_yaku(obs)
                        self._go_back()
                    case "rules":
                        self._say("\n".join(f"{topic}: {text}" for topic, text in explain(obs.rules).items()))
                        self._go_back()
                    case "tutor":
                        session.settings.tutor = not session.settings.tutor
                        self._say(f"The tutor is {'on' if session.settings.tutor else 'off'}.")
                    case "help":
                        self._say(_HELP)
                    case None if not reply.strip() and len(obs.legal_actions) > 1:
                        self._show_decision()
                    case _:
                        return action_in(reply, obs)
            except InputError as error:
                self._say(str(error))

    def _go_back(self) -> None:
        """After a text that has scrolled the board away."""
        self._pause("Press Enter to go back.")
        self._show_decision()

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
            self._say(reply[:80])  # nothing else echoes it
        if request_in(reply) == "quit":
            raise _LeftError
        return reply

    def _say(self, text: str) -> None:
        self._console.print(printable_lines(text))

    @property
    def _width(self) -> int:
        return min(self._console.width, _WIDEST)

    def _show_decision(self) -> None:
        position, obs = self._session.round, self._session.observe()
        capturing = [action.card for action in obs.legal_actions if action.card and obs.captures(action)]
        self._begin(draw_board(position, self._names, hidden=OPPONENT, marked=capturing, width=self._width))
        for seat, pile in enumerate(piles_of(obs)):
            self._console.print(self._nearest_yaku(seat, pile.prospects()))
        self._show_last_turns(position.history, 1 if obs.phase == Phase.STOP_OR_CALL else 2)
        if obs.phase == Phase.STOP_OR_CALL:
            named = {english(name, obs.rules): points for name, points in obs.yaku.items()}
            self._say(f"A stop pays {payout_words(named, obs.calls, obs.opponent_calls, obs.multiplier, obs.rules)}.")

    def _show_hint(self) -> None:
        hint, adviser = self._session.ask_for_hint(), self._session.settings.adviser_name
        action = hint[0].action
        choice = f"{action.kind} {card_words(action.card)}" if action.card else action.kind
        self._say(f"{adviser} would {choice.replace('koikoi', 'call koi-koi')}. Your chance to win the match:")
        table = Table(box=None, show_header=False, pad_edge=False)
        for each in hint:
            table.add_row(str(each.action.card or each.action), f"{each.chance:.1%}", Text(each.reason))
        self._console.print(table)

    def _show_ending(self) -> None:
        outcome = (position := self._session.round).outcome
        assert outcome
        self._begin(draw_board(position, self._names, width=self._width))
        self._show_last_turns(position.history, 1)
        subject = "" if outcome.winner is None else self._name(outcome.winner) + " "
        self._console.print(Text.assemble(subject, (f"{outcome_words(position)}.", "bold")))

    def _show_yaku(self, obs: Observation) -> None:
        needs = (Column(self._name(seat) + " needs") for seat in (HUMAN, OPPONENT))
        table, theirs = Table("yaku", "", "points", *needs, box=None, pad_edge=False), obs.opponent_progress
        for name, mine in obs.progress.items():
            cells = name, english(name, obs.rules), str(obs.rules.yaku[name]), _need(mine), _need(theirs[name])
            table.add_row(*map(Text, cells))
        self._console.print(table)

    def _name(self, seat: int) -> Text:
        return name_text(self._names[seat], seat, _SHORT_NAME)

    def _begin(self, board: Text) -> None:
        if self._console.is_terminal:
            self._console.clear()
        else:
            self._console.print()
        self._console.print(board)

    def _nearest_yaku(self, seat: int, prospects: Sequence[Prospect]) -> Text:
        line, separator = self._name(seat) + " needs", " "
        for each in prospects:
            phrase = f"{separator}{_wanted(each)} {'to add to' if each.is_held else 'for'} {each.yaku}"
            if line.cell_len + len(phrase) > self._width:
                break
            line.append(phrase, "dim")
            separator = ", "
        return line

    def _show_last_turns(self, history: Sequence[Event], count: int) -> None:
        turns = [(seat, ", ".join(map(event_words, events))) for seat, events in groupby(history, lambda e: e.seat)]
        for seat, words in turns[-count:]:
            self._console.print(self._name(seat) + f" {words}.")


def _question(obs: Observation) -> str:
    if obs.pending and obs.phase == Phase.KEEP_OR_LEAVE:
        return f"Keep {card_words(obs.pending)} in your hand, or leave it on the field?"
    if obs.pending:
        choices = " or ".join(card_words(action.card) for action in obs.legal_actions if action.card)
        return f"With {obs.pending}, take {choices}?"
    if obs.phase == Phase.STOP_OR_CALL:
        return f"Stop for {points_words(obs.stop_points)}, or koi-koi? (s, k, h hint)"
    return f"Round {obs.month} of {obs.rules.months}. Your card? (h hint, y yaku, q quit, ? help)"


def _need(toward: Progress) -> str:
    if not toward.possible:
        return "blocked"
    return _wanted(toward) if toward.missing else "held"


def _wanted(toward: Progress | Prospect) -> str:
    if len(toward.wanted) > _MOST_CARDS_NAMED:
        return f"{toward.missing} more"
    return str(toward.wanted) if toward.missing == len(toward.wanted) else f"{toward.missing} of {toward.wanted}"
