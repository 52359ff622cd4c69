/* Finds the step in a file's name, as in DumpTensor-120.npz, or in a folder's, as in checkpoint-500. Private
 * to lib/source. */
#ifndef TFEV_SOURCE_NUMBERING_H
#define TFEV_SOURCE_NUMBERING_H

#include "base/error.h"
#include "base/optional.h"
#include "base/str.h"

struct tfev_numbered {
	struct tfev_str stem;
	bool is_tag;            /* The stem names an array, so that the 1 of "fc1" is no step. */
	struct tfev_str folder; /* The path of the folder that the file is in. */

	struct tfev_optional_integer step;
	bool step_is_from_folder;
	struct tfev_str before, after; /* What is left of the stem without the step. */
};

/* Completes names that have `stem` and `is_tag` set. Either all get a step, or none does. */
void tfev_number_names(struct tfev_numbered *names, size_t count);

/* Then takes the steps from `folder`, if the names gave none, or the same one to files in different folders.
 */
TFEV_MUST_USE enum tfev_status tfev_number_folders(struct tfev_numbered *names, size_t count,
                                                   struct tfev_error *err);

#endif
