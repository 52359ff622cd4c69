#include "random.h"

#include <stdlib.h>

static uint64_t counter;

TFEV_AT_STARTUP static void read_seed(void)
{
	const char *seed = getenv("TFEV_TEST_SEED");

	counter = seed ? strtoull(seed, NULL, 10) : 0;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
	uint64_t bits = counter += UINT64_C(0x9E3779B97F4A7C15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
	return bits ^ bits >> 31;
}

size_t random_below(size_t bound)
{
	return bound ? (size_t)(random_bits() % bound) : 0;
}

bool one_in(size_t times)
{
	return random_below(times) == 0;
}

double random_share(void)
{
	return (double)(random_bits() >> 11) * 0x1p-53;
}

uint64_t random_magnitude(void)
{
	size_t shift = random_below(64);

	return random_bits() >> shift;
}

void add_random_bytes(struct tfev_buf *out, size_t count)
{
	for (size_t i = 0; i < count; i++)
		tfev_buf_byte(out, (char)random_bits());
}

void add_random_text(struct tfev_buf *out, size_t count, const char *alphabet)
{
	for (size_t i = 0; i < count; i++)
		tfev_buf_byte(out, alphabet[random_below(strlen(alphabet))]);
}

void mutate(struct tfev_buf *bytes)
{
	if (bytes->size == 0 || !tfev_buf_room(bytes, 1))
		return;

	size_t index = random_below(bytes->size);
	char *at = bytes->data + index;

	switch (random_below(6)) {
	case 0:
		bytes->size = index;
		break;
	case 1:
		memmove(at, at + 1, --bytes->size - index);
		break;
	case 2:
		memmove(at + 1, at, bytes->size++ - index);
		break;
	case 3:
		*at = (char)random_bits();
		break;
	default:
		*at = (char)(*at ^ 1 << random_below(8));
	}
}
