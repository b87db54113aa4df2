"""The benchmark's three games as one would write them in plain Python, with no library."""

import random

DECK = [(rank, suit) for rank in range(1, 14) for suit in range(4)]
STEPS = [rank if rank <= 10 else 5 for rank, _ in DECK]


def one_handed():
    deck, row = DECK.copy(), []
    random.shuffle(deck)
    for card in deck:
        row.append(card)
        while len(row) >= 4:
            if row[-4][0] == row[-1][0]:
                del row[-4:]
            elif row[-4][1] == row[-1][1]:
                del row[-3:-1]
            else:
                break
    return len(row)


def last_key(steps, place):
    while place + steps[place] < 52:
        place += steps[place]
    return place


def kruskal_walks():
    steps = STEPS.copy()
    random.shuffle(steps)
    return last_key(steps, random.randrange(10)) == last_key(steps, random.randrange(10))


def kruskal_ten():
    steps = STEPS.copy()
    random.shuffle(steps)
    ends = [last_key(steps, start) for start in range(10)]
    return sum(map(ends.count, ends)) / 100
