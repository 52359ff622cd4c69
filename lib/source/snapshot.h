/* Files of arrays as a series: each file is a snapshot of some tensors at one step. */
#ifndef TFEV_SOURCE_SNAPSHOT_H
#define TFEV_SOURCE_SNAPSHOT_H

#include "tensor/select.h"

/* A snapshot must not move while it is open. Zeroed, it can be closed. */
struct tfev_snapshot {
	struct tfev_archive archive;
	struct tfev_subarrays subarrays;
	struct tfev_str name; /* For a picture, a sound or a nameless array: --name, or from the file's name. */
	struct tfev_optional_integer step; /* From a step array, or from the file's name. */
	const struct tfev_member *step_member;
	int64_t *steps; /* All elements of step_member. */
	size_t step_count;
	bool is_group; /* The snapshot is only those rows of one array that have one step. */

	const struct tfev_snapshot *previous; /* Under keeps_previous: the file before this one, or NULL. */
};

struct tfev_snapshot_reader {
	struct tfev_selector selector;
	bool as_pictures, as_sounds; /* Files of that kind are accepted too. */
	bool step_is_given;          /* --step is given, so no step is looked for. */
	bool numbers_any_file; /* The name of any file may have the step, and not only that of an npz file. */
	bool keeps_previous;
	bool leaves_out_copies; /* Such as last.ckpt, if another file in its folder has its step. */
	bool leaves_grouping;   /* A snapshot with a step for each row is passed on whole. */
};

/* Opens one file, without looking for a step in its name. A nameless array is named after the file
 * `namesake`, less any number. Close the snapshot even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_snapshot_open(struct tfev_snapshot *snapshot,
                                                  const struct tfev_snapshot_reader *reader, const char *path,
                                                  const char *namesake, struct tfev_error *err);
void tfev_snapshot_close(struct tfev_snapshot *snapshot);

/* Whether the snapshot's arrays have a step for each row. */
bool tfev_snapshot_is_grouped(const struct tfev_snapshot *snapshot);

/* Calls a function for each file: in order of step if all have one, and otherwise as given. If the options
 * name a step column that has a step for each row, calls it for each array and step instead. */
typedef enum tfev_status tfev_snapshot_fn(void *context, const struct tfev_snapshot *snapshot,
                                          struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_snapshots_each(const struct tfev_snapshot_reader *reader,
                                                   const struct tfev_words *paths, tfev_snapshot_fn *each,
                                                   void *context, struct tfev_error *err);

#endif
