/* Turns the points that a rewrite keeps back into records, and sends each record to its file. */
#ifndef TFEV_REWRITE_EMIT_H
#define TFEV_REWRITE_EMIT_H

#include "rewrite/file_names.h"
#include "rewrite/in_place.h"
#include "rewrite/result_series.h"

/* An event file of the result that is being written. */
struct tfev_result_file {
	struct tfev_spooled *spooled;
	struct tfev_replacement *replacement; /* The original that the file replaces, if in place. */
	bool has_content;                     /* It has a record besides a version event. */
	bool has_version;
};

/* Set the first five members; the rest start zeroed. */
struct tfev_emitter {
	const struct tfev_rewrite_options *options;
	struct tfev_rewrite_counts *counts;
	struct tfev_result_run *result; /* The run that is being written. */
	struct tfev_output *output;     /* Where files go, unless in place. */
	struct tfev_in_place *in_place; /* Where files go, if in place. */

	struct tfev_str run_name;
	struct tfev_map files;                /* The run's files, by directory. In place, only `file`. */
	struct tfev_result_file *file;        /* The file being written, or NULL if the run is split. */
	struct tfev_splice splice;            /* The record being put together. */
	struct tfev_result_file *splice_file; /* The file that the record in the splice will go to. */
	double last_time;                     /* The latest wall time that was finite. */
	struct tfev_file_names split_names;   /* The directories for --split-by tag. */
	struct tfev_buf scratch;
};

/* `start_time` stands in until an event has a finite wall time. */
TFEV_MUST_USE enum tfev_status tfev_emit_begin_run(struct tfev_emitter *emitter, struct tfev_str name,
                                                   double start_time, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_end_run(struct tfev_emitter *emitter, struct tfev_error *err);

/* In place, makes this the file that is being replaced. */
TFEV_MUST_USE enum tfev_status tfev_emit_into(struct tfev_emitter *emitter, const struct tfev_file *file,
                                              struct tfev_error *err);

/* Every point goes to one of the next three functions, in the order of the input. `step` is the new step. */
TFEV_MUST_USE enum tfev_status tfev_emit_point(struct tfev_emitter *emitter, const struct tfev_point *point,
                                               const struct tfev_series_target *target, int64_t step,
                                               struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_nothing(struct tfev_emitter *emitter, const struct tfev_point *point,
                                                 const struct tfev_series_target *target, int64_t step,
                                                 struct tfev_error *err);

/* Adds a record of the point alone to a buffer, for tfev_emit_record to write later. */
TFEV_MUST_USE enum tfev_status tfev_emit_encode_alone(struct tfev_emitter *emitter,
                                                      const struct tfev_point *point,
                                                      const struct tfev_series_target *target, int64_t step,
                                                      struct tfev_buf *record, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_record(struct tfev_emitter *emitter,
                                                struct tfev_result_series *series, struct tfev_str record,
                                                struct tfev_error *err);

void tfev_emitter_free(struct tfev_emitter *emitter);

#endif
