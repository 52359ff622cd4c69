/* Shortens the names of runs or tags by the words that all of them begin or end with. */
#ifndef TFEV_CHART_SHARED_WORDS_H
#define TFEV_CHART_SHARED_WORDS_H

#include "base/str.h"

/* Start it zeroed. It borrows from the first name. */
struct tfev_shared_words {
	size_t name_count, shortest;
	struct tfev_str start, end; /* What all names begin with and end with. */
	bool number_follows;        /* In some name, a number comes right after `start`. */
};

void tfev_shared_words_add(struct tfev_shared_words *shared, struct tfev_str name);

/* After the last name. Cuts `start` and `end` back to whole words, which leave something of each name. A
 * number stays with the word before it, so "a/lr_0.1_bs_8" and "a/lr_0.2_bs_8" become "lr_0.1" and "lr_0.2".
 */
void tfev_shared_words_finish(struct tfev_shared_words *shared);

/* The name without the shared words. A name that lacks them stays whole. */
struct tfev_str tfev_shared_words_drop(const struct tfev_shared_words *shared, struct tfev_str name);

#endif
