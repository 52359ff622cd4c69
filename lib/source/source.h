/* One shape for every input. tfev_source_open recognises the format by the table in source/formats.c, and
 * tfev_source_read gives the input's runs, series, points and hparams to a consumer, in the input's order. */
#ifndef TFEV_SOURCE_SOURCE_H
#define TFEV_SOURCE_SOURCE_H

#include "array/batch.h"
#include "array/histogram.h"
#include "base/map.h"
#include "console/pattern.h"
#include "format/text.h"
#include "record/reader.h"
#include "summary/hints.h"
#include "table/options.h"

/* Batches of scalars, for series of one run that share their steps and times. A row of a table is a block of
 * many series and one row; an array is a block of one series and many rows. Points count as coming row by
 * row.
 */
struct tfev_block {
	void *const *series; /* Handles from open_series. */
	size_t series_count;
	struct tfev_batch rows; /* A time is NaN if the input has none. The values go on, series after series. */
};

/* The batch of one of the block's series. */
static inline struct tfev_batch tfev_block_batch(const struct tfev_block *block, size_t series_index)
{
	struct tfev_batch batch = block->rows;

	batch.values += series_index * batch.count;
	return batch;
}

/* Bytes of one of the source's files that hold no usable point. */
struct tfev_source_damage {
	const char *path;
	struct tfev_damage damage; /* Its texts are literals. */
};

/* Something that a source does not give as points, though it may hold some. A judge must not pass it. */
struct tfev_omission {
	const char *path;
	struct tfev_str run, tag; /* Both are empty if a whole run is missing at the path. */
	const char *cause;
	bool is_gap_or_nan; /* Each value that was left out is either no point at all, or a NaN. */
};

/* Receives what a source holds. Arguments last only for the call, and handles until the reading ends. The
 * source puts the place in the input before the message of a TFEV_INVALID. */
struct tfev_consumer {
	void *context; /* The first argument of each function. */

	/* These two give a handle, and the same one when asked again. The name of the top run is empty. */
	enum tfev_status (*open_run)(void *context, struct tfev_str name, void **run, struct tfev_error *err);
	enum tfev_status (*open_series)(void *context, void *run, struct tfev_str tag, enum tfev_kind kind,
	                                void **series, struct tfev_error *err);

	/* For series whose input has no steps: the step from which they are to be counted together. */
	enum tfev_status (*next_step)(void *context, void *const *series, size_t count, int64_t *step,
	                              struct tfev_error *err);

	enum tfev_status (*add_block)(void *context, const struct tfev_block *block, struct tfev_error *err);
	enum tfev_status (*add_histogram)(void *context, void *series, int64_t step, double time,
	                                  const struct tfev_histogram *histogram, struct tfev_error *err);

	/* The map is from names to struct tfev_hparam. The time may be NaN. */
	enum tfev_status (*add_hparams)(void *context, void *run, const struct tfev_map *hparams, double time,
	                                struct tfev_error *err);

	/* A framed record, from an input that holds whole events. */
	enum tfev_status (*add_record)(void *context, void *run, struct tfev_str record, struct tfev_error *err);

	enum tfev_status (*add_damage)(void *context, void *run, const struct tfev_source_damage *damage,
	                               struct tfev_error *err);

	/* It may be NULL. The source has remarked on any omission that has a tag. */
	enum tfev_status (*add_omission)(void *context, const struct tfev_omission *omission,
	                                 struct tfev_error *err);

	/* A source that can pass over the points of a run or of a file asks first. Either may be NULL.
	 * source/news.h explains `size_limit`. */
	enum tfev_status (*wants_run)(void *context, struct tfev_str name, bool *wants, struct tfev_error *err);
	enum tfev_status (*wants_file)(void *context, const char *path, uint64_t size_limit, bool *wants,
	                               struct tfev_error *err);

	/* Called between whole rows, before a read of a pipe that may wait. It may be NULL. */
	enum tfev_status (*before_read)(void *context, struct tfev_stream *stream, struct tfev_error *err);
};

struct tfev_source_options {
	struct tfev_table_options table;
	const struct tfev_patterns
		*patterns;         /* If there are any, text is read as printed lines, by these alone. */
	struct tfev_buf *plan; /* If set, gets a description of each table's columns, or each log's patterns. */

	/* The input stands in for event files: what was guessed goes unmentioned, and it may hold no point. */
	bool is_log;

	bool is_followed; /* It will be read again, and what was added meanwhile must come last in each series. */
	bool system_stats; /* Also give what a tracker measured of the machine. */
	int from;          /* For a directory; see below. */
};

/* What --from chooses in a directory: one of these, or a tracker by its place in tfev_from_names, from 1. */
enum {
	TFEV_FROM_UNSET, /* Event files, or if there are none, every tracker. */
	TFEV_FROM_EVENTS,
	TFEV_FROM_ALL,
};

/* From TFEV_FROM_EVENTS on, with a NULL at the end. */
extern const char *const tfev_from_names[];

/* One of the files from which a tracker's runs are read. */
struct tfev_tracker_file {
	const struct tfev_source_format *format;
	const char *path;
	const struct tfev_stream *holder; /* Where the bytes are, for a file that cannot be opened by its path. */
	uint64_t start, size;             /* The start is that in `holder`. */

	/* It is no run or store itself, but one of those may need it. Only an archive's are listed, since a
	 * reader cannot look for them there. */
	bool is_companion;

	/* It is a directory that belongs to a run. It shows that the run is there, should its file be missing. */
	bool is_directory;
};

struct tfev_source;

typedef enum tfev_status tfev_source_read_fn(struct tfev_source *source, const struct tfev_consumer *consumer,
                                             struct tfev_error *err);

struct tfev_source_format {
	enum tfev_format_family {
		TFEV_FAMILY_OTHER,
		TFEV_FAMILY_EVENT_FILE,
		TFEV_FAMILY_ARRAYS, /* tensor/archive.h opens these. */
		TFEV_FAMILY_PICTURE,
		TFEV_FAMILY_SOUND,
		TFEV_FAMILY_TEXT,
		TFEV_FAMILY_TRACKER, /* Its runs may lie in many files. */
	} family;

	/* A format is known by its first bytes, or else by a test of the first bytes after UTF-16 is undone. A
	 * compressed file is inflated for both, but a compressed pipe only for the test. */
	const char *signature;
	bool (*matches)(struct tfev_str start, const char *name);
	bool tests_stored_bytes; /* `matches` gets the bytes as a signature does, and of a pipe only those that
	                            have arrived. */

	tfev_source_read_fn *read; /* NULL for a format that is recognised only to be refused. */
	const char *refusal;       /* Tells a command that cannot use the format what it is. */

	struct {
		const char *word;  /* For --from. */
		const char *title; /* For messages. */

		/* A tracker's files are known by their base names too, and then by a closer look if there is one. */
		bool (*is_file_name)(struct tfev_str name);
		bool (*is_file)(const struct tfev_tracker_file *file);

		/* Whether a directory shows that there is a run. */
		bool (*is_run_directory)(const struct tfev_tracker_file *directory);

		/* Whether PARENT/NAME is a companion, or a directory of nothing else. It may be NULL. */
		bool (*holds_companions)(struct tfev_str parent, struct tfev_str name);
	} tracker;
};

/* The tracker that has files with this base name, or NULL. */
const struct tfev_source_format *tfev_tracker_of_file_name(struct tfev_str name);

/* The tracker whose companions lie below the directory PARENT/NAME, or NULL. */
const struct tfev_source_format *tfev_tracker_of_directory(struct tfev_str parent, struct tfev_str name);

/* The tracker of which the directory shows a run, or NULL. */
const struct tfev_source_format *tfev_tracker_of_run_directory(const struct tfev_tracker_file *directory);

/* Zeroed, a source can be closed. */
struct tfev_source {
	const char *name; /* For messages: the path, or "stdin". */
	const struct tfev_source_format *format;
	const struct tfev_source_options *options;
	struct tfev_env *env;

	/* The input. For a format with a signature, nothing has been read of text.stream. A format's reader may
	 * take either over. */
	struct tfev_text text;
	bool is_live; /* Text from a pipe, whose rows are given as they arrive. */

	/* If set, the decisions that earlier readings of printed logs made, as console/finder.h keeps them. This
	 * reading stands by those, and adds its own. */
	struct tfev_buf *decisions;

	/* For a tracker, in order of path. Without any, the input is its one file. */
	const struct tfev_tracker_file *files;
	size_t file_count;
};

/* Opens a path, or stdin for "-", and recognises its format without keeping a pipe waiting. Options and env
 * are borrowed. Close the source even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_source_open(struct tfev_source *source, const char *path,
                                                const struct tfev_source_options *options,
                                                struct tfev_env *env, struct tfev_error *err);

/* The same for a stream from which nothing has been read. Takes the stream over, and zeroes it. */
TFEV_MUST_USE enum tfev_status tfev_source_adopt(struct tfev_source *source, struct tfev_stream *stream,
                                                 const struct tfev_source_options *options,
                                                 struct tfev_env *env, struct tfev_error *err);

/* Reads the whole source, once. */
TFEV_MUST_USE enum tfev_status tfev_source_read(struct tfev_source *source,
                                                const struct tfev_consumer *consumer, struct tfev_error *err);

/* Warns of each --key or --exclude that matches none of an input's names. `show_names` calls
 * tfev_tag_hints_see for each of them. */
TFEV_MUST_USE enum tfev_status
tfev_warn_of_unmatched_keys(const struct tfev_table_options *options,
                            void (*show_names)(const void *input, struct tfev_tag_hints *hints),
                            const void *input, struct tfev_env *env, struct tfev_error *err);

/* The failure for a source whose format the caller cannot use. */
TFEV_MUST_USE enum tfev_status tfev_source_refuse(const struct tfev_source *source, struct tfev_error *err);

void tfev_source_close(struct tfev_source *source);

/* The readers in the table of formats, each in the file of its name. tfev_read_text is in source/printed.c.
 */
tfev_source_read_fn tfev_read_arrays, tfev_read_text, tfev_read_wandb, tfev_read_mlflow;

/* Whether a link is one of those that W&B makes, which lead nowhere once a run is removed or copied:
 * "latest-run", or one to a file that the job saved. */
bool tfev_is_wandb_link(const char *path);

/* What the table of formats knows the files of trackers by. */
bool tfev_is_wandb_name(struct tfev_str name);
bool tfev_is_wandb_run_directory(const struct tfev_tracker_file *directory);
bool tfev_is_mlflow_run_directory(const struct tfev_tracker_file *directory);
bool tfev_is_mlflow_name(struct tfev_str name);
bool tfev_is_mlflow_file(const struct tfev_tracker_file *file);
bool tfev_holds_mlflow_companions(struct tfev_str parent, struct tfev_str name);

#endif
