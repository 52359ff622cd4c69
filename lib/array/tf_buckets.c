#include "array/tf_buckets.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/compiler.h"
#include "base/endian.h"

#define ZERO (TFEV_TF_BUCKETS / 2) /* The bucket whose limit is 0. */
#define NO_BUCKET 0                /* No value lies below the first limit, so its count is free. */
#define BATCH 1024

/* A cell is the doubles that share sign, exponent and four more bits: too few to reach over two limits. */
#define CELL_SHIFT 48
#define CELLS (1 << (64 - CELL_SHIFT))

static pthread_once_t tables_made = PTHREAD_ONCE_INIT;
static double limits[TFEV_TF_BUCKETS];

static struct slot {
	uint64_t first_bits;
	size_t bucket;
} slot_table[TFEV_TF_SLOTS];

/* Added to a value's bits, its cell's entry leaves the slot in the place of the cell. A carry does the work
 * of comparing the value with the limit. */
static uint64_t addends[CELLS];

static void make_limits(void)
{
	double limit = 1e-12;

	/* By repeated multiplication, as TensorFlow does it; pow gives other bits. */
	for (size_t i = 1; i < ZERO; i++) {
		limits[ZERO + i] = limit;
		limits[ZERO - i] = -limit;
		limit *= 1.1;
	}
	limits[0] = -DBL_MAX;
	limits[TFEV_TF_BUCKETS - 1] = DBL_MAX;
}

/* As bits grow, values go up from 0 to infinity and NaN, and then down from -0. */
static void make_slots(void)
{
	struct slot *slot = slot_table;

	for (size_t bucket = ZERO + 1; bucket < TFEV_TF_BUCKETS; bucket++)
		*slot++ = (struct slot){tfev_double_bits(limits[bucket - 1]), bucket};
	*slot++ = (struct slot){tfev_double_bits(INFINITY), NO_BUCKET};

	*slot++ = (struct slot){tfev_double_bits(-0.0), ZERO + 1};
	for (size_t bucket = ZERO; bucket > 0; bucket--)
		*slot++ = (struct slot){tfev_double_bits(-fabs(limits[bucket])) + 1, bucket};
	*slot = (struct slot){tfev_double_bits(-INFINITY), NO_BUCKET};
}

static void make_tables(void)
{
	make_limits();
	make_slots();

	/* Each cell reckons from the last slot that begins in it, or else from its own beginning. */
	for (uint64_t cell = 0, slot = 0; cell < CELLS; cell++) {
		while (slot + 1 < TFEV_TF_SLOTS && slot_table[slot + 1].first_bits >> CELL_SHIFT == cell)
			slot++;
		addends[cell] = (slot << CELL_SHIFT) - TFEV_MAX(slot_table[slot].first_bits, cell << CELL_SHIFT);
	}
}

static TFEV_INLINE uint16_t slot_of(double value)
{
	uint64_t bits = tfev_double_bits(value);

	return (uint16_t)((bits + addends[bits >> CELL_SHIFT]) >> CELL_SHIFT);
}

/* Finds all the slots first, and fetches them four at a time: a load may have to wait until the address of
 * each earlier store is known. */
static void add_batch(uint64_t *slots, const double *values, size_t count)
{
	uint16_t found[BATCH];

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		found[i] = slot_of(values[i]);
	for (size_t i = count; i % 4; i++)
		found[i] = TFEV_TF_SLOTS - 1; /* The last slot belongs to no bucket. */
	for (size_t i = 0; i < count; i += 4) {
		uint64_t four;

		memcpy(&four, &found[i], sizeof four);
		for (unsigned shift = 0; shift < 64; shift += 16)
			slots[four >> shift & UINT16_MAX]++;
	}
}

void tfev_tf_slots_add(uint64_t slots[TFEV_TF_SLOTS], const double *values, size_t count)
{
	(void)pthread_once(&tables_made, make_tables);
	for (size_t done = 0; done < count; done += BATCH)
		add_batch(slots, values + done, TFEV_MIN(count - done, BATCH));
}

void tfev_tf_slots_add_counted(uint64_t slots[TFEV_TF_SLOTS], const double *values, const uint64_t *times,
                               size_t count)
{
	(void)pthread_once(&tables_made, make_tables);
	for (size_t i = 0; i < count; i++)
		slots[slot_of(values[i])] += times[i];
}

const double *tfev_tf_buckets_of(const uint64_t slots[TFEV_TF_SLOTS], uint64_t counts[TFEV_TF_BUCKETS])
{
	(void)pthread_once(&tables_made, make_tables);
	memset(counts, 0, TFEV_TF_BUCKETS * sizeof *counts);
	for (size_t i = 0; i < TFEV_TF_SLOTS; i++)
		counts[slot_table[i].bucket] += slots[i];
	counts[NO_BUCKET] = 0;
	return limits;
}
