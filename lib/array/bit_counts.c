#include "array/bit_counts.h"

#include <stdlib.h>

#define BLOCK 512

enum tfev_status tfev_bit_counts_start(struct tfev_bit_counts *patterns, enum tfev_dtype dtype,
                                       struct tfev_error *err)
{
	if (!patterns->counts)
		patterns->counts = malloc(TFEV_BIT_PATTERNS * sizeof *patterns->counts);
	if (!patterns->counts)
		return tfev_no_memory(err);
	memset(patterns->counts, 0, TFEV_BIT_PATTERNS * sizeof *patterns->counts);
	patterns->dtype = dtype;
	return TFEV_OK;
}

/* Each byte of a word has its own 256 counts, so that equal neighbours do not wait for each other. */
static void add_bytes(uint64_t *counts, const char *elements, size_t count)
{
	size_t i = 0;

	for (; i + 8 <= count; i += 8) {
		uint64_t word = tfev_load64(elements + i);

#pragma GCC unroll 8
		for (size_t lane = 0; lane < 8; lane++)
			counts[256 * lane + (word >> 8 * lane & UINT8_MAX)]++;
	}
	for (; i < count; i++)
		counts[(uint8_t)elements[i]]++;
}

static void add_halves(uint64_t *counts, const char *elements, size_t count)
{
	size_t i = 0;

	for (; i + 8 <= count; i += 8) {
		uint64_t first = tfev_load64(elements + 2 * i);
		uint64_t second = tfev_load64(elements + 2 * i + 8);

#pragma GCC unroll 4
		for (unsigned shift = 0; shift < 64; shift += 16) {
			counts[first >> shift & UINT16_MAX]++;
			counts[second >> shift & UINT16_MAX]++;
		}
	}
	for (; i < count; i++)
		counts[tfev_load16(elements + 2 * i)]++;
}

void tfev_bit_counts_add(struct tfev_bit_counts *patterns, const char *elements, size_t count)
{
	if (tfev_dtype_size(patterns->dtype) == 1)
		add_bytes(patterns->counts, elements, count);
	else
		add_halves(patterns->counts, elements, count);
}

void tfev_bit_counts_each(const struct tfev_bit_counts *patterns, tfev_counted_fn *each, void *context)
{
	double values[BLOCK];
	uint64_t times[BLOCK];
	size_t count = 0;

	for (size_t pattern = 0; pattern < TFEV_BIT_PATTERNS; pattern++) {
		if (patterns->counts[pattern] == 0)
			continue;

		const uint8_t element[2] = {(uint8_t)pattern, (uint8_t)(pattern >> 8)};

		values[count] = tfev_number_real(tfev_dtype_read(patterns->dtype, (const char *)element));
		times[count++] = patterns->counts[pattern];
		if (count == BLOCK) {
			each(context, values, times, count);
			count = 0;
		}
	}
	if (count)
		each(context, values, times, count);
}
