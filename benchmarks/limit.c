/* The three games of baseline.c in AVX2, each written by hand with tricks of its own: the limit to aim at.
 * There are 32 games at a time, one in each byte lane. It is built and run as baseline.c is.
 */
#define OWN_PLAY
#include "baseline.c"
#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 64")
#define SELECT(mask, a, b) ((Bytes)_mm256_blendv_epi8((__m256i)(b), (__m256i)(a), (__m256i)(mask)))
#define ANY(mask) _mm256_movemask_epi8((__m256i)(mask))

typedef uint64_t Words __attribute__((vector_size(32)));
typedef signed char Bytes __attribute__((vector_size(32)));
typedef struct { Words s[4]; __m256i rejected[2]; } Dealer;

static const Bytes ZERO = {0};
static uint16_t thresholds[53];

INLINE __m256i next_words(Dealer *d) {
    Words *s = d->s, a = s[0] + s[3], out = (a << 23 | a >> 41) + s[0], t = s[1] << 17;
    s[2] ^= s[0]; s[3] ^= s[1]; s[1] ^= s[2]; s[0] ^= s[3];
    s[2] ^= t; s[3] = s[3] << 45 | s[3] >> 19;
    return (__m256i)out;
}

/* Lemire's method on 16 bits. A lane with any rejected word is dropped whole, which is exact. */
INLINE Bytes lanes_below(Dealer *d, int n) {
    __m256i size = _mm256_set1_epi16(n), least = _mm256_set1_epi16(thresholds[n]);
    __m256i x = next_words(d), y = next_words(d);
    d->rejected[0] |= _mm256_subs_epu16(least, _mm256_mullo_epi16(x, size));
    d->rejected[1] |= _mm256_subs_epu16(least, _mm256_mullo_epi16(y, size));
    return (Bytes)_mm256_packus_epi16(_mm256_mulhi_epu16(x, size), _mm256_mulhi_epu16(y, size));
}

/* A Lehmer code: card i is its own digit, moved up by each later digit that is not above it. */
INLINE void deal(Dealer *d, Bytes *deck) {
    Bytes code[52];
    code[0] = ZERO;
    for (int i = 1; i < 52; i++) code[i] = lanes_below(d, i + 1);
    for (int i = 0; i < 52; i += 4) {
        Bytes a = code[i], b = code[i + 1], c = code[i + 2], e = code[i + 3], l;
        l = code[i + 1] - 1; a -= a > l;
        l = code[i + 2] - 1; a -= a > l; b -= b > l;
        l = code[i + 3] - 1; a -= a > l; b -= b > l; c -= c > l;
        for (int j = i + 4; j < 52; j += 4) {
            UNROLL for (int u = 0; u < 4; u++) {
                l = code[j + u] - 1; a -= a > l; b -= b > l; c -= c > l; e -= e > l;
            }
        }
        deck[i] = a; deck[i + 1] = b; deck[i + 2] = c; deck[i + 3] = e;
    }
}

/* Each new card's whole cascade of discards is found first, and the row is then shifted once. */
INLINE Bytes lanes_one_handed(const Bytes *deck) {
    Bytes buffer[52 + 32], *row = buffer + 32, left = ZERO + 52, none = ZERO + (-128);
    for (int i = 0; i < 32; i++) buffer[i] = none;
    row[0] = deck[0]; row[1] = deck[1]; row[2] = deck[2];
    for (int t = 3; t < 52; t++) {
        Bytes card = deck[t], going = ZERO - 1, same_rank = ZERO, pairs = ZERO;
        const Bytes *other = row + t - 3;
#define SCAN { Bytes x = card ^ *other; other -= 2; same_rank |= going & ((x & -4) == 0); \
               going &= (x & -125) == 0; pairs -= going; }
        SCAN SCAN SCAN SCAN SCAN
        while (ANY(going)) SCAN
        pairs -= same_rank + same_rank;
        left -= pairs + pairs;
        row[t] = card;
        Bytes by_two = (Bytes)((Words)pairs << 7), by_four = (Bytes)((Words)pairs << 6);
        Bytes a = none, b = none, e = none, f = none, u = none, w = none;
        for (int i = t & 1 ? 0 : -1; i < t; i += 2) {
            Bytes x = row[i], y = row[i + 1], x1 = SELECT(by_two, u, x), y1 = SELECT(by_two, w, y);
            u = x; w = y;
            row[i] = SELECT(by_four, a, x1); row[i + 1] = SELECT(by_four, b, y1);
            a = e; b = f; e = x1; f = y1;
        }
        for (Bytes more = pairs > 3; ANY(more); pairs -= more & 4, more = pairs > 3)
            for (int i = t; i >= 0; i--) row[i] = SELECT(more, row[i - 8], row[i]);
        row[t] = SELECT(same_rank, row[t], card);
    }
    return left;
}

INLINE Bytes step_of(Bytes card) {
    Bytes rank = (Bytes)((Words)card >> 2) & 15;
    return SELECT(rank > 9, ZERO + 5, rank + 1);
}

INLINE Bytes lanes_kruskal(const Bytes *deck, Bytes a, Bytes b) {
    Bytes last_a = ZERO, last_b = ZERO, place = ZERO;
    for (int p = 0; p < 52; p++, place += 1) {
        Bytes step = step_of(deck[p]), x = a == place, y = b == place;
        a += x & step; b += y & step;
        if (p >= 42) { last_a = SELECT(x, place, last_a); last_b = SELECT(y, place, last_b); }
    }
    return -(last_a == last_b);
}

/* Where a walk from each place ends, worked out from the bottom of the deck up. */
INLINE Bytes lanes_kruskal_ten(const Bytes *deck) {
    Bytes ends[64], pairs = ZERO;
    UNROLL for (int p = 51; p >= 0; p--) {
        Bytes step = step_of(deck[p]), end = ZERO + (signed char)p;
        UNROLL for (int k = 1; k <= 10; k++)
            if (p + k < 52) end = SELECT(step == (signed char)k, ends[p + k], end);
        ends[p] = end;
    }
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < i; j++) pairs -= ends[i] == ends[j];
    return pairs + pairs + 10;
}

INLINE void play_one(const int game, uint64_t trials, uint64_t seed, uint64_t *restrict hist) {
    Dealer d;
    Rng seeds = seeded(seed);
    for (int lane = 0; lane < 4; lane++) {
        Rng stream = seeded(next(&seeds));
        for (int i = 0; i < 4; i++) d.s[i][lane] = stream.s[i];
    }
    while (trials) {
        Bytes deck[52], outcomes;
        d.rejected[0] = d.rejected[1] = _mm256_setzero_si256();
        deal(&d, deck);
        if (game == KRUSKAL) {
            Bytes a = lanes_below(&d, 10), b = lanes_below(&d, 10);
            outcomes = lanes_kruskal(deck, a, b);
        } else {
            outcomes = game == ONE_HANDED ? lanes_one_handed(deck) : lanes_kruskal_ten(deck);
        }
        unsigned fair = ANY((Bytes)_mm256_packus_epi16(d.rejected[0], d.rejected[1]) == 0);
        uint8_t each[32];
        memcpy(each, &outcomes, 32);
        if (trials >= 32) {
            for (int lane = 0; lane < 32; lane++) hist[each[lane]] += fair >> lane & 1;
            trials -= __builtin_popcount(fair);
        } else {
            for (int lane = 0; lane < 32 && trials; lane++)
                if (fair >> lane & 1) hist[each[lane]]++, trials--;
        }
    }
}

static void play(int game, uint64_t trials, uint64_t seed, uint64_t *hist) {
    for (int n = 1; n < 53; n++) thresholds[n] = 65536 % n;
    if (game == ONE_HANDED) play_one(ONE_HANDED, trials, seed, hist);
    else if (game == KRUSKAL) play_one(KRUSKAL, trials, seed, hist);
    else play_one(KRUSKAL_TEN, trials, seed, hist);
}
