def worth(cards, weights):
    return sum(weights[card.kind] for card in cards)
