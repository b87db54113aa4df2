/* Ordinary hand-written C for three card procedures: xoshiro256++, Lemire's
 * unbiased bounded integers, and a full Fisher-Yates shuffle for every game.
 *
 * speed.py builds and runs this as the yardstick. By hand:
 *
 *   cc -O3 -march=native -o baseline baseline.c
 *   ./baseline one-handed|kruskal|kruskal-ten TRIALS SEED
 *
 * A card is 0..51, with suit = card & 3 and rank = card >> 2 (ace is 0).
 */
#define _POSIX_C_SOURCE 199309L
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct { uint64_t s[4]; } Rng;

static Rng seeded(uint64_t seed) { /* splitmix64 */
    Rng r;
    for (int i = 0; i < 4; i++) {
        uint64_t z = (seed += 0x9e3779b97f4a7c15);
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        r.s[i] = z ^ (z >> 31);
    }
    return r;
}

static inline uint64_t rotl(uint64_t x, int k) { return (x << k) | (x >> (64 - k)); }

static inline uint64_t next(Rng *r) { /* xoshiro256++ */
    uint64_t *s = r->s, out = rotl(s[0] + s[3], 23) + s[0], t = s[1] << 17;
    s[2] ^= s[0]; s[3] ^= s[1]; s[1] ^= s[2]; s[0] ^= s[3];
    s[2] ^= t; s[3] = rotl(s[3], 45);
    return out;
}

static inline uint32_t below(Rng *r, uint32_t n) { /* uniform on 0..n-1 */
    uint64_t m = (next(r) >> 32) * n;
    if ((uint32_t)m < n) {
        uint32_t threshold = -n % n;
        while ((uint32_t)m < threshold) m = (next(r) >> 32) * n;
    }
    return m >> 32;
}

static inline void shuffle(Rng *r, uint8_t *deck) {
    for (int i = 51; i > 0; i--) {
        uint32_t j = below(r, i + 1);
        uint8_t t = deck[i]; deck[i] = deck[j]; deck[j] = t;
    }
}

/* One-handed solitaire: the number of cards left in the hand. */
static inline int one_handed(const uint8_t *deck) {
    uint8_t hand[52];
    int n = 0;
    for (int i = 0; i < 52; i++) {
        hand[n++] = deck[i];
        while (n > 3) {
            uint8_t a = hand[n - 1], b = hand[n - 4];
            if ((a & 3) == (b & 3)) { hand[n - 3] = a; n -= 2; }
            else if ((a >> 2) == (b >> 2)) n -= 4;
            else break;
        }
    }
    return n;
}

/* Kruskal count from position p, court cards counting 5: the last card reached. */
static inline int walk(const uint8_t *deck, int p) {
    static const uint8_t step[13] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5, 5, 5};
    int card;
    do { card = deck[p]; p += step[card >> 2]; } while (p < 52);
    return card;
}

/* Two walkers, each starting at one of the first ten cards: 1 if they end together. */
static inline int kruskal(Rng *r, const uint8_t *deck) {
    int a = walk(deck, below(r, 10));
    int b = walk(deck, below(r, 10));
    return a == b;
}

/* All ten starts: how many of the 100 ordered pairs end together. */
static inline int kruskal_ten(const uint8_t *deck) {
    uint8_t ended[52] = {0};
    int pairs = 0;
    for (int p = 0; p < 10; p++) pairs += 2 * ended[walk(deck, p)]++ + 1;
    return pairs;
}

enum { ONE_HANDED, KRUSKAL, KRUSKAL_TEN, GAMES };

static void play(int game, uint64_t trials, uint64_t seed, uint64_t *hist);

#ifndef OWN_PLAY /* limit.c brings its own */
static void play(int game, uint64_t trials, uint64_t seed, uint64_t *hist) {
    Rng rng = seeded(seed);
    uint8_t deck[52];
    for (int i = 0; i < 52; i++) deck[i] = i;
    for (uint64_t t = 0; t < trials; t++) {
        shuffle(&rng, deck);
        hist[game == ONE_HANDED ? one_handed(deck)
             : game == KRUSKAL  ? kruskal(&rng, deck)
                                : kruskal_ten(deck)]++;
    }
}
#endif

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static int parse(const char *text, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno;
}

int main(int argc, char **argv) {
    static const char *names[GAMES] = {"one-handed", "kruskal", "kruskal-ten"};
    uint64_t trials, seed, hist[101] = {0};
    int game = 0;
    while (argc == 4 && game < GAMES && strcmp(argv[1], names[game])) game++;
    if (argc != 4 || game == GAMES || !parse(argv[2], &trials) || !trials || !parse(argv[3], &seed)) {
        fprintf(stderr, "usage: baseline one-handed|kruskal|kruskal-ten TRIALS SEED\n");
        return 2;
    }

    double start = now();
    play(game, trials, seed, hist);
    printf("games/s %.0f\n", trials / (now() - start));

    double total = 0;
    for (int k = 0; k <= 100; k++) total += (double)k * hist[k];
    double wins = game == ONE_HANDED ? hist[0] : game == KRUSKAL ? total : total / 100;
    printf("probability %.8f\nhistogram", wins / trials);
    for (int k = 0; k <= 100; k++)
        if (hist[k]) printf(" %d:%" PRIu64, k, hist[k]);
    printf("\n");
    return 0;
}
