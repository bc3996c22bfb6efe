"""The round and the turn at which a stored match departs from the engine."""

from koikoi.tournament.store.records.rebuilding import contrast
from koikoi.tournament.store.records.record import Difference, MatchRecord


def locate(record: MatchRecord, score: tuple[int, ...]) -> Difference | None:
    """Where a stored match that does not replay to its end goes wrong. A forfeited one may just break off."""
    for number, played in enumerate(record.rounds, 1):
        recorded = record.points[number - 1] if number <= len(record.points) else None
        if record.forfeit and recorded is None:
            return None
        if not (outcome := played.outcome):
            return Difference(number, played.turn + 1, "the stored move is illegal or missing")
        if recorded != outcome.points:
            turns = sum(event.action is None for event in played.history)  # each has one draw
            return Difference(number, turns, contrast("the points", recorded, outcome.points))
    if len(record.points) > len(record.rounds):
        return Difference(len(record.rounds) + 1, None, "the match is over before this round")
    if record.forfeit:
        return None
    if score != record.score:
        return Difference(None, None, contrast("the score", score, record.score))
    return Difference(None, None, "moves are left over")
