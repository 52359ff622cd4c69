/* A new directory that appears whole or not at all. It is filled under a hidden name, with no "tfevents" in
 * any file's name, so that a running TensorBoard sees nothing before the end. */
#ifndef TFEV_REWRITE_OUTPUT_H
#define TFEV_REWRITE_OUTPUT_H

#include "base/env.h"
#include "base/file.h"
#include "base/map.h"
#include "rewrite/spool.h"
#include "write/lock.h"

struct tfev_output_options {
	const char *path; /* The directory, or "-" for `stream`. NULL is allowed in a dry run. */
	struct tfev_sink *stream;
	bool dry_run, no_sync;
};

/* A zeroed output can be closed. */
struct tfev_output {
	const struct tfev_output_options *options;
	struct tfev_spool spool;

	/* Private. */
	char destination[PATH_MAX];    /* The absolute path of the output, without links. */
	struct tfev_tempfile *staging; /* The hidden directory, or NULL if nothing goes to disk. */
	struct tfev_lock lock;         /* The lock on the hidden directory. Its set has all that is in there. */
	bool is_inside;                /* The hidden directory is in the destination, which cannot be replaced. */
	struct tfev_map directories;   /* The directories made so far, by their paths below the top. */
	struct tfev_buf name;
};

/* Fails unless the path is new or empty, and outside the inputs. Close the output even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_output_open(struct tfev_output *output,
                                                const struct tfev_output_options *options,
                                                const struct tfev_words *inputs, struct tfev_error *err);

/* The event file of a run, whose name is made safe as a path. Finish it with tfev_spool_finish. */
TFEV_MUST_USE enum tfev_status tfev_output_run(struct tfev_output *output, struct tfev_str run,
                                               struct tfev_spooled **file, struct tfev_error *err);

/* Whether the directory at this safe path has an event file. */
bool tfev_output_has_run(const struct tfev_output *output, struct tfev_str path);

/* The failure for a second run on a stream, for callers that can tell beforehand. */
TFEV_MUST_USE enum tfev_status tfev_refuse_runs_on_stdout(struct tfev_error *err);

/* Any other file, at a relative path that the caller has made safe. */
TFEV_MUST_USE enum tfev_status tfev_output_file(struct tfev_output *output, struct tfev_str path,
                                                struct tfev_spooled **file, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_output_commit(struct tfev_output *output, struct tfev_error *err);

/* Without a commit, removes all that was made. */
void tfev_output_close(struct tfev_output *output);

#endif
