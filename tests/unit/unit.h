/* What the unit tests share. Each is a cmocka program that runs from the repository's root. */
#ifndef REMGUARD_UNIT_H
#define REMGUARD_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "remguard/base/text.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* A number below `limit`, from a generator whose whole state is the seed. */
static inline uint32_t draw(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

#endif
