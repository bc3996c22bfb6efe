"""What the person is shown. A position with its question fits 80 columns by 24 lines."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from koikoi.engine.actions import Phase
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event
from koikoi.engine.round import Round
from koikoi.engine.text import printable_lines
from koikoi.engine.yaku import Progress
from koikoi.interactive.session import HUMAN, OPPONENT, Hint
from koikoi.tournament.analysis.reasons import Prospect, english, piles_of
from koikoi.tournament.reports.replay.words import card_words, event_words, outcome_words, payout_words, points_words
from koikoi.tournament.reports.terminal.board import draw_board, name_text

HELP = """\
Name a card as 8a, by its month (8) or by a word on it (moon, susuki).
Marked cards can capture. Enter alone makes a forced move, or redraws the board.
h hint   y every yaku   r rules   t tutor on or off   q quit (all is saved)"""

_WIDEST = 100
_SHORT_NAME = 12
_MOST_CARDS_NAMED = 4


class Screen:
    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._console = names, Console(highlight=False, markup=False, emoji=False)

    def say(self, text: str) -> None:
        self._console.print(printable_lines(text))

    def show_decision(self, position: Round) -> None:
        obs = position.observe(HUMAN)
        capturing = [action.card for action in obs.legal_actions if action.card and obs.captures(action)]
        self._begin(draw_board(position, self._names, hidden=OPPONENT, marked=capturing, width=self._width))
        for seat, pile in enumerate(piles_of(obs)):
            self._console.print(self._nearest_yaku(seat, pile.prospects()))
        self._show_last_turns(position.history, 1 if obs.phase == Phase.STOP_OR_CALL else 2)
        if obs.phase == Phase.STOP_OR_CALL:
            named = {english(name, obs.rules): points for name, points in obs.yaku.items()}
            self.say(f"A stop pays {payout_words(named, obs.calls, obs.opponent_calls, obs.multiplier, obs.rules)}.")

    def show_hint(self, hint: Hint) -> None:
        action = hint.advice[0].action
        choice = f"{action.kind} {card_words(action.card)}" if action.card else action.kind
        self.say(f"{hint.adviser} would {choice.replace('koikoi', 'call koi-koi')}. Your chance to win the match:")
        table = Table(box=None, show_header=False, pad_edge=False)
        for each in hint.advice:
            table.add_row(str(each.action.card or each.action), f"{each.chance:.1%}", Text(each.reason))
        self._console.print(table)

    def show_ending(self, position: Round) -> None:
        outcome = position.outcome
        assert outcome
        self._begin(draw_board(position, self._names, width=self._width))
        self._show_last_turns(position.history, 1)
        subject = "" if outcome.winner is None else self._name(outcome.winner) + " "
        self._console.print(Text.assemble(subject, (f"{outcome_words(position)}.", "bold")))

    def show_yaku(self, obs: Observation) -> None:
        needs = (Column(self._name(seat) + " needs") for seat in (HUMAN, OPPONENT))
        table, theirs = Table("yaku", "", "points", *needs, box=None, pad_edge=False), obs.opponent_progress
        for name, mine in obs.progress.items():
            cells = name, english(name, obs.rules), str(obs.rules.yaku[name]), _need(mine), _need(theirs[name])
            table.add_row(*map(Text, cells))
        self._console.print(table)

    @property
    def _width(self) -> int:
        return min(self._console.width, _WIDEST)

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


def question(obs: Observation) -> str:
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
