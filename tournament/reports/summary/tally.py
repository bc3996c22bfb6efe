"""One pass over a store: the sums that standings are made of."""

import dataclasses
from collections import Counter
from functools import lru_cache

from koikoi.tournament.config.lineup import RETIRED
from koikoi.tournament.ratings import Rating, pentanomial, rate_pairing
from koikoi.tournament.ratings.results import PairResults
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.reports.summary.figures import ForfeitGroup, PairingStanding, PlayerStanding, TellingMatch
from koikoi.tournament.reports.summary.style import ratio, style_of
from koikoi.tournament.store import Forfeit, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, Leads, results_of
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
            matches=tally.wins + tally.draws + tally.losses,
            wins=tally.wins,
            draws=tally.draws,
            losses=tally.losses,
            forfeits=tally.forfeits,
            ms_per_decision=ratio(style["nanoseconds"] / 1e6, style["timed_decisions"]) or 0.0,
            withdrawn=reason is not None,
            withdrawal_reason=reason,
            retired=player in self._config.retired,
            worst_loss=tally.widest(-1),
            best_win=tally.widest(1),
            style=style_of(style, self._config.rules),
        )

    def forfeits(self) -> tuple[ForfeitGroup, ...]:
        return tuple(group for player in self._players.values() for group in player.forfeit_groups())

    def _count_pairing(self, pairing: int) -> PairingStanding:
        names = self._config.names_of(pairing)
        players = [self._players[name] for name in names]
        leads = _LeadTally()
        self.results[names] = results_of(map(leads.add, self._store.leads(pairing)))
        standing = _pairing_standing(names, leads.counts, pentanomial(self.results[names]))
        extremes = [(lead, self._config.number_of(pairing, pair, side)) for lead, pair, side in leads.extremes()]
        for index, style in enumerate(self._store.styles(pairing)):
            players[index].add(standing, index, style, extremes)
        for forfeit in self._store.forfeits(pairing):
            number = self._config.number_of(pairing, forfeit.pair, forfeit.side)
            players[forfeit.player].add_forfeit(forfeit, number, names[1 - forfeit.player])
        return standing


class _LeadTally:
    """How often each lead came about, and where the extremes first did."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self._first: dict[int, tuple[int, int]] = {}

    def add(self, block: tuple[Ints, Leads]) -> tuple[Ints, Leads]:
        """Returns the block, for its next reader."""
        pairs, leads = block[0], block[1].ravel().tolist()  # numpy would take longer to start on a short pairing
        self.counts.update(leads)
        played = sorted(set(leads) - {FORFEIT_LEAD, -FORFEIT_LEAD})
        for lead in played[:1] + played[-1:]:
            place, side = divmod(leads.index(lead), 2)
            self._first.setdefault(lead, (pairs.item(place), side))
        return block

    def extremes(self) -> list[tuple[int, int, int]]:
        """The lowest lead and the highest that were played out, each with its pair and side."""
        played = sorted(self._first)
        return [(lead, *self._first[lead]) for lead in played[:1] + played[-1:]]


class _PlayerTally:
    def __init__(self, name: str) -> None:
        self.styles = no_styles(1)
        self.wins = self.draws = self.losses = self.forfeits = 0
        self._extremes: list[tuple[int, str, int]] = []  # the fields of a `TellingMatch`
        self._name = name
        self._forfeits: Counter[str] = Counter()
        self._examples: dict[str, ForfeitGroup] = {}

    def add(self, standing: PairingStanding, index: int, style: Ints, extremes: list[tuple[int, int]]) -> None:
        """A pairing of which it is player `index`. `extremes` are the first player's leads, each with its match."""
        self.styles += style
        self.wins += standing.losses if index else standing.wins
        self.draws += standing.draws
        self.losses += standing.wins if index else standing.losses
        self.forfeits += standing.forfeits[index]
        self._extremes += [(match, standing.players[1 - index], -lead if index else lead) for lead, match in extremes]

    def widest(self, sign: int) -> TellingMatch | None:
        """Its best win or, for a `sign` of -1, its worst loss."""
        found = [each for each in self._extremes if sign * each[2] > 0]
        return TellingMatch(*min(found, key=lambda each: (-abs(each[2]), each[0]))) if found else None

    def add_forfeit(self, forfeit: Forfeit, match: int, opponent: str) -> None:
        has_room = forfeit.reason in self._examples or len(self._examples) < MOST_REASONS
        reason = forfeit.reason if has_room else OTHER_REASONS
        self._forfeits[reason] += 1
        if reason not in self._examples or match < self._examples[reason].match:
            example = ForfeitGroup(self._name, reason, 1, match, opponent, forfeit.detail, forfeit.command)
            self._examples[reason] = example

    def forfeit_groups(self) -> list[ForfeitGroup]:
        return [dataclasses.replace(group, count=self._forfeits[reason]) for reason, group in self._examples.items()]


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
