"""One pass over a store: the sums that standings are made of."""

import dataclasses
from collections import Counter
from functools import lru_cache

import numpy as np

from koikoi.tournament.config.lineup import RETIRED
from koikoi.tournament.ratings import Rating, pentanomial, rate_pairing
from koikoi.tournament.ratings.results import PairResults
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.reports.summary.figures import ForfeitGroup, PairingStanding, PlayerStanding, TellingMatch
from koikoi.tournament.reports.summary.style import ratio, style_of
from koikoi.tournament.store import Forfeit, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, Leads
from koikoi.tournament.store.styles import as_records, no_styles

MOST_REASONS = 5  # for a player; a reason that names a card would make a group of each forfeit
OTHER_REASONS = "other reasons"

_rate_pairing = lru_cache(rate_pairing)  # the short pairings of a large field have few different results


class Tally:
    def __init__(self, store: Store) -> None:
        self._store, self._config = store, store.config
        self._players = {name: _PlayerTally(name) for name in store.config.names}
        self.results: dict[tuple[str, str], PairResults] = {}
        self.pairings = tuple(map(self._count_pairing, range(len(store.config.pairings))))

    def player(self, rating: Rating) -> PlayerStanding:
        tally = self._players[rating.name]
        player = self._config.names.index(rating.name)
        withdrawal = self._store.withdrawals.get(player)
        reason = withdrawal.reason if withdrawal and withdrawal.reason != RETIRED else None
        style = as_records(tally.styles)[0]
        return PlayerStanding(
            **dataclasses.asdict(rating),
            matches=sum(each.matches for each in tally.pairings),
            wins=sum(each.wins for each in tally.pairings),
            draws=sum(each.draws for each in tally.pairings),
            losses=sum(each.losses for each in tally.pairings),
            forfeits=sum(each.forfeits[0] for each in tally.pairings),
            ms_per_decision=ratio(style["nanoseconds"] / 1e6, style["timed_decisions"]) or 0.0,
            withdrawn=reason is not None,
            withdrawal_reason=reason,
            retired=player in self._config.retired,
            worst_loss=_widest([each for each in tally.extremes if each.lead < 0]),
            best_win=_widest([each for each in tally.extremes if each.lead > 0]),
            style=style_of(style, self._config.rules),
        )

    def forfeits(self) -> tuple[ForfeitGroup, ...]:
        return tuple(group for player in self._players.values() for group in player.forfeit_groups())

    def _count_pairing(self, pairing: int) -> PairingStanding:
        names = self._config.names_of(pairing)
        players = [self._players[name] for name in names]
        leads = _LeadTally()
        for block in self._store.leads(pairing):
            leads.add(*block)
        self.results[names] = self._store.pair_results(pairing)
        standing = _pairing_standing(names, leads.counts, pentanomial(self.results[names]))
        for index, style in enumerate(self._store.styles(pairing)):
            players[index].styles += style
            players[index].pairings.append(standing.reversed() if index else standing)
            for lead, pair, side in leads.extremes():
                number = self._config.number_of(pairing, pair, side)
                players[index].extremes.append(TellingMatch(number, names[1 - index], -lead if index else lead))
        for forfeit in self._store.forfeits(pairing):
            number = self._config.number_of(pairing, forfeit.pair, forfeit.side)
            players[forfeit.player].add_forfeit(forfeit, number, names[1 - forfeit.player])
        return standing


class _LeadTally:
    """How often each lead came about, and where it first did."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self._first: dict[int, tuple[int, int]] = {}

    def add(self, pairs: Ints, leads: Leads) -> None:
        values, first, counts = np.unique(leads.ravel(), return_index=True, return_counts=True)
        self.counts.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
        places = zip(pairs[first // 2].tolist(), (first % 2).tolist(), strict=True)
        self._first = dict(zip(values.tolist(), places, strict=True)) | self._first

    def extremes(self) -> list[tuple[int, int, int]]:
        """The lowest lead and the highest that were played out, each with its pair and side."""
        played = sorted(self._first.keys() - {FORFEIT_LEAD, -FORFEIT_LEAD})
        return [(lead, *self._first[lead]) for lead in played[:1] + played[-1:]]


class _PlayerTally:
    def __init__(self, name: str) -> None:
        self.styles = no_styles(1)
        self.pairings: list[PairingStanding] = []
        self.extremes: list[TellingMatch] = []
        self._name = name
        self._forfeits: Counter[str] = Counter()
        self._examples: dict[str, ForfeitGroup] = {}

    def add_forfeit(self, forfeit: Forfeit, match: int, opponent: str) -> None:
        has_room = forfeit.reason in self._examples or len(self._examples) < MOST_REASONS
        reason = forfeit.reason if has_room else OTHER_REASONS
        self._forfeits[reason] += 1
        if reason not in self._examples or match < self._examples[reason].match:
            example = ForfeitGroup(self._name, reason, 1, match, opponent, forfeit.detail, forfeit.command)
            self._examples[reason] = example

    def forfeit_groups(self) -> list[ForfeitGroup]:
        return [dataclasses.replace(group, count=self._forfeits[reason]) for reason, group in self._examples.items()]


def _widest(matches: list[TellingMatch]) -> TellingMatch | None:
    return min(matches, key=lambda each: (-abs(each.lead), each.match), default=None)


def _pairing_standing(names: tuple[str, str], leads: Counter[int], counts: tuple[int, ...]) -> PairingStanding:
    rating = _rate_pairing(counts)
    played = {lead: count for lead, count in sorted(leads.items()) if abs(lead) != FORFEIT_LEAD}
    return PairingStanding(
        elo=rating.elo,
        elo_low=rating.elo_low,
        elo_high=rating.elo_high,
        matches=leads.total(),
        wins=sum(count for lead, count in leads.items() if lead > 0),
        draws=leads[0],
        losses=sum(count for lead, count in leads.items() if lead < 0),
        players=names,
        pentanomial=counts,
        los=rating.los,
        normalized_elo=rating.normalized_elo,
        mean_lead=ratio(sum(lead * count for lead, count in played.items()), sum(played.values())),
        forfeits=(leads[-FORFEIT_LEAD], leads[FORFEIT_LEAD]),
        leads=played,
    )
