/* Adds points to a run, and to runs below it, all or nothing.
 *
 * Open a writer, then a run writer for each run and a tag writer for each tag (write/tag_writer.h); write,
 * and commit. Closing without a commit writes nothing, and a commit that fails takes back what it wrote. The
 * top directory is locked from the first run writer until the commit, so steps that count up by themselves
 * never collide. A writer fed by a pipe publishes again and again, and others may write in between. */
#ifndef TFEV_WRITE_WRITER_H
#define TFEV_WRITE_WRITER_H

#include "write/decisions.h"
#include "write/lock.h"
#include "write/new_only.h"
#include "write/stage.h"

struct tfev_write_options {
	const char *path; /* The run directory, or "-" for `out`. NULL is allowed in a dry run. */
	struct tfev_sink *out;
	const char *prefix; /* Text to put before each tag, or NULL. */
	struct tfev_optional_integer step;
	struct tfev_optional_number time;
	struct tfev_optional_number ema; /* The decay of a moving average to write beside each scalar. */
	bool new_only, no_sync, dry_run;
};

/* One run that is being written to. */
struct tfev_run_writer {
	struct tfev_writer *writer;
	struct tfev_str name; /* The run's path below the writer's; empty for the top run. */
	const char *path;     /* The run's directory, or NULL if there is none. */
	struct tfev_run_index index;
	struct tfev_map tag_writers;
	struct tfev_stage stage;
	bool unsynced; /* Records were published that the commit must still sync. */
	bool warned_of_other_writer;

	/* The event that is being filled: encoded values that share this step and time. */
	struct tfev_buf values;
	int64_t step;
	double wall_time;
};

/* How often something happened, and to which tag and value first. It gets one remark, at the commit. */
struct tfev_occurrences {
	uint64_t count;
	struct tfev_str tag;
	double value;
};

struct tfev_writer {
	const struct tfev_write_options *options;
	struct tfev_env *env;
	struct tfev_map runs;  /* From each run's name to its struct tfev_run_writer. */
	struct tfev_lock lock; /* The lock on the top directory. */
	struct tfev_buf scratch;
	size_t staged_bytes; /* The size of the records that wait in memory, over all runs. */
	bool stream_started;
	struct tfev_input input; /* For new_only: where the points are coming from. */
	struct tfev_decisions decisions;

	uint64_t points_written;
	uint64_t points_skipped; /* Already in the run, so left out under new_only. */
	struct tfev_occurrences rounded, out_of_range, stepped_back, not_averaged;
};

/* The options are borrowed. Close the writer even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_writer_open(struct tfev_writer *writer,
                                                const struct tfev_write_options *options,
                                                struct tfev_env *env, struct tfev_error *err);

/* Under new_only, gives the decisions that the run keeps about printed logs; otherwise NULL. What is added to
 * them is stored with the next points. `takes_lock` keeps two imports from deciding at once, and is not for
 * a pipe, which may stay silent for hours. */
TFEV_MUST_USE enum tfev_status tfev_writer_load_decisions(struct tfev_writer *writer, bool takes_lock,
                                                          struct tfev_buf **decisions,
                                                          struct tfev_error *err);

/* Finds or opens the run at a path below the writer's, or the top run for "" and ".". The writer owns it. */
TFEV_MUST_USE enum tfev_status tfev_run_writer_open(struct tfev_writer *writer, struct tfev_str name,
                                                    struct tfev_run_writer **run, struct tfev_error *err);

/* Makes what was written so far visible, without waiting for the disk, and lets other writers in. */
TFEV_MUST_USE enum tfev_status tfev_writer_publish(struct tfev_writer *writer, struct tfev_error *err);

/* The same, and then syncs (unless no_sync) and remarks on what happened to the points. */
TFEV_MUST_USE enum tfev_status tfev_writer_commit(struct tfev_writer *writer, struct tfev_error *err);

void tfev_writer_close(struct tfev_writer *writer);

/* For new_only: the points that follow come from this file, or from stdin for "-". */
void tfev_writer_begin_input(struct tfev_writer *writer, const char *path);

/* The time for points that bring none: the `time` option, or now. */
double tfev_writer_time(const struct tfev_writer *writer);

/* Adds a framed record as it is. The caller accounts for its values with tfev_tag_writer_add_value, encoding
 * nothing. */
TFEV_MUST_USE enum tfev_status tfev_run_writer_add_record(struct tfev_run_writer *run, struct tfev_str record,
                                                          struct tfev_error *err);

/* For tag writers: after a publish, takes the lock again and learns what others wrote meanwhile. */
TFEV_MUST_USE enum tfev_status tfev_run_writer_resume(struct tfev_run_writer *run, struct tfev_error *err);

/* For tag writers: moves the run's pending values into its stage as one event. */
TFEV_MUST_USE enum tfev_status tfev_run_writer_end_event(struct tfev_run_writer *run, struct tfev_error *err);

#endif
