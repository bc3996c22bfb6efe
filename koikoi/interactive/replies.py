"""What a person means by what they type."""

import re
import unicodedata
from enum import Enum, auto

from koikoi.engine.actions import Action
from koikoi.engine.cards import CARDS, Card
from koikoi.engine.errors import InputError, quoted
from koikoi.engine.observation import Observation
from koikoi.tournament.reports.replay.words import card_words
from koikoi.tournament.reports.terminal.board import draw_cards


class Request(Enum):
    HINT = auto()
    YAKU = auto()
    RULES = auto()
    TUTOR = auto()
    HELP = auto()
    QUIT = auto()


_REQUESTS = {
    Request.HINT: ("h", "hint"),
    Request.YAKU: ("y", "yaku"),
    Request.RULES: ("r", "rules"),
    Request.TUTOR: ("t", "tutor"),
    Request.HELP: ("?", "help"),
    Request.QUIT: ("q", "quit", "exit"),
}
_CHOICES = {
    "stop": ("s", "stop", "shobu", "shoubu"),
    "koikoi": ("k", "koi", "koikoi", "c", "call"),
    "keep": ("k", "keep"),
    "leave": ("l", "leave"),
}
_FILLERS = {"play", "pick", "take", "the"}
_SHORTEST_PREFIX = 3


def request_in(reply: str) -> Request | None:
    return next((request for request, spellings in _REQUESTS.items() if "".join(_words(reply)) in spellings), None)


def action_in(reply: str, obs: Observation) -> Action:
    """The one legal action that a reply fits. Otherwise an `InputError` says what to type."""
    words, legal = _words(reply), obs.legal_actions
    if legal[0].card is None:
        for action in legal:
            if "".join(words) in _CHOICES[action.kind]:
                return action
        raise InputError(f"Type {legal[0]} or {legal[1]}; the first letter will do.")
    choices = {action.card: action for action in legal if action.card}
    words = [word for word in words if word not in _FILLERS]
    fitting = [card for card in choices if _describes(words, card)]
    if len(fitting) == 1:
        return choices[fitting[0]]
    if fitting and words:
        raise InputError(f"Which one: {' or '.join(map(card_words, fitting))}?")
    raise InputError(f"{_objection(reply, words, obs)}Choose from {' '.join(map(str, choices))}, or type ? for help.")


def _words(reply: str) -> list[str]:
    unaccented = unicodedata.normalize("NFKD", reply).encode("ascii", "ignore").decode()
    # A reply in another script stays unknown: taken for a blank line, it would make a forced move.
    return re.findall(r"[a-z]+|\d+|\?", unaccented.lower().replace("'", "")) or reply.split()


def _describes(words: list[str], card: Card) -> bool:
    if "".join(words).lstrip("0") == card.name:
        return True
    face = draw_cards([card]).plain.replace(card.name, "")  # whatever is drawn on a card names it too
    known = _words(f"{card.title} {card.flower} {card.kind} {face}")
    return all(
        word.lstrip("0") == str(card.month)
        or (len(word) >= _SHORTEST_PREFIX and any(each.startswith(word) for each in known))
        for word in words
    )


def _objection(reply: str, words: list[str], obs: Observation) -> str:
    if not words:
        return ""
    named = [card for card in CARDS if _describes(words, card)]
    if not named:
        return f"{quoted(reply.strip())} is not a card. "
    if obs.pending:
        return f"That is not a match for {obs.pending} on the field. "
    if any(card in obs.hand for card in named):
        return "Under these rules you must capture if you can. "
    return "That is not in your hand. "
