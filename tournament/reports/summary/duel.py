"""What a duel's test showed, in words."""

from typing import Literal

from koikoi.tournament.ratings import Sprt, SprtState

Verdict = Literal["stronger", "not stronger", "undecided"]
VERDICTS: dict[str | None, Verdict] = {"H1": "stronger", "H0": "not stronger", None: "undecided"}


def conclusion(sprt: Sprt, state: SprtState, first: str, second: str) -> str:
    """Accepting one hypothesis shows only that the other is wrong, so that is what the sentence says."""
    if state.verdict == "H1":
        return f"{above(sprt, first, second)}."
    if state.verdict == "H0":
        return f"{below(sprt, first, second)}."
    return f"It is undecided whether {above(sprt, first, second)}."


def above(sprt: Sprt, first: str, second: str) -> str:
    """That the lead is above `elo0`."""
    if sprt.elo0 > 0:
        return f"{first} leads {second} by more than {sprt.elo0:g} Elo"
    if sprt.elo0 < 0:
        return f"{first} trails {second} by less than {-sprt.elo0:g} Elo, if at all"
    return f"{first} is stronger than {second}"


def below(sprt: Sprt, first: str, second: str) -> str:
    """That the lead is below `elo1`."""
    if sprt.elo0 > 0:
        return f"{first} leads {second} by less than {sprt.elo1:g} Elo, if at all"
    if sprt.elo1 > 0:
        return f"{first} is not stronger than {second} by {sprt.elo1:g} Elo or more"
    if sprt.elo1 < 0:
        return f"{first} trails {second} by more than {-sprt.elo1:g} Elo"
    return f"{first} is weaker than {second}"
