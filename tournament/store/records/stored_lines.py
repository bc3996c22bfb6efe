"""A whole run as JSON lines: what `to_line` gives, but several times faster, since it makes no `Round`s."""

from collections.abc import Iterator
from functools import cache

from koikoi.engine.actions import action_of
from koikoi.engine.cards import CARDS
from koikoi.engine.core.state import DRAW, LOG_PHASE, LOG_SEAT
from koikoi.engine.table import PlainRound, Replayer
from koikoi.tournament.config.run_config import RunConfig
from koikoi.tournament.store import Matches, Store
from koikoi.tournament.store.records.jsonl import WrittenRound, line_of, to_line
from koikoi.tournament.store.records.stored import StoredRecords

_NAMES = [card.name for card in CARDS]


def stored_lines(store: Store) -> Iterator[str]:
    config = store.config
    records, replayer = StoredRecords(store), Replayer(config.rules, config.seed)
    for span in config.spans:
        for matches in store.matches(span):
            records.check(matches)
            for index in range(len(matches.results)):
                if index in matches.forfeits:
                    yield to_line(records.record(matches, index))
                else:
                    yield _finished_line(config, replayer, matches, index)


def _finished_line(config: RunConfig, replayer: Replayer, matches: Matches, index: int) -> str:
    pairing, result = matches.span.pairing, matches.results[index]
    pair, side = matches.span.first_pair + index // 2, index % 2
    names, (first, second) = config.names_of(pairing), result["score"].tolist()
    return line_of(
        match=config.number_of(pairing, pair, side),
        players=(names[side], names[1 - side]),
        finished=True,
        score=(first, second),
        winner=None if first == second else int(second > first),
        forfeit=None,
        seed=config.seed,
        pair=pair,
        rules=config.rules,
        rounds=list(map(_written_round, replayer.plain_rounds(pair, result), result["points"].tolist())),
    )


def _written_round(played: PlainRound, points: tuple[int, int]) -> WrittenRound:
    return {
        "dealer": played.dealer,
        "hands": list(map(_names, played.hands)),
        "field": _names(played.field),
        "stock": " ".join([_NAMES[card] for card in played.stock]),
        "moves": list(filter(None, map(_move, played.log))),
        "points": points,
    }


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
