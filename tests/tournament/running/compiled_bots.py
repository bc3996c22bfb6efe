"""numba bots, of which three misbehave in seat 0."""

from koikoi import compiled as k


@k.policy
def sound(view, legal, rules, stream):
    return k.first_index(legal)


@k.policy
def illegal(view, legal, rules, stream):
    return 60 if view.player == 0 else k.first_index(legal)


@k.policy
def spinning(view, legal, rules, stream):
    while view.player == 0 and k.next_word(stream) != 1:
        pass
    return k.first_index(legal)


@k.policy
def raising(view, legal, rules, stream):
    if view.player == 0:
        raise ValueError("no move")
    return k.first_index(legal)


class Sound(k.NumbaStrategy):
    choose = sound


class Illegal(k.NumbaStrategy):
    choose = illegal


class Spinning(k.NumbaStrategy):
    choose = spinning


class Raising(k.NumbaStrategy):
    choose = raising
