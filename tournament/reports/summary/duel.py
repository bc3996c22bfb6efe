"""What a duel showed, in words."""

from typing import Literal

from koikoi.tournament.ratings import Rating, Sprt, SprtState
from koikoi.tournament.reports.formatting import signed
from koikoi.tournament.reports.summary.figures import Adjusted, PairingStanding

Verdict = Literal["stronger", "not stronger", "undecided"]
VERDICTS: dict[str | None, Verdict] = {"H1": "stronger", "H0": "not stronger", None: "undecided"}


def conclusion(sprt: Sprt, state: SprtState, pairing: PairingStanding, is_over: bool) -> str:
    """What was measured, and then the test's answer."""
    (first, second), lead = pairing.players, pairing.adjusted or pairing
    if not pairing.matches:
        return "No match has been played yet."
    size = f"{'leads' if lead.elo > 0 else 'trails'} {second} by {abs(lead.elo):.0f} Elo"
    measured = f"{first} {size if round(lead.elo) else f'is level with {second}'} {interval_words(lead)}."
    if state.verdict:
        return f"{measured} The test finds that {claim(sprt, state.verdict, first, second)}."
    if is_over and (side := settled(sprt, pairing)):
        return f"{measured} The test ended with no verdict, but by that interval {claim(sprt, side, first, second)}."
    return f"{measured} The test has not decided whether {claim(sprt, 'H1', first, second)}."


def interval_words(lead: Adjusted | PairingStanding | Rating) -> str:
    luck = "with luck taken out; " * isinstance(lead, Adjusted)
    return f"({luck}95% interval: {signed(lead.elo_low)} to {signed(lead.elo_high)})"


def claim(sprt: Sprt, accepted: str, first: str, second: str) -> str:
    """What accepting "H1" or "H0" shows, which is only that the other is wrong."""
    bound, shown, denied = (sprt.elo0, "stronger", "weaker") if accepted == "H1" else (-sprt.elo1, "weaker", "stronger")
    if bound < 0:
        return f"{first} is not {denied} than {second} by {-bound:g} Elo or more"
    return f"{first} is {shown} than {second}" + f" by more than {bound:g} Elo" * (bound > 0)


def settled(sprt: Sprt, pairing: PairingStanding) -> str | None:
    """The nearer hypothesis, if the lead's whole interval lies beyond both."""
    lead = pairing.adjusted or pairing
    return "H1" if lead.elo_low > sprt.elo1 else "H0" if lead.elo_high < sprt.elo0 else None
