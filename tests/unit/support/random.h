/* Random input for property tests. Every run of a program gets the same sequence, unless the environment
 * variable TFEV_TEST_SEED names another. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include "base/buf.h"

uint64_t random_bits(void);
size_t random_below(size_t bound);
bool one_in(size_t times);

/* From 0 up to 1. */
double random_share(void);

/* Every length in bits is as likely as any other. */
uint64_t random_magnitude(void);

void add_random_bytes(struct tfev_buf *out, size_t count);
void add_random_text(struct tfev_buf *out, size_t count, const char *alphabet);

/* Changes, drops or doubles one byte, or cuts off the end. */
void mutate(struct tfev_buf *bytes);

#define RANDOM_OF(table) ((table)[random_below(TFEV_COUNT(table))])

#endif
