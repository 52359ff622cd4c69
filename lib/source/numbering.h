/* Finds the step in a file's name, as in DumpTensor-120.npz. Private to lib/source. */
#ifndef TFEV_SOURCE_NUMBERING_H
#define TFEV_SOURCE_NUMBERING_H

#include "base/optional.h"
#include "base/str.h"

struct tfev_numbered {
	struct tfev_str stem;
	bool is_tag; /* The stem names an array, so that the 1 of "fc1" is no step. */

	struct tfev_optional_integer step;
	struct tfev_str before, after; /* What is left of the stem without the step. */
};

/* Completes names that have `stem` and `is_tag` set. Either all get a step, or none does. */
void tfev_number_names(struct tfev_numbered *names, size_t count);

#endif
