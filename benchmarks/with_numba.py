"""The benchmark's three games as one would write them for numba. A card is rank * 4 + suit."""

import numpy as np
from numba import njit

STEPS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5, 5, 5])


@njit
def shuffle(deck):
    for i in range(51, 0, -1):
        j = np.random.randint(0, i + 1)
        deck[i], deck[j] = deck[j], deck[i]


@njit
def last_key(deck, place):
    while place + STEPS[deck[place] >> 2] < 52:
        place += STEPS[deck[place] >> 2]
    return place


@njit
def one_handed(trials):
    counts, deck, row = np.zeros(101, np.int64), np.arange(52), np.zeros(52, np.int64)
    for _ in range(trials):
        shuffle(deck)
        n = 0
        for card in deck:
            row[n] = card
            n += 1
            while n >= 4:
                if row[n - 1] >> 2 == row[n - 4] >> 2:
                    n -= 4
                elif row[n - 1] & 3 == row[n - 4] & 3:
                    row[n - 3] = row[n - 1]
                    n -= 2
                else:
                    break
        counts[n] += 1
    return counts


@njit
def kruskal_walks(trials):
    counts, deck = np.zeros(101, np.int64), np.arange(52)
    for _ in range(trials):
        shuffle(deck)
        yours, mine = last_key(deck, np.random.randint(0, 10)), last_key(deck, np.random.randint(0, 10))
        counts[int(yours == mine)] += 1
    return counts


@njit
def kruskal_ten(trials):
    counts, deck, ended = np.zeros(101, np.int64), np.arange(52), np.zeros(52, np.int64)
    for _ in range(trials):
        shuffle(deck)
        ended[:] = pairs = 0
        for start in range(10):
            end = last_key(deck, start)
            pairs += 2 * ended[end] + 1
            ended[end] += 1
        counts[pairs] += 1
    return counts
