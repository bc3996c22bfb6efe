"""What the browser is told of a session. It is all known to the person: no hidden card is in it, and no seed."""

from collections.abc import Iterator, Mapping
from typing import Any

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import Cards
from koikoi.engine.core.definitions import Yaku
from koikoi.engine.observation import Observation
from koikoi.engine.round import Round
from koikoi.engine.text import printable
from koikoi.engine.yaku import Progress, listed_yaku, payout_steps
from koikoi.interactive.explaining import explain, picture_of
from koikoi.interactive.session import HUMAN, OPPONENT, Session, Stage
from koikoi.tournament.analysis.reasons import NEAR, card_phrase, english, piles_of
from koikoi.tournament.reports.pages.replay import frame_json, round_json
from koikoi.tournament.reports.replay.frames import Frame, round_frames
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.replay.words import event_words, outcome_words, points_words

_STOP = Action("stop")
_MOST_STAKES = 2, 4  # by seat
_FIRST_MOVE = "Choose a card. An underlined one captures a card of its month, the number at its foot."


def moment_of(session: Session) -> str:
    """Names the point that the match has reached. A request quotes it, so that none is carried out twice."""
    objection = session.objection.action if session.objection else ""
    return printable(f"{session.file.path.name}/{len(session.rounds)}/{len(session.round.history)}/{objection}")


def state_json(session: Session) -> dict[str, Any]:
    obs, hint, objection = session.observe(), session.hint, session.objection
    return {
        "moment": moment_of(session),
        "file": printable(str(session.file.path)),
        "stage": session.stage,
        "names": ["You", printable(session.opponent.name)],
        "rules": str(obs.rules),
        "explanation": explain(obs.rules),
        "warning": session.tutor.warning,
        "tutor": session.settings.tutor,
        "frames": list(_frames(session.round)),
        "prompt": _prompt(session, obs),
        "choices": [_choice(obs, action) for action in obs.legal_actions],
        "payout": _payout(obs),
        "stakes": _stakes(obs) if _STOP in obs.legal_actions else None,
        "banner": _banner(obs),
        "adviser": printable(session.settings.adviser_name),
        "hint": hint and [each._asdict() for each in hint],
        "objection": objection and objection._asdict(),
        "yaku": [_yaku(yaku, obs) for yaku in obs.rules.definitions if yaku.points],
        "rounds": [round_json(0, played.outcome) for played in session.rounds],
    }


def _frames(played: Round) -> Iterator[dict[str, Any]]:
    """The round's events, and then the table as it stands. Cards in the opponent's hand are face down till shown."""
    obs, index = played.observe(HUMAN), played.month - 1
    frames = list(round_frames(played, index, {}))
    if not played.is_over:
        where = f"Round {played.month} of {obs.rules.months}, turn {played.turn + 1}"
        frames.append(Frame(index, where, Snapshot.of(played), played.player, ""))
    public = obs.opponent_shown | Cards(event.card for event in obs.history if event.card and not event.action)
    for frame in frames:
        mine, theirs = frame.snapshot.hands
        face_up = theirs & (public | frame.marked)
        shown = frame_json(frame._replace(snapshot=frame.snapshot._replace(hands=(mine, face_up))))
        action = frame.event and frame.event.action
        yield shown | {
            "text": event_words(frame.event, card_phrase, "s" * (frame.seat == OPPONENT)) if frame.event else "",
            "action": action and action.kind,
            "backs": len(theirs - face_up),
            "yaku": [listed_yaku(dict(_named(held, obs))) for held in frame.snapshot.yaku],
        }


def _named(yaku: Mapping[str, int], obs: Observation) -> list[tuple[str, int]]:
    return [(english(name, obs.rules), points) for name, points in yaku.items()]


def _prompt(session: Session, obs: Observation) -> str:
    name = printable(session.opponent.name)
    if outcome := obs.outcome:
        if (seat := outcome.winner) is None:
            words = f"{outcome_words(session.round)}."
        else:
            luck = f" on a lucky {'hand' if outcome.yaku[seat] else 'field'}" * (outcome.ending == "lucky")
            words = f"{'You win' if seat == HUMAN else f'{name} wins'} {points_words(outcome.points[seat])}{luck}."
        return f"{words}\n{session.verdict()}" if outcome.ends_match else words
    if session.stage is Stage.THEIR_MOVE:
        return f"{name} is thinking…"
    if obs.pending:
        question = "nothing. Keep it, or leave it?" if obs.phase == Phase.KEEP_OR_LEAVE else "two cards: pick one."
        return f"{card_phrase(obs.pending).capitalize()} matches {question}"
    if obs.phase == Phase.STOP_OR_CALL:
        return "Stop and score? Or call koi-koi: play on for more, and risk it all."
    return _FIRST_MOVE if obs.month == 1 and obs.turn < 2 else "Your move: choose a card."


def _banner(obs: Observation) -> str:
    if not (obs.outcome and obs.outcome.ends_match):
        return ""
    mine, theirs = obs.outcome.score
    return "You win!" if mine > theirs else "You lose" if mine < theirs else "A draw"


def _choice(obs: Observation, action: Action) -> dict[str, Any]:
    takes = obs.captures(action) & obs.field
    if action.card is None:
        labels = {"stop": f"Stop for {obs.stop_points}", "koikoi": "Koi-koi!", "keep": "Keep it", "leave": "Leave it"}
        return {"action": action, "card": None, "label": labels[action.kind]}
    taken = (" or " if len(takes) == 2 else ", ").join(map(card_phrase, takes))
    does = f"can take {taken}" if takes else "matches nothing, and would stay on the field"
    return {
        "action": action,
        "card": action.card,
        "label": "Capture" if takes else "Discard",
        "text": f"{card_phrase(obs.pending or action.card).capitalize()} {does}.",
        "takes": list(takes),
    }


def _payout(obs: Observation) -> list[tuple[str, int]]:
    """What the stop on offer pays, or what the round paid: its yaku, and then each step to the points."""
    if outcome := obs.outcome:
        seat, yaku = outcome.winner, outcome.yaku[HUMAN] | outcome.yaku[OPPONENT]
    elif _STOP in obs.legal_actions:
        seat, yaku = HUMAN, obs.yaku
    else:
        return []
    rows, calls = _named(yaku, obs), (obs.calls, obs.opponent_calls)
    if seat is None or (outcome and outcome.ending == "lucky"):
        return rows
    total = sum(yaku.values())
    if len(rows) > 1:
        rows.append(("together", total))
    return rows + payout_steps(total, calls[seat], calls[1 - seat], obs.multiplier, obs.rules)


def _stakes(obs: Observation) -> list[list[dict[str, Any]]]:
    """For each seat, the yaku that it is close to, or else its nearest."""
    stakes = []
    for seat, pile in enumerate(piles_of(obs)):
        prospects, rows = pile.prospects(), []
        for each in [each for each in prospects if each.missing <= NEAR] or prospects[:1]:
            is_withheld = seat == OPPONENT and len(each.wanted - obs.hand) < each.missing
            rows.append((is_withheld, f"{each}{', but need a card in your hand' * is_withheld}", each.wanted))
        rows.sort(key=lambda row: row[0])
        stakes.append([{"text": text, "cards": list(cards)} for _, text, cards in rows[: _MOST_STAKES[seat]]])
    return stakes


def _yaku(yaku: Yaku, obs: Observation) -> dict[str, Any]:
    cards, takes = picture_of(yaku, obs.month, obs.rules)
    seats = zip((obs.progress, obs.opponent_progress), (obs.yaku, obs.opponent_yaku), strict=True)
    return {
        "name": yaku.name,
        "english": english(yaku.name, obs.rules),
        "points": points_words(yaku.points),
        "cards": list(cards),
        "takes": takes,
        "near": [_nearness(progress[yaku.name], yaku.name in held) for progress, held in seats if yaku.is_in_pile],
    }


def _nearness(toward: Progress, scores: bool) -> dict[str, Any]:
    if not toward.possible:
        return {"missing": None, "text": "blocked"}
    if not toward.missing:
        return {"missing": 0, "text": "made"} if scores else {"missing": None, "text": "not counted"}
    return {"missing": toward.missing, "text": f"{toward.missing} to go"}
