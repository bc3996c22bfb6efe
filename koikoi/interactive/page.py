"""What the browser is told of a session. It is all known to the person: no hidden card is in it, and no seed."""

from collections.abc import Iterator, Mapping
from typing import Any

from koikoi.engine.actions import Action, Phase
from koikoi.engine.cards import Cards, Kind
from koikoi.engine.core.definitions import ANY_MONTH, ROUNDS_MONTH, Yaku
from koikoi.engine.observation import Observation
from koikoi.engine.public_facts import Event
from koikoi.engine.round import Round
from koikoi.engine.text import printable
from koikoi.engine.yaku import Progress, goals_of, payout_steps
from koikoi.interactive.explaining import explain
from koikoi.interactive.session import HUMAN, OPPONENT, Session, Stage
from koikoi.tournament.analysis.reasons import NEAR, Pile, card_phrase, english, piles_of
from koikoi.tournament.reports.pages.replay import frame_json, round_json
from koikoi.tournament.reports.replay.frames import Frame, round_frames
from koikoi.tournament.reports.replay.snapshot import Snapshot
from koikoi.tournament.reports.replay.words import listed, outcome_words, points_words

# A replay's frame holds more, such as what the player to move knew.
_TABLE_KEYS = (
    "round",
    "where",
    "seat",
    "text",
    "dealer",
    "hands",
    "piles",
    "field",
    "pending",
    "stock",
    "calls",
    "score",
    "marked",
)
_LUCKY_HANDS = {"teshi": "1a 1b 1c 1d", "kuttsuki": "2c 2d 4c 4d 6c 6d 8c 8d"}
_CHOICES = {"stop": "stop{s}", "koikoi": "call{s} koi-koi", "keep": "keep{s} it", "leave": "leave{s} it on the field"}


def moment_of(session: Session) -> str:
    """Names the point that the match has reached. A request quotes it, so that none is carried out twice."""
    objection = session.objection.action if session.objection else ""
    return f"{session.file.path.name} {len(session.rounds)} {len(session.round.history)} {objection}".strip()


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
        "stakes": [_close_to(pile) for pile in piles_of(obs)]
        if obs.phase == Phase.STOP_OR_CALL and obs.legal_actions
        else None,
        "hint": hint and {"adviser": printable(hint.adviser), "advice": [each._asdict() for each in hint.advice]},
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
        yield {key: shown[key] for key in _TABLE_KEYS} | {
            "text": _narration(frame.event) if frame.event else "",
            "action": action and action.kind,
            "backs": len(theirs - face_up),
            "yaku": [
                ", ".join(f"{name} {points}" for name, points in _named(held, obs)) for held in frame.snapshot.yaku
            ],
        }


def _named(yaku: Mapping[str, int], obs: Observation) -> list[tuple[str, int]]:
    return [(english(name, obs.rules), points) for name, points in yaku.items()]


def _narration(event: Event) -> str:
    """Follows "You", or the opponent's name."""
    s = "s" if event.seat == OPPONENT else ""
    if event.card is None:
        return _CHOICES[str(event.action)].format(s=s)
    verb, taken = event.action.kind if event.action else "draw", event.captured - Cards([event.card])
    takes = f" and take{s} {listed(map(card_phrase, taken))}" if taken and verb != "pick" else ""
    return f"{verb}{s} {card_phrase(event.card)}{takes}"


def _prompt(session: Session, obs: Observation) -> str:
    name = printable(session.opponent.name)
    if outcome := obs.outcome:
        if (seat := outcome.winner) is None:
            words = f"{outcome_words(session.round)}."
        else:
            luck = f" on a lucky {'hand' if outcome.yaku[seat] else 'field'}" * (outcome.ending == "lucky")
            words = f"{'You win' if seat == HUMAN else f'{name} wins'} {points_words(outcome.points[seat])}{luck}."
        return f"{words} {session.verdict()}" if outcome.ends_match else words
    if session.stage is Stage.THEIR_MOVE:
        return f"{name} is thinking…"
    if obs.pending:
        question = "keep it, or leave it on the field?" if obs.phase == Phase.KEEP_OR_LEAVE else "pick one of them."
        matches = "matches nothing" if obs.phase == Phase.KEEP_OR_LEAVE else "matches two cards"
        return f"{card_phrase(obs.pending).capitalize()} {matches}: {question}"
    return "Stop and score, or call koi-koi?" if obs.phase == Phase.STOP_OR_CALL else "Your move: choose a card."


def _choice(obs: Observation, action: Action) -> dict[str, Any]:
    takes = obs.captures(action) & obs.field
    if action.card is None:
        labels = {"stop": f"Stop for {obs.stop_points}", "koikoi": "Koi-koi!", "keep": "Keep it", "leave": "Leave it"}
        return {"action": action, "card": None, "label": labels[action.kind]}
    taken = " or ".join(map(card_phrase, takes)) if len(takes) == 2 else takes and listed(map(card_phrase, takes))
    effect = f"can take {taken}" if takes else "matches nothing, and would stay on the field"
    return {
        "action": action,
        "card": action.card,
        "label": "Capture" if takes else "Discard",
        "text": f"{card_phrase(obs.pending or action.card).capitalize()} {effect}.",
        "takes": list(takes),
    }


def _payout(obs: Observation) -> list[tuple[str, int]]:
    """What the stop on offer pays, or what the round paid: its yaku, and then each step to the points."""
    if outcome := obs.outcome:
        seat, yaku = outcome.winner, outcome.yaku[HUMAN] | outcome.yaku[OPPONENT]
    elif obs.phase == Phase.STOP_OR_CALL and obs.legal_actions:
        seat, yaku = HUMAN, obs.yaku
    else:
        return []
    rows, calls = _named(yaku, obs), (obs.calls, obs.opponent_calls)
    if seat is None or (outcome and outcome.ending == "lucky"):
        return rows
    together = [("together", total := sum(yaku.values()))]
    return (
        rows + together * (len(rows) > 1) + payout_steps(total, calls[seat], calls[1 - seat], obs.multiplier, obs.rules)
    )


def _close_to(pile: Pile) -> list[dict[str, Any]]:
    """The yaku that are near, or else the nearest."""
    prospects = pile.prospects()
    close = [each for each in prospects if each.missing <= NEAR] or prospects[:1]
    return [{"text": str(each), "cards": list(each.wanted)} for each in close]


def _yaku(yaku: Yaku, obs: Observation) -> dict[str, Any]:
    names = {"name": yaku.name, "english": english(yaku.name, obs.rules), "points": points_words(yaku.points)}
    if not yaku.is_in_pile:
        return names | {"cards": list(Cards(_LUCKY_HANDS[yaku.name])), "takes": "in a dealt hand, such as", "near": []}
    goal, piles = goals_of(obs.month, obs.rules)[yaku.name], piles_of(obs)
    cards = Cards.from_bits(goal.cards).of_month(obs.month) if yaku.takes == ANY_MONTH else Cards.from_bits(goal.cards)
    takes = [f"any {goal.needs}" if 0 < goal.needs < len(cards) else f"all {len(cards)}" if len(cards) > 2 else "both"]
    takes[0] += "".join(f" with {card_phrase(card)}" for card in Cards.from_bits(goal.also))
    takes[0] += {ANY_MONTH: " of any month", ROUNDS_MONTH: " of this round's month"}.get(yaku.takes, "")
    if yaku.extras:
        takes.append(
            f"+1 for each further {_kind_of(Cards.from_bits(yaku.extra_cards)) if yaku.extra_cards else 'one'}"
        )
    if yaku.is_sake and obs.rules.sake_after_koikoi:
        takes.append(f"{obs.rules.sake_after_koikoi} after your call")
    if yaku.void_with:
        takes.append(f"void with {' or '.join(map(card_phrase, Cards.from_bits(yaku.void_with)))}")
    if yaku.needs_other_yaku:
        takes.append("only beside another yaku")
    progress = obs.progress[yaku.name], obs.opponent_progress[yaku.name]
    return names | {
        "cards": [*cards, *Cards.from_bits(goal.also)],
        "takes": "; ".join(takes),
        "near": [_nearness(toward, yaku.name in pile.yaku()) for toward, pile in zip(progress, piles, strict=True)],
    }


def _kind_of(cards: Cards) -> Kind:
    return min(cards).kind


def _nearness(toward: Progress, scores: bool) -> dict[str, Any]:
    if not toward.possible:
        return {"missing": None, "text": "blocked"}
    if not toward.missing:
        return {"missing": 0, "text": "made"} if scores else {"missing": None, "text": "not counted"}
    return {"missing": toward.missing, "text": f"{toward.missing} to go"}
