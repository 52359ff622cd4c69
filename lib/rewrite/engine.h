/* The state of a rewrite. Private to lib/rewrite: rewrite.c plans the passes, tracks.c gives each input
 * series its place in the result, decide.c decides each point's fate, and emit.c writes. */
#ifndef TFEV_REWRITE_ENGINE_H
#define TFEV_REWRITE_ENGINE_H

#include "read/scan.h"
#include "rewrite/counts.h"
#include "rewrite/file_names.h"
#include "rewrite/in_place.h"
#include "rewrite/rename.h"
#include "rewrite/rewrite.h"
#include "rewrite/thinning.h"
#include "write/splice.h"

enum tfev_rewrite_pass {
	TFEV_FIND_EXTENTS, /* For concat. */
	TFEV_PREPARE_SELECTION,
	TFEV_COUNT_POINTS, /* This and the next are for max_points. */
	TFEV_SURVEY_POINTS,
	TFEV_WRITE,
	TFEV_COUNT_HIDDEN, /* Only if overlaps were kept. */
};

/* A file of the result that is being written. */
struct tfev_part {
	struct tfev_spooled *file;
	struct tfev_replacement *replacement; /* In place. */
	bool has_version;
};

/* A series of the result; under concat, one input's share of it, since inputs then cannot overlap. */
struct tfev_track {
	struct tfev_str tag;
	enum tfev_kind kind;
	bool is_renamed;
	uint64_t first_tag_hash; /* Of the tag that it had in the input, to notice a second. */

	const struct tfev_run *latest; /* The input of its last point so far. */
	const struct tfev_run *source; /* The input that had it first. */
	struct tfev_track *sibling;    /* Of another kind or source. */
	struct tfev_part *part;        /* If the run is split. */

	struct tfev_series_selection selection;
	struct tfev_series_selection shown; /* Its part of tfev_engine.shown. */
	uint64_t offered;                   /* For `every`. */
	struct tfev_thinning thinning;
	struct tfev_saved_metadata saved;
};

/* The state of an input series. */
struct tfev_route {
	bool is_known;
	struct tfev_track *track; /* NULL if the series is not selected, or is not of summaries. */
	struct tfev_str new_tag;  /* Its data is NULL if the tag stays. */
};

/* The steps of one input run, and what concat adds to them. */
struct tfev_extent {
	bool has_points;
	int64_t first, last, shift;
};

struct tfev_engine {
	const struct tfev_rewrite_options *options;
	struct tfev_env *env;
	struct tfev_scan scan;
	struct tfev_renames renames;
	struct tfev_output output;
	struct tfev_in_place in_place;
	struct tfev_file_names part_names;
	struct tfev_splice splice;
	struct tfev_buf scratch, held_record;
	struct tfev_rewrite_counts counts;
	enum tfev_overlap rule;
	bool changes_steps, counts_hidden, warned_of_order;
	size_t root_size; /* Of the start of every run's name that flatten leaves out. */

	/* For one run of the result. */
	struct tfev_str name;
	const struct tfev_run *inputs;
	size_t input_count;
	struct tfev_extent *extents;
	enum tfev_rewrite_pass pass;
	struct tfev_map tracks; /* From a tag to its first track. */
	struct tfev_map parts;
	struct tfev_part *part;        /* Unless the run is split. */
	struct tfev_part *splice_part; /* Where the record in the splice is going. */
	struct tfev_selection selection;
	struct tfev_selection shown;     /* What TensorBoard will show of the result, if overlaps are kept. */
	struct tfev_sorter out_of_order; /* The points that wait for the end of the pass. */
	uint64_t ordinal;                /* Points so far in this pass. */
	double last_time;                /* The latest wall time that was finite. */
};

static inline struct tfev_track *tfev_track_at(const struct tfev_engine *engine, size_t index)
{
	return TFEV_CONTAINER(engine->selection.series.items[index], struct tfev_track, selection);
}

/* Inputs that are kept apart do not resume each other, so each has its own START markers. */
static inline uint32_t tfev_input_of(const struct tfev_engine *engine, const struct tfev_run *run)
{
	return engine->options->flatten || engine->options->concat ? (uint32_t)(run - engine->inputs) : 0;
}

/* tracks.c */
TFEV_MUST_USE enum tfev_status tfev_route_find(struct tfev_engine *engine, const struct tfev_point *point,
                                               struct tfev_route *route, struct tfev_error *err);
void tfev_tracks_free(struct tfev_engine *engine);

/* decide.c: the visitor of every pass. */
TFEV_MUST_USE enum tfev_status tfev_decide_point(void *context, const struct tfev_point *point,
                                                 struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_decide_waiting_points(struct tfev_engine *engine, struct tfev_error *err);

/* emit.c. The track is NULL for an event that is not a summary; `step` is the new one. */
TFEV_MUST_USE enum tfev_status tfev_emit_point(struct tfev_engine *engine, const struct tfev_point *point,
                                               const struct tfev_route *route, int64_t step,
                                               struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_nothing(struct tfev_engine *engine, const struct tfev_point *point,
                                                 const struct tfev_route *route, int64_t step,
                                                 struct tfev_error *err);

/* For a point that is written later than its turn: adds a record of it alone to a buffer, and writes that. */
TFEV_MUST_USE enum tfev_status tfev_emit_encode_alone(struct tfev_engine *engine,
                                                      const struct tfev_point *point,
                                                      const struct tfev_route *route, int64_t step,
                                                      struct tfev_buf *record, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_record(struct tfev_engine *engine, struct tfev_track *track,
                                                struct tfev_str record, struct tfev_error *err);

/* In place, makes this the file that is being replaced. */
TFEV_MUST_USE enum tfev_status tfev_emit_into(struct tfev_engine *engine, const struct tfev_file *file,
                                              struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_begin_run(struct tfev_engine *engine, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_emit_end_run(struct tfev_engine *engine, struct tfev_error *err);

#endif
