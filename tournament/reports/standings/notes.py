"""What the figures mean, in sentences for any view. Names are in them as they are, so a view must escape them."""

import shlex

from koikoi.tournament.ratings import Gap
from koikoi.tournament.reports.standings.standings import Standings

_MOST_OF_A_KIND = 5


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def progress_note(standings: Standings) -> str:
    played = counted(standings.matches, "match", "matches")
    if standings.complete:
        return f"{played}, complete"
    resume = shlex.join(["koikoi", "resume", str(standings.run)])
    bound = "at most " if standings.duel else ""
    return f"{played}, unfinished: {bound}{standings.matches_left:,} more to play with `{resume}`"


def anchor_note(standings: Standings) -> str:
    if standings.anchor is not None:
        return f"Elo is anchored with {standings.anchor} at 0."
    return "Elo is anchored with the mean at 0."


def verdict_note(standings: Standings) -> str | None:
    """None for a tournament."""
    if not (standings.duel and (sprt := standings.config.sprt)):
        return None
    first, second = standings.config.names
    finding = {
        "stronger": f"{first} is stronger than {second}",
        "not stronger": f"{first} is not stronger than {second}",
        "undecided": f"undecided {_why_undecided(standings)}",
    }[standings.verdict or "undecided"]
    return (
        f"Verdict: {finding}. The test weighs a lead of {sprt.elo1:g} against one of {sprt.elo0:g} ({sprt.model} Elo); "
        f"its log-likelihood ratio is {standings.duel.llr:.2f}, with bounds of {sprt.lower:.2f} and {sprt.upper:.2f}."
    )


def _why_undecided(standings: Standings) -> str:
    if not standings.complete:
        return "so far"
    return "at the withdrawal" if any(player.withdrawn for player in standings.players) else "at the cap on matches"


def withdrawal_notes(standings: Standings) -> list[str]:
    return [
        f"{player.name} was withdrawn: {player.withdrawal_reason}" for player in standings.players if player.withdrawn
    ]


def neighbour_notes(standings: Standings) -> list[str]:
    close = [gap for gap in standings.gaps if is_close(standings, gap)]
    notes = [f"{gap.better} and {gap.worse} cannot be told apart: {remedy(standings, gap)}." for gap in close]
    return _capped(notes, "pairs of neighbours cannot be told apart")


def remedy(standings: Standings, gap: Gap) -> str:
    """What would tell close neighbours apart, or why nothing will."""
    if standings[gap.better].withdrawn or standings[gap.worse].withdrawn:
        return "a withdrawal left too few matches"
    return f"about {gap.more_matches:,} more matches a pairing may settle it" if gap.more_matches else "they are level"


def is_close(standings: Standings, gap: Gap) -> bool:
    """Whether neighbours that both have ratings cannot be told apart."""
    return not gap.told_apart and standings[gap.better].connected and standings[gap.worse].connected


def transitivity_notes(standings: Standings) -> list[str]:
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


def _capped(notes: list[str], rest: str) -> list[str]:
    if len(notes) <= _MOST_OF_A_KIND + 1:
        return notes
    return [*notes[:_MOST_OF_A_KIND], f"{len(notes) - _MOST_OF_A_KIND:,} more {rest}; --json lists them."]
