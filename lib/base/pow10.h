/* The powers of ten, which number printing and parsing share. */
#ifndef TFEV_BASE_POW10_H
#define TFEV_BASE_POW10_H

#include <stdint.h>

struct tfev_u128 {
	uint64_t high, low;
};

#define TFEV_POW10_MIN (-330)
#define TFEV_POW10_MAX 330
#define TFEV_POW10_LAST_EXACT 55 /* 10^0 to 10^55 lose nothing in 128 bits. */

extern struct tfev_u128 tfev_pow10_table[TFEV_POW10_MAX - TFEV_POW10_MIN + 1];

/* The powers that a double holds exactly. */
static const double tfev_exact_pow10[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* 10^exponent, shifted until its top bit is set and rounded down. */
static inline struct tfev_u128 tfev_pow10(int exponent)
{
	return tfev_pow10_table[exponent - TFEV_POW10_MIN];
}

/* floor(log2(10^exponent)), exact over the table's range. */
static inline int tfev_log2_pow10(int exponent)
{
	return (exponent * 1741647) >> 19;
}

static inline struct tfev_u128 tfev_multiply(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
	__uint128_t product = (__uint128_t)a * b;

	return (struct tfev_u128){(uint64_t)(product >> 64), (uint64_t)product};
#else
	uint64_t middle = (a >> 32) * (uint32_t)b + (((uint64_t)(uint32_t)a * (uint32_t)b) >> 32);
	uint64_t other = (uint32_t)a * (b >> 32) + (uint32_t)middle;

	return (struct tfev_u128){(a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32), a * b};
#endif
}

#endif
