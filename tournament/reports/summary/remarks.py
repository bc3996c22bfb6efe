"""What the figures mean, in sentences for any view.

Names are in them as they are, so a view must escape them. A command stands between backquotes, and a public report
has none, since its readers lack the run.
"""

import math
import os

from koikoi.engine.text import command_line
from koikoi.tournament.ratings import Gap
from koikoi.tournament.reports.formatting import counted, signed
from koikoi.tournament.reports.summary.duel import settled
from koikoi.tournament.reports.summary.figures import ForfeitGroup
from koikoi.tournament.reports.summary.summary import Summary
from koikoi.tournament.reports.summary.tally import OTHER_REASONS

_MARGINS_OF_NOISE = 3  # a gap this many times less than its margin says nothing of the matches that it would take
_SLOW_MATCH_MS = 25  # measuring a match's luck is then much quicker than playing another
_MEANINGS = {
    "illegal action": "It chose a move that the position does not allow.",
    "timeout": "It gave no move within the time limit.",
    "exception": "Its code raised an error.",
    "crash": "Its process died in the middle of the match.",
    "exit": "It ended its own process in the middle of the match.",
    "out of memory": "It used more memory than the limit.",
    "too many threads": "It started more threads or processes than the limit.",
    "cannot load": "It failed to start.",
    "protocol error": "It stopped, or wrote something that was not an answer to the referee's message.",
    OTHER_REASONS: "It failed in still other ways.",
}


def played(standings: Summary) -> str:
    matches = counted(standings.matches, "match", "matches")
    if (tuning := standings.tuning) and tuning.matches:
        return f"{tuning.matches:,} matches of tuning" + f" and {standings.matches:,} after it" * bool(
            standings.matches
        )
    return matches if standings.matches else "no match yet"


def still_to_play(standings: Summary, folder: str) -> str:
    left = f"{'at most ' * bool(standings.duel)}{counted(standings.matches_left, 'match', 'matches')} to play"
    return left if standings.public else f"{left} with `{command_line('resume', folder)}`"


def on_luck(standings: Summary, folder: str) -> list[str]:
    if standings.luck:
        return ["Adjusted figures have the luck of deals and draws taken out: the same Elo, known more closely."]
    thinking = sum(player.ms_per_decision * player.style.decisions for player in standings.players)
    if standings.public or not close_gaps(standings) or thinking <= _SLOW_MATCH_MS * standings.matches:
        return []
    command = command_line("report", folder, "--luck", "on")
    return [f"These players are slow, so taking luck out narrows the intervals sooner than more matches: `{command}`"]


def on_test(standings: Summary) -> list[str]:
    if not (standings.duel and (sprt := standings.config.sprt)):
        return []
    return [
        f"The test weighs a lead of {sprt.elo1:g} Elo against one of {sprt.elo0:g}; its log-likelihood "
        f"ratio{', with luck taken out,' * standings.tests_with_luck} is {standings.duel.llr:.2f}, "
        f"with bounds of {sprt.lower:.2f} and {sprt.upper:.2f}."
    ]


def on_undecided(standings: Summary, folder: str) -> list[str]:
    """Why a duel that is over has no verdict, and what to do."""
    if standings.verdict != "undecided" or not (standings.complete and (sprt := standings.config.sprt)):
        return []
    if withdrawn := [player.name for player in standings.players if player.withdrawn]:
        return [f"The duel stopped when {' and '.join(withdrawn)} had to be withdrawn. Mend that, and start a new one."]
    capped = f"The duel stopped at its cap of {standings.matches:,} matches."
    if standings.public or settled(sprt, standings.pairings[0]):
        return [capped]
    extend = command_line("duel", "--extend", folder, "--matches", 4 * standings.matches)
    return [f"{capped} Start one with --elo0 and --elo1 further apart, or raise the cap: `{extend}`"]


def on_only_pairing(standings: Summary) -> list[str]:
    """What the ranking of two players leaves out."""
    if len(standings.players) > 2 or not standings.matches:
        return []
    first = standings.pairing(*(player.name for player in standings.players))
    lead = "" if first.mean_lead is None else f"; its mean lead is {first.mean_lead:+z.1f} points"
    likely = f"{first.players[0]} is the stronger with a likelihood of {first.los:.0%}{lead}."
    pairs = f" Its pairs, from two losses to two wins: {', '.join(map(str, first.pentanomial))}."
    return [likely + pairs * (not standings.config.secret)]


def on_unranked(standings: Summary) -> list[str]:
    withdrawals = [
        f"{player.name} was withdrawn after {counted(player.forfeits, 'forfeit')} in "
        f"{counted(player.matches, 'match', 'matches')}."
        for player in standings.players
        if player.withdrawn
    ]
    apart = "Retired and withdrawn players have no place, and no part in the others' ratings."
    return [apart, *withdrawals] if standings.unranked else []


def on_neighbours(standings: Summary) -> list[str]:
    raw = {gap.better: gap for gap in standings.ranked_gaps}
    return [
        f"{gap.better} and {gap.worse}, {raw[gap.better].elo:.0f} Elo apart, cannot be told apart"
        + (": " if gap == raw[gap.better] else f". With luck taken out, the gap is {gap.elo:.0f}: ")
        + f"{remedy(gap)}."
        for gap in close_gaps(standings)
    ]


def close_gaps(standings: Summary) -> list[Gap]:
    """The neighbours that cannot be told apart."""
    rated = {player.name for player in standings.players if player.connected}
    return [gap for gap in standings.best_gaps if not gap.told_apart and {gap.better, gap.worse} <= rated]


def remedy(gap: Gap) -> str:
    """What would tell close neighbours apart, or else how close they are."""
    if gap.more_matches and gap.margin < _MARGINS_OF_NOISE * gap.elo:
        return f"about {gap.more_matches:,} more matches a pairing may settle it"
    return f"they are level to within {math.ceil(gap.elo + gap.margin):,} Elo; four times the matches would halve that"


def on_transitivity(standings: Summary) -> list[str]:
    """The results that one number for each player does not explain."""
    cycles = [f"Results are not transitive: {' beats '.join([*cycle, cycle[0]])}." for cycle in standings.cycles]
    misfits = [
        f"{each.player} does better against {each.opponent} than the ratings predict: "
        f"{signed(each.elo)} Elo, not {signed(each.predicted_elo)}."
        for each in standings.misfits
        if each.predicted_elo < standings.pairing(each.player, each.opponent).elo_low
    ]
    if standings.misfits and not misfits:  # significant together, but no single pairing would show it to a reader
        misfits = ["The pairings do not fit one scale exactly."]
    return cycles + misfits


def meaning_of(reason: str) -> str:
    """A forfeit's reason in plain words. Empty for one that this release does not know."""
    return _MEANINGS.get(reason.partition(":")[0], "")


def rematch_command(standings: Summary, group: ForfeitGroup) -> str:
    """The command that plays a forfeit again from where the run is now, which the stored one does not know."""
    return command_line("rematch", os.path.abspath(standings.run), "--match", group.match)
