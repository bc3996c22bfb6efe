"""A whole run as JSON lines: what `to_line` gives, but several times faster, since it makes no `Round`s."""

from collections.abc import Iterator
from functools import cache

from koikoi.engine.actions import action_of
from koikoi.engine.cards import CARDS
from koikoi.engine.core.entries import stock_order
from koikoi.engine.core.state import DRAW, LOG_PHASE, LOG_SEAT
from koikoi.engine.machine.records import Array
from koikoi.engine.table import ROUND_START, Replayer
from koikoi.tournament.description import Description
from koikoi.tournament.records.jsonl import WrittenRound, line_of, to_line
from koikoi.tournament.records.stored import StoredRecords
from koikoi.tournament.store import Matches, Store

_NAMES = [card.name for card in CARDS]


def stored_lines(store: Store) -> Iterator[str]:
    records, scribe = StoredRecords(store), _Scribe(store.description)
    for span in store.description.spans:
        for matches in store.matches(span):
            for index in range(len(matches.results)):
                yield (
                    to_line(records.record(matches, index))
                    if index in matches.forfeits
                    else scribe.line(matches, index)
                )


class _Scribe(Replayer):
    """Writes down matches that were played to the end."""

    def __init__(self, description: Description) -> None:
        super().__init__(description.rules, description.seed)
        self._description = description
        self._state = {name: self._boards["state"][name] for name in self._boards["state"].dtype.names}

    def line(self, matches: Matches, index: int) -> str:
        description, pairing, result = self._description, matches.span.pairing, matches.results[index]
        pair, side = matches.span.first_pair + index // 2, index % 2
        names, (first, second) = description.names_of(pairing), result["score"].tolist()
        return line_of(
            match=description.number_of(pairing, pair, side),
            players=(names[side], names[1 - side]),
            finished=True,
            score=(first, second),
            winner=None if first == second else int(second > first),
            forfeit=None,
            seed=description.seed,
            pair=pair,
            rules=description.rules,
            rounds=list(self._written_rounds(pair, result)),
        )

    def _written_rounds(self, pair: int, result: Array) -> Iterator[WrittenRound]:
        self._scripts["result"], self._scripts["position"] = result, 0
        self.start(pair, 0, pauses=True)
        state, keys = self._state, self._boards["round_key"]
        for points in result["points"][: result["rounds"]].tolist():
            if self.advance() != ROUND_START:
                return
            hands, field = list(map(_names, state["hand"][0].tolist())), _names(state["field"].item())
            stock = " ".join([_NAMES[card] for card in stock_order(state["stock"].item(), keys.item())])
            self.advance()
            moves = list(filter(None, map(_move, state["log"][0, : state["log_length"].item()].tolist())))
            dealer = state["dealer"].item()
            yield WrittenRound(dealer=dealer, hands=hands, field=field, stock=stock, moves=moves, points=points)


def _names(cards: int) -> str:
    return "".join(map(_names_in_byte, range(6), cards.to_bytes(6, "little")))[:-1]


@cache
def _names_in_byte(place: int, byte: int) -> str:
    return "".join(f"{_NAMES[8 * place + bit]} " for bit in range(8) if byte >> bit & 1)


@cache
def _move(entry: int) -> str | None:
    """The action in an entry of a state's log; None for a draw."""
    phase, code = divmod(entry % (1 << LOG_SEAT), 1 << LOG_PHASE)
    return None if phase == DRAW else str(action_of(phase, code))
