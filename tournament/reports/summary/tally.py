"""One pass over a store: the sums that standings are made of."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from koikoi.tournament.config.lineup import RETIRED
from koikoi.tournament.ratings import Rating, pentanomial, rate_pairing
from koikoi.tournament.ratings.results import PairResults
from koikoi.tournament.ratings.scale import Ints
from koikoi.tournament.reports.summary.figures import (
    ForfeitGroup,
    PairingStanding,
    PlayerStanding,
    TellingMatch,
    ratio,
    style_of,
)
from koikoi.tournament.store import Forfeit, Store
from koikoi.tournament.store.encoding import FORFEIT_LEAD, Leads, results_of
from koikoi.tournament.store.styles import as_records, no_styles

MOST_REASONS = 5  # for a player; a reason that names a card would make a group of each forfeit
OTHER_REASONS = "other reasons"

_rate_pairing = lru_cache(rate_pairing)  # the short pairings of a large field have few different results


class Tally:
    def __init__(self, store: Store) -> None:
        self._store, self._config = store, store.config
        self._styles = {name: no_styles(1) for name in store.config.names}
        self._sides: dict[str, list[PairingStanding]] = defaultdict(list)
        self._groups: dict[str, dict[str, ForfeitGroup]] = {name: {} for name in store.config.names}
        self._widest: dict[str, list[TellingMatch]] = defaultdict(list)  # of each pairing, either way
        self.results: dict[tuple[str, str], PairResults] = {}
        self.pairings = tuple(map(self._count_pairing, range(len(store.config.pairings))))
        self.forfeits = tuple(group for groups in self._groups.values() for group in groups.values())

    def player(self, rating: Rating) -> PlayerStanding:
        name, player = rating.name, self._config.names.index(rating.name)
        withdrawal = self._store.withdrawals.get(player)
        reason = withdrawal.reason if withdrawal and withdrawal.reason != RETIRED else None
        style, sides = as_records(self._styles[name])[0], self._sides[name]
        return PlayerStanding(
            **vars(rating),
            matches=sum(side.matches for side in sides),
            wins=sum(side.wins for side in sides),
            draws=sum(side.draws for side in sides),
            losses=sum(side.losses for side in sides),
            forfeits=sum(side.forfeits[0] for side in sides),
            ms_per_decision=ratio(style["nanoseconds"] / 1e6, style["timed_decisions"]) or 0.0,
            withdrawn=reason is not None,
            withdrawal_reason=reason,
            retired=player in self._config.retired,
            worst_loss=next(iter(self.widest(name, won=False)), None),
            best_win=next(iter(self.widest(name, won=True)), None),
            style=style_of(style, self._config.rules),
        )

    def widest(self, name: str, *, won: bool) -> list[TellingMatch]:
        """A player's best win or worst loss against each opponent, the widest first."""
        found = (each for each in self._widest[name] if each.lead and (each.lead > 0) == won)
        return sorted(found, key=lambda each: (-abs(each.lead), each.match))

    def _count_pairing(self, pairing: int) -> PairingStanding:
        names, leads = self._config.names_of(pairing), _LeadTally()
        self.results[names] = results_of(map(leads.add, self._store.leads(pairing)))
        standing = _pairing_standing(names, leads.counts, pentanomial(self.results[names]))
        for side, style in zip((standing, standing.reversed()), self._store.styles(pairing), strict=True):
            self._sides[side.players[0]].append(side)
            self._styles[side.players[0]] += style
        for lead in _extremes(standing.leads):
            number = self._config.number_of(pairing, *leads.first[lead])
            self._widest[names[0]].append(TellingMatch(number, names[1], lead))
            self._widest[names[1]].append(TellingMatch(number, names[0], -lead))
        for forfeit in self._store.forfeits(pairing):
            number = self._config.number_of(pairing, forfeit.pair, forfeit.side)
            self._count_forfeit(forfeit, number, names[forfeit.player], names[1 - forfeit.player])
        return standing

    def _count_forfeit(self, forfeit: Forfeit, match: int, name: str, opponent: str) -> None:
        groups = self._groups[name]
        reason = forfeit.reason if forfeit.reason in groups or len(groups) < MOST_REASONS else OTHER_REASONS
        this = ForfeitGroup(name, reason, 0, match, opponent, forfeit.detail, forfeit.command)
        group = groups.get(reason, this)
        groups[reason] = replace(group if group.match < match else this, count=group.count + 1)


class _LeadTally:
    """How often each lead came about, and the pair and side at which the extremes first did."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.first: dict[int, tuple[int, int]] = {}

    def add(self, block: tuple[Ints, Leads]) -> tuple[Ints, Leads]:
        """Count a block, and return it for its next reader."""
        pairs, leads = block[0], block[1].ravel().tolist()  # numpy would take longer to start on a short pairing
        self.counts.update(leads)
        for lead in _extremes(leads):
            place, side = divmod(leads.index(lead), 2)
            self.first.setdefault(lead, (pairs.item(place), side))
        return block


def _extremes(leads: Iterable[int]) -> set[int]:
    """The lowest and the highest of the leads that were played out."""
    played = sorted(set(leads) - {FORFEIT_LEAD, -FORFEIT_LEAD})
    return {*played[:1], *played[-1:]}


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
