"""What the figures mean, in sentences for any view. Names are in them as they are, so a view must escape them."""

import math
import os

from koikoi.engine.text import command_line
from koikoi.tournament.ratings import Gap
from koikoi.tournament.reports.formatting import counted
from koikoi.tournament.reports.summary.figures import ForfeitGroup
from koikoi.tournament.reports.summary.summary import Summary

_MOST_OF_A_KIND = 5
_MARGINS_OF_NOISE = 3  # a gap this many times less than its margin says nothing of the matches that it would take


def on_progress(standings: Summary) -> str:
    played = counted(standings.matches, "match", "matches")
    if tuning := standings.tuning:
        played = f"{tuning.matches:,} matches of tuning"
        played += f" and {standings.matches:,} after it" if standings.matches else ""
    if standings.complete:
        return f"{played}, complete"
    resume = command_line("resume", standings.run)
    bound = "at most " if standings.duel else ""
    return f"{played}, unfinished: {bound}{standings.matches_left:,} more to play with `{resume}`"


def on_anchor(standings: Summary) -> str:
    return f"Elo is anchored with {standings.anchor or 'the mean'} at {standings.anchor_elo:g}."


def on_luck(standings: Summary) -> list[str]:
    if not standings.luck:
        return []
    return ["Adjusted figures have the luck of deals and draws taken out. They estimate the same Elo, more closely."]


def on_verdict(standings: Summary) -> list[str]:
    """Empty for a tournament."""
    if not (standings.duel and (sprt := standings.config.sprt)):
        return []
    test = (
        f"The test weighs a lead of {sprt.elo1:g} against one of {sprt.elo0:g} ({sprt.model} Elo); its log-likelihood "
        f"ratio{', with luck taken out,' * standings.tests_with_luck} is {standings.duel.llr:.2f}, "
        f"with bounds of {sprt.lower:.2f} and {sprt.upper:.2f}."
    )
    advice = [part.strip() for note in on_undecided(standings, str(standings.run)) for part in note.split("`") if part]
    return [f"Verdict: {standings.conclusion}", test, *advice]  # a command has a line to itself, to be pasted


def on_undecided(standings: Summary, folder: str) -> list[str]:
    """Why a duel that is over has no verdict, and what to do."""
    if standings.verdict != "undecided" or not standings.complete:
        return []
    if withdrawn := [player.name for player in standings.players if player.withdrawn]:
        return [f"The duel stopped when {' and '.join(withdrawn)} had to be withdrawn. Mend that, and start a new one."]
    extend = command_line("duel", "--extend", folder, "--matches", 4 * standings.matches)
    return [
        f"The duel stopped undecided at the cap of {standings.matches:,} matches. "
        f"Start one with --elo0 and --elo1 further apart, or raise the cap: `{extend}`"
    ]


def rematch_command(standings: Summary, group: ForfeitGroup) -> str:
    """For where the run is now, which the stored command does not know. A public report has neither."""
    return group.command and command_line("rematch", os.path.abspath(standings.run), "--match", group.match)


def on_withdrawal(standings: Summary) -> list[str]:
    return [
        f"{player.name} was withdrawn after {counted(player.forfeits, 'forfeit')} in "
        f"{counted(player.matches, 'match', 'matches')}."
        for player in standings.players
        if player.withdrawn
    ]


def on_retirement(standings: Summary) -> list[str]:
    retired = [player.name for player in standings.players if player.retired]
    return [f"Retired or replaced, and no part of the others' ratings: {', '.join(retired)}."] if retired else []


def on_neighbour(standings: Summary) -> list[str]:
    remarks = [f"{gap.better} and {gap.worse} cannot be told apart: {remedy(gap)}." for gap in close_gaps(standings)]
    return _capped(remarks, "pairs of neighbours cannot be told apart")


def close_gaps(standings: Summary) -> list[Gap]:
    """Neighbours that cannot be told apart. A withdrawn player's rating measures its failures, so it is nobody's."""
    rated = {player.name for player in standings.players if player.connected and not player.withdrawn}
    return [gap for gap in standings.best_gaps if not gap.told_apart and {gap.better, gap.worse} <= rated]


def remedy(gap: Gap) -> str:
    """What would tell close neighbours apart, or else how close they are."""
    if gap.more_matches and gap.margin < _MARGINS_OF_NOISE * gap.elo:
        return f"about {gap.more_matches:,} more matches a pairing may settle it"
    return f"they are level to within {math.ceil(gap.elo + gap.margin):,} Elo; four times the matches would halve that"


def on_transitivity(standings: Summary) -> list[str]:
    cycles = [f"Results are not transitive: {' beats '.join([*cycle, cycle[0]])}." for cycle in standings.cycles]
    misfits = [
        f"{each.player} does better against {each.opponent} than the ratings predict: "
        f"{round(each.elo):+} Elo, not {round(each.predicted_elo):+}."
        for each in standings.misfits
        if each.predicted_elo < standings.pairing(each.player, each.opponent).elo_low
    ]
    if standings.misfits and not misfits:  # significant together, but no single pairing would show it to a reader
        misfits = ["The pairings do not fit one scale exactly; --json lists the misfits."]
    return _capped(cycles, "rings are not transitive") + _capped(misfits, "pairings do not fit the ratings")


def _capped(remarks: list[str], rest: str) -> list[str]:
    if len(remarks) <= _MOST_OF_A_KIND + 1:
        return remarks
    return [*remarks[:_MOST_OF_A_KIND], f"{len(remarks) - _MOST_OF_A_KIND:,} more {rest}; --json lists them."]
