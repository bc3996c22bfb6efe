"""A rule set and its yaku in a few words, for someone who has never played."""

from koikoi.engine.cards import Cards
from koikoi.engine.core.definitions import ANY_MONTH, ROUNDS_MONTH, Yaku
from koikoi.engine.rules import Rules
from koikoi.engine.yaku import goals_of
from koikoi.tournament.analysis.reasons import card_phrase, english
from koikoi.tournament.reports.replay.words import listed, points_words

_CUP = {
    "both": "an animal and as a plain",
    "either": "an animal or as a plain, whichever pays more",
    "animal": "an animal",
}
_LUCKY_HANDS = {"teshi": "1a 1b 1c 1d", "kuttsuki": "2c 2d 4c 4d 6c 6d 8c 8d"}
_MONTHS = {ANY_MONTH: "all 4 of any month", ROUNDS_MONTH: "all 4 of the round's month"}
_MULTIPLYING_CALLS = {"own": "your calls", "opponent": "their calls", "both": "both players' calls"}


def explain(rules: Rules) -> dict[str, str]:
    """By topic. It leaves out who deals, and which deals are made afresh, since a player need not know."""
    limit, rounds = rules.koikoi_limit, "one round" if rules.months == 1 else f"{rules.months} rounds"
    callers = "The players together" if rules.koikoi_shared else "Each player"
    most = f", up to {rules.max_call_multiplier}" * bool(rules.max_call_multiplier)
    calls = _MULTIPLYING_CALLS.get(rules.call_multiplier)
    lucky = " or ".join(english(name, rules) for name in _LUCKY_HANDS if rules.yaku[name])
    topics: dict[str, list[object]] = {
        "The aim": [
            "Capture cards that make a yaku, a scoring set, before your opponent does.",
            f"The higher score after {rounds} wins the match.",
        ],
        "A turn": [
            "Play a card from your hand. It captures a field card of the same month, or else stays on the field.",
            "Of two matches you pick one, and three are all taken. Then you draw a card, which does the same.",
            rules.forced_match and "If you can capture, you must.",
            rules.blind_match and "You may keep a drawn card that captures nothing.",
        ],
        "Stop or koi-koi": [
            "When you make a yaku or add to one, end the round and score, or call koi-koi and play for more.",
            "Only the player who stops scores, so a call risks all that you have.",
            limit != "unlimited" and f"{callers} may call {'once' if limit == 1 else f'{limit} times'} in a round.",
            "With no call or no turn left, you stop without being asked.",
        ],
        "Points": [
            "A stop pays the sum of your yaku.",
            rules.koikoi_bonus and "Each of your first three calls adds 1, and further ones multiply.",
            rules.double_from and f"From {points_words(rules.double_from)} it is doubled.",
            calls and f"It is multiplied by 1 more than {calls}{most}.",
            rules.double_after_koikoi and "It is doubled if the other player has called koi-koi.",
            rules.field_multiplier and "It is multiplied by 1 more than the brights dealt to the field.",
            rules.loser_pays and "The other player loses as much.",
            rules.loser_pays and rules.start_points and "The match ends when a player has no points left.",
            f"If the cards run out, {f'the dealer gets {rules.oya_ken}' if rules.oya_ken else 'nobody scores'}.",
            lucky and f"A lucky hand, dealt with {lucky}, scores at once.",
            rules.lucky_field and f"A lucky field, such as a whole month, pays the dealer {rules.lucky_field} at once.",
            f"The sake cup counts as {_CUP[rules.sake_cup]}.",
        ],
    }
    return {topic: " ".join(each for each in lines if isinstance(each, str)) for topic, lines in topics.items()}


def picture_of(yaku: Yaku, month: int, rules: Rules) -> tuple[Cards, str]:
    """The cards that show a yaku in a month, and what it takes of them: "any 5; +1 for each further one"."""
    if not yaku.is_in_pile:
        return Cards(_LUCKY_HANDS[yaku.name]), "a lucky hand: cards like these, dealt to you"
    goal = goals_of(month, rules)[yaku.name]
    cards, also, spoilers, further = map(Cards.from_bits, (goal.cards, goal.also, goal.void_with, yaku.extra_cards))
    count = _MONTHS.get(yaku.takes) or (f"any {goal.needs}" if goal.needs < len(cards) else "all of these")
    terms = [
        f"{listed(map(card_phrase, also))} and {count} others" if also else count,
        yaku.extras and f"+1 for each further {min(further).kind if further else 'one'}",
        yaku.is_sake and rules.sake_after_koikoi and f"{points_words(rules.sake_after_koikoi)} after your call",
        spoilers and f"void with {' or '.join(map(card_phrase, spoilers))}",
        yaku.needs_other_yaku and "only beside another yaku",
    ]
    shown = cards.of_month(month) if yaku.takes == ANY_MONTH else cards | also
    return shown, "; ".join(each for each in terms if isinstance(each, str))
