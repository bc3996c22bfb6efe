"""What a person means by what they type."""

import re
import unicodedata

from koikoi.engine.actions import Action
from koikoi.engine.cards import Card
from koikoi.engine.errors import InputError
from koikoi.engine.observation import Observation
from koikoi.tournament.reports.replay.words import card_words
from koikoi.tournament.reports.terminal.board import draw_cards

_REQUESTS = {"h": "hint", "y": "yaku", "r": "rules", "t": "tutor", "?": "help", "q": "quit", "exit": "quit"}
_CHOICES = {
    "stop": ("s", "stop", "shobu", "shoubu"),
    "koikoi": ("k", "koi", "koikoi", "c", "call"),
    "keep": ("k", "keep"),
    "leave": ("l", "leave"),
}
_FILLERS = {"play", "pick", "take", "the"}
_SHORTEST_PREFIX = 3


def request_in(reply: str) -> str | None:
    """The full name of what a reply asks for, if it is no move."""
    word = "".join(_words(reply))
    return word if word in _REQUESTS.values() else _REQUESTS.get(word)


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
    forced = "Under these rules you must capture. " * (not obs.pending and len(choices) < len(obs.hand))
    raise InputError(f"{forced}Choose from {' '.join(map(str, choices))}, or type ? for help.")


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
