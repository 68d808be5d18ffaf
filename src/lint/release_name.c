/* helm-controller shortens a long release name with SHA-256, which none of our libraries has. */
#include <math.h>

#include "remguard/chart.h"

enum { LONGEST_NAME = 53, KEPT_OF_A_LONG_NAME = 40, BLOCK_SIZE = 64, ROUNDS = 64, STATE_WORDS = 8 };

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word >> bits | word << (32 - bits);
}

static uint32_t fraction_bits(double root)
{
    return (uint32_t)((root - floor(root)) * 4294967296.0);
}

/* FIPS 180-4 takes its constants from the roots of the first primes. */
static void derive_constants(uint32_t *state, uint32_t *constants)
{
    for (unsigned number = 2, found = 0; found < ROUNDS; number++) {
        unsigned divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (found < STATE_WORDS)
            state[found] = fraction_bits(sqrt(number));
        constants[found++] = fraction_bits(cbrt(number));
    }
}

static void absorb(uint32_t *state, const uint32_t *constants, const unsigned char *block)
{
    uint32_t w[ROUNDS], v[STATE_WORDS];
    for (size_t i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (size_t i = 16; i < ROUNDS; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    memcpy(v, state, sizeof v);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]),
                 majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        uint32_t mixed =
            v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) + choice + constants[i] + w[i];
        memmove(v + 1, v, sizeof v - sizeof *v);
        v[4] += mixed;
        v[0] = mixed + (rotate(v[1], 2) ^ rotate(v[1], 13) ^ rotate(v[1], 22)) + majority;
    }
    for (size_t i = 0; i < STATE_WORDS; i++)
        state[i] += v[i];
}

static const char *shortened(Arena *arena, const char *name)
{
    size_t length = strlen(name), padded = (length + 8) / BLOCK_SIZE * BLOCK_SIZE + BLOCK_SIZE;
    unsigned char *message = memcpy(ARENA_NEW(arena, unsigned char, padded), name, length + 1);
    message[length] = 0x80;
    for (size_t i = 0; i < 8; i++)
        message[padded - 1 - i] = (unsigned char)((uint64_t)length * 8 >> 8 * i);
    uint32_t state[STATE_WORDS], constants[ROUNDS];
    derive_constants(state, constants);
    for (size_t offset = 0; offset < padded; offset += BLOCK_SIZE)
        absorb(state, constants, message + offset);
    return arena_format(arena, "%.*s-%08x%04x", KEPT_OF_A_LONG_NAME, name, state[0], state[1] >> 16);
}

const char *helm_release_name(Arena *arena, const Release *release)
{
    const Spec *spec = &release->spec;
    const char *name = *spec->release_name ? spec->release_name : release->name;
    if (!*spec->release_name && *spec->target_namespace)
        name = arena_format(arena, "%s-%s", spec->target_namespace, release->name);
    return strlen(name) > LONGEST_NAME ? shortened(arena, name) : name;
}
