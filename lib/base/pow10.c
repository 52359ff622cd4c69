/* 10^n and 5^n have the same leading bits, so the table comes from multiplying and dividing one long integer
 * by five. That takes some twenty microseconds. */
#include "base/pow10.h"

#include "base/compiler.h"

#define LIMBS 32 /* 2^1023 / 5^330 still has well over 128 bits. */

struct tfev_u128 tfev_pow10_table[TFEV_POW10_MAX - TFEV_POW10_MIN + 1];

struct long_integer {
	uint32_t limbs[LIMBS]; /* Least significant first. */
	int top;               /* The highest limb that is not 0; at least 4. */
};

static struct tfev_u128 leading_bits(const struct long_integer *number)
{
	const uint32_t *top = &number->limbs[number->top];
	int shift = __builtin_clz(*top);
	uint64_t words[4];

	for (int i = 0; i < 4; i++)
		words[i] = ((uint64_t)top[-i] << 32 | top[-i - 1]) << shift >> 32;
	return (struct tfev_u128){words[0] << 32 | words[1], words[2] << 32 | words[3]};
}

static void multiply_by_five(struct long_integer *number)
{
	uint64_t carry = 0;

	for (int i = 0; i <= number->top; i++) {
		carry += (uint64_t)number->limbs[i] * 5;
		number->limbs[i] = (uint32_t)carry;
		carry >>= 32;
	}
	if (carry)
		number->limbs[++number->top] = (uint32_t)carry;
}

static void divide_by_five(struct long_integer *number)
{
	uint64_t rest = 0;

	for (int i = number->top; i >= 0; i--) {
		rest = rest << 32 | number->limbs[i];
		number->limbs[i] = (uint32_t)(rest / 5);
		rest %= 5;
	}
	if (!number->limbs[number->top])
		number->top--;
}

TFEV_AT_STARTUP static void fill_table(void)
{
	struct long_integer rising = {.limbs[4] = 1, .top = 4};
	struct long_integer falling = {.limbs[LIMBS - 1] = UINT32_C(1) << 31, .top = LIMBS - 1};

	for (int exponent = 0; exponent <= TFEV_POW10_MAX; exponent++) {
		tfev_pow10_table[exponent - TFEV_POW10_MIN] = leading_bits(&rising);
		multiply_by_five(&rising);
	}
	for (int exponent = -1; exponent >= TFEV_POW10_MIN; exponent--) {
		divide_by_five(&falling);
		tfev_pow10_table[exponent - TFEV_POW10_MIN] = leading_bits(&falling);
	}
}
