"""Koi-Koi in plain Python with sets: a second opinion on the compiled engine, with which it shares nothing.

A card is its name ("8a"). Rules are a dict as `Rules.to_dict` gives it, so a house rule may be absent. An action is a
pair of a verb and a card, or of a verb and None.
"""

import random
from collections import Counter

DECK = [f"{month}{letter}" for month in range(1, 13) for letter in "abcd"]
ORDER = {card: place for place, card in enumerate(DECK)}
MONTH = {card: int(card[:-1]) for card in DECK}

CUP, RAIN_MAN = "9a", "11a"
BRIGHTS = {"1a", "3a", "8a", "11a", "12a"}
DRY = BRIGHTS - {RAIN_MAN}
ANIMALS = {"2a", "4a", "5a", "6a", "7a", "8b", "9a", "10a", "11b"}
BOAR_DEER_BUTTERFLIES = {"6a", "7a", "10a"}
POETRY = {"1b", "2b", "3b"}
BLUE = {"6b", "9b", "10b"}
RIBBONS = POETRY | BLUE | {"4b", "5b", "7b", "11c"}
PLAINS = set(DECK) - BRIGHTS - ANIMALS - RIBBONS

CLASSIC = {
    "months": 12, "koikoi_limit": 1, "koikoi_shared": False, "koikoi_bonus": False,
    "double_from": 8, "double_after_koikoi": True, "oya_ken": 0, "exhausted_passes_deal": False,
    "field_multiplier": False, "forced_match": False, "blind_match": False,
    "sake_cup": "both", "sake_after_koikoi": 0, "stack_counts": True, "stack_ribbon_sets": False, "set_extras": True,
    "redeal_field_pairs": True, "redeal_teshi": False, "start_points": 0, "loser_pays": False,
    "yaku": {
        "goko": 10, "shiko": 8, "ame-shiko": 7, "sanko": 5, "hanami-zake": 5, "tsukimi-zake": 5, "ino-shika-cho": 5,
        "aka-tan": 5, "ao-tan": 5, "aka-ao-tan": 10, "tane": 1, "tan": 1, "kasu": 1, "tsukifuda": 4,
        "teshi": 6, "kuttsuki": 6,
    },
}  # fmt: skip
NINTENDO = CLASSIC | {
    "double_from": 7, "stack_counts": False, "koikoi_shared": True, "exhausted_passes_deal": True,
    "yaku": CLASSIC["yaku"] | {"tsukifuda": 0},
}  # fmt: skip
KOIKOI_JAPAN = CLASSIC | {
    "months": 8, "start_points": 30, "loser_pays": True, "redeal_teshi": True, "redeal_field_pairs": False,
    "set_extras": False, "stack_ribbon_sets": True, "sake_after_koikoi": 3, "koikoi_limit": "unlimited",
    "koikoi_bonus": True, "double_from": 0, "double_after_koikoi": False, "oya_ken": 1,
    "yaku": CLASSIC["yaku"] | {"hanami-zake": 1, "tsukimi-zake": 1, "tsukifuda": 0, "teshi": 0, "kuttsuki": 0},
}  # fmt: skip
PRESETS = {"classic": CLASSIC, "nintendo": NINTENDO, "koikoi-japan": KOIKOI_JAPAN}


def in_order(cards):
    return sorted(cards, key=ORDER.get)


def best(*choices):
    """Of tables of yaku that exclude each other, the one that scores most, and the first of equals."""
    return max(choices, key=lambda table: sum(table.values()))


def yaku_of(pile, rules, month=None, calls=0):
    """The yaku that a pile holds, with their points."""
    roles = {"animal": [{"animal"}], "either": [{"animal"}, {"plain"}], "both": [{"animal", "plain"}]}
    return best(*(choose_yaku(held_yaku(pile, cup, rules, month, calls), rules) for cup in roles[rules["sake_cup"]]))


def table_of(name, rules):
    return rules.get("yaku_tables", {}).get(name, {})


def held_yaku(pile, cup_is, rules, month, calls):
    """Each yaku as if there were no other."""
    animals = ANIMALS if "animal" in cup_is else ANIMALS - {CUP}
    plains = PLAINS | {CUP} if "plain" in cup_is else PLAINS
    counts = {"ame-shiko": (DRY, 3), "sanko": (DRY, 3), "tane": (animals, 5), "tan": (RIBBONS, 5), "kasu": (plains, 10)}
    sets = {"ino-shika-cho": (BOAR_DEER_BUTTERFLIES, animals), "aka-tan": (POETRY, RIBBONS)}
    sets |= {"ao-tan": (BLUE, RIBBONS), "aka-ao-tan": (POETRY | BLUE, RIBBONS)}
    others = {"goko": BRIGHTS, "shiko": DRY, "hanami-zake": {"3a", CUP}, "tsukimi-zake": {"8a", CUP}}
    held = {}
    for name, points in rules["yaku"].items():
        table = table_of(name, rules)
        if not points or name in ("teshi", "kuttsuki") or pile & set(table.get("void_with", "").split()):
            continue
        if name in ("hanami-zake", "tsukimi-zake") and calls:
            points = rules["sake_after_koikoi"] or points
        if name == "tsukifuda":
            whole = [each for each, number in Counter(MONTH[card] for card in pile).items() if number == 4]
            held[name] = points * (len(whole) if table.get("any_month") else month in whole)
            continue
        cards, needs = counts.get(name) or (sets[name][0] if name in sets else others.get(name), None)
        kind = sets[name][1] if name in sets else set()
        if "cards" in table:
            cards, kind = set(table["cards"].split()), ANIMALS if kind else kind
        needs = table.get("needs", needs or len(cards))
        if len(pile & cards) >= needs and (name != "ame-shiko" or RAIN_MAN in pile | cards):
            further = len(pile & (cards | kind if needs == len(cards) else cards)) - needs
            by_default = rules["set_extras"] if name in sets else name in ("tane", "tan", "kasu")
            held[name] = points + further * table.get("extras", by_default)
    return {name: points for name, points in held.items() if points}


def choose_yaku(held, rules):
    """Those that score together."""
    if all(table_of(name, rules).get("needs_other_yaku") for name in held):
        return {}
    rest = dict(held)

    def take(*names):
        return [{name: rest.pop(name)} if name in rest else {} for name in names]

    def beside(sets, counted):
        return sets | counted if rules["stack_counts"] else best(sets, counted)

    bright = best(*take("goko", "shiko", "ame-shiko", "sanko"))
    six, red, blue = take("aka-ao-tan", "aka-tan", "ao-tan")
    ribbon_sets = best(six, red, blue) if six and not rules["stack_ribbon_sets"] else six | red | blue
    return bright | beside(*take("ino-shika-cho", "tane")) | beside(ribbon_sets, *take("tan")) | rest


def shape(cards):
    return sorted(Counter(MONTH[card] for card in cards).values())


def lucky_points(hand, rules):
    if 4 in shape(hand):
        return rules["yaku"]["teshi"]
    return rules["yaku"]["kuttsuki"] if shape(hand) == [2, 2, 2, 2] else 0


def is_misdealt(field, rules):
    return (
        4 in shape(field)
        or (rules["redeal_field_pairs"] and shape(field) == [2, 2, 2, 2])
        or (rules.get("redeal_field_triple") and 3 in shape(field))
    )


def must_redeal(hands, field, rules):
    if is_misdealt(field, rules):
        return not rules.get("lucky_field")
    return any(
        (rules["redeal_teshi"] and 4 in shape(hand)) or (rules.get("redeal_kuttsuki") and shape(hand) == [2, 2, 2, 2])
        for hand in hands
    )


def deal(rng, rules):
    """Both hands, the field, and the stock with its top card first."""
    while True:
        cards = rng.sample(DECK, len(DECK))
        hands, field = [cards[:8], cards[8:16]], cards[16:24]
        if not must_redeal(hands, field, rules):
            return hands, field, cards[24:]


class Round:
    def __init__(self, rules, month, dealer, hands, field, stock):
        self.rules, self.month, self.dealer, self.player = rules, month, dealer, dealer
        self.hands, self.field, self.stock = [set(hand) for hand in hands], set(field), list(stock)
        self.piles, self.calls, self.called_on = [set(), set()], [0, 0], [0, 0]
        self.multiplier = 1 + len(self.field & BRIGHTS) if rules["field_multiplier"] else 1
        self.step, self.pending, self.total_before = "play", None, 0
        self.ending, self.winner, self.points = None, None, [lucky_points(hand, rules) for hand in self.hands]
        self.lucky_field = bool(rules.get("lucky_field") and is_misdealt(field, rules))
        if self.lucky_field:
            self.points = [rules["lucky_field"] * (player == dealer) for player in range(2)]
        if any(self.points):
            self.ending = "lucky"
            self.winner = None if all(self.points) else self.points.index(max(self.points))

    def matches(self, card):
        return {other for other in self.field if MONTH[other] == MONTH[card]}

    def yaku(self, player):
        return yaku_of(self.piles[player], self.rules, self.month, self.calls[player])

    def total(self, player):
        return sum(self.yaku(player).values())

    def stop_points(self, player):
        points, calls = self.total(player), self.calls[player]
        if self.rules["koikoi_bonus"]:
            points = points + calls if calls <= 3 else points * (calls - 2)
        if 0 < self.rules["double_from"] <= points:
            points *= 2
        if self.rules["double_after_koikoi"] and self.calls[1 - player]:
            points *= 2
        counted = {"none": 0, "own": calls, "opponent": self.calls[1 - player], "both": sum(self.calls)}
        factor = 1 + counted[self.rules.get("call_multiplier", "none")]
        return points * min(factor, self.rules.get("max_call_multiplier") or factor) * self.multiplier

    def legal_actions(self):
        if self.ending:
            return []
        if self.step == "play":
            hand = self.hands[self.player]
            forced = {card for card in hand if self.matches(card)} if self.rules["forced_match"] else set()
            return [("play", card) for card in in_order(forced or hand)]
        if self.step in ("pick for played", "pick for drawn"):
            return [("pick", card) for card in in_order(self.matches(self.pending))]
        return [("keep", None), ("leave", None)] if self.step == "keep" else [("stop", None), ("koikoi", None)]

    def apply(self, action):
        verb, card = action
        if verb == "play":
            self.total_before = self.total(self.player)
            self.hands[self.player].remove(card)
            if len(self.matches(card)) == 2:
                self.step, self.pending = "pick for played", card
            else:
                self.place(card, self.matches(card))
                self.draw()
        elif verb == "pick":
            self.place(self.pending, {card})
            (self.draw if self.step == "pick for played" else self.count)()
        elif verb in ("keep", "leave"):
            (self.hands[self.player] if verb == "keep" else self.field).add(self.pending)
            self.count()
        elif verb == "koikoi":
            self.calls[self.player] += 1
            self.called_on[self.player] = self.total(self.player)
            self.pass_turn()
        else:
            self.stop()

    def place(self, card, captured):
        if captured:
            self.field -= captured
            self.piles[self.player] |= captured | {card}
        else:
            self.field.add(card)

    def draw(self):
        card = self.stock.pop(0)
        if len(self.matches(card)) == 2:
            self.step, self.pending = "pick for drawn", card
        elif self.rules["blind_match"] and not self.matches(card):
            self.step, self.pending = "keep", card
        else:
            self.place(card, self.matches(card))
            self.count()

    def count(self):
        self.pending = None
        if self.total(self.player) <= max(self.total_before, self.called_on[self.player]):
            self.pass_turn()
        elif self.has_a_call() and all(self.hands) and len(self.stock) >= 2:
            self.step = "decide"
        else:
            self.stop()

    def has_a_call(self):
        used = sum(self.calls) if self.rules["koikoi_shared"] else self.calls[self.player]
        return self.rules["koikoi_limit"] == "unlimited" or used < self.rules["koikoi_limit"]

    def stop(self):
        self.ending, self.winner = "stop", self.player
        self.points[self.player] = self.stop_points(self.player)

    def pass_turn(self):
        self.player, self.step = 1 - self.player, "play"
        if not self.hands[self.player] or not self.stock:
            self.ending = "exhausted"
            self.points[self.dealer] = self.rules["oya_ken"]


class Match:
    """The score between rounds: `start` a round from a deal, play it out, and `finish` it."""

    def __init__(self, rules, dealer):
        self.rules, self.dealer, self.month = rules, dealer, 1
        self.scores = [rules["start_points"]] * 2
        self.over = False

    def start(self, hands, field, stock):
        return Round(self.rules, self.month, self.dealer, hands, field, stock)

    def finish(self, played):
        for player, points in enumerate(played.points):
            self.scores[player] += points
            if self.rules["loser_pays"]:
                self.scores[1 - player] -= points
        if self.rules.get("next_dealer") == "alternate":
            self.dealer = 1 - self.dealer
        elif played.winner is not None:
            self.dealer = 1 - played.winner if self.rules.get("next_dealer") == "loser" else played.winner
        elif played.ending == "exhausted" and self.rules["exhausted_passes_deal"]:
            self.dealer = 1 - self.dealer
        self.month += 1
        self.over = self.month > self.rules["months"] or (self.rules["start_points"] > 0 and min(self.scores) <= 0)


WORTH = (
    dict.fromkeys(PLAINS, 1)
    | dict.fromkeys(ANIMALS | RIBBONS | {RAIN_MAN}, 2)
    | dict.fromkeys(BOAR_DEER_BUTTERFLIES | POETRY | BLUE, 4)
    | {"1a": 6, "12a": 6, "3a": 10, "8a": 10, CUP: 14}
)


def greedy(position):
    def value(action):
        verb, card = action
        if verb == "play":
            prizes = [WORTH[other] for other in position.matches(card)]
            return WORTH[card] + max(prizes) if prizes else -WORTH[card]
        return WORTH[card] if verb == "pick" else verb in ("stop", "leave")

    return max(position.legal_actions(), key=value)


def play_random_rounds(count, seed=0, rules=CLASSIC):
    """Deal and play `count` rounds, months in turn, with every legal action equally likely. Returns the points won."""
    rng, points = random.Random(seed), 0
    for number in range(count):
        position = Round(rules, number % 12 + 1, number % 2, *deal(rng, rules))
        while not position.ending:
            position.apply(rng.choice(position.legal_actions()))
        points += sum(position.points)
    return points
