/* What the readers of trackers share: giving one run to the consumer. Private to lib/source. */
#ifndef TFEV_SOURCE_TRACKER_H
#define TFEV_SOURCE_TRACKER_H

#include "source/source.h"

/* Start it zeroed but for the source and the consumer. */
struct tfev_tracker_run {
	const struct tfev_source *source;
	const struct tfev_consumer *consumer;
	void *handle;
	struct tfev_str name;
	bool is_wanted;         /* If not, its points need not be read. */
	struct tfev_map series; /* From the tracker's keys to struct tfev_tracker_series. */
};

struct tfev_tracker_series {
	struct tfev_str tag;
	bool is_wanted; /* It has a tag that can be stored, and that --key and --exclude let through. */
	void *handle;   /* NULL until the series is opened. */
	enum tfev_kind kind;

	/* For the reader's own use. */
	int64_t number;
	uint64_t gaps, misfits; /* Values that were left out: nulls, and those that do not suit the series. */
};

/* Opens the run under a name, and gives it the hparams unless there are none. `start_time` may be NaN. */
TFEV_MUST_USE enum tfev_status tfev_tracker_run_open(struct tfev_tracker_run *run, struct tfev_str name,
                                                     const struct tfev_map *hparams, double start_time,
                                                     struct tfev_error *err);

/* Finds or adds a series, which the consumer does not hear of yet. */
TFEV_MUST_USE enum tfev_status tfev_tracker_run_series(struct tfev_tracker_run *run, struct tfev_str key,
                                                       struct tfev_tracker_series **series,
                                                       struct tfev_error *err);

/* Gives a wanted series its handle and its kind, unless it has them. */
TFEV_MUST_USE enum tfev_status tfev_tracker_series_open(const struct tfev_tracker_run *run,
                                                        struct tfev_tracker_series *series,
                                                        enum tfev_kind kind, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_tracker_run_damage(const struct tfev_tracker_run *run, const char *path,
                                                       struct tfev_damage damage, struct tfev_error *err);

/* Tells the consumer that values of a tag were left out. */
TFEV_MUST_USE enum tfev_status tfev_tracker_run_omit(const struct tfev_tracker_run *run, struct tfev_str tag,
                                                     const char *cause, bool is_gap_or_nan,
                                                     struct tfev_error *err);

void tfev_tracker_run_free(struct tfev_tracker_run *run);

/* Sets *is_new unless the consumer has had all of the file's points in an earlier reading. Never clears it.
 * source/news.h explains `size_limit`. */
TFEV_MUST_USE enum tfev_status tfev_tracker_find_news(const struct tfev_consumer *consumer, const char *path,
                                                      uint64_t size_limit, bool *is_new,
                                                      struct tfev_error *err);

/* The place of the first of the source's files whose path is not below this one in their order. */
size_t tfev_tracker_search_files(const struct tfev_source *source, const char *path);

/* The source's file with this path, or NULL. */
const struct tfev_tracker_file *tfev_tracker_find_file(const struct tfev_source *source, const char *path);

/* Opens a file that a run or a store needs. Gives TFEV_END if there is no regular file at the path. Close the
 * stream even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_tracker_companion_open(const struct tfev_source *source,
                                                           bool is_in_archive, const char *path,
                                                           struct tfev_stream *stream,
                                                           struct tfev_error *err);

/* Opens one of the source's files, as far as it reached when it was found, and inflates it if it is
 * compressed. Close the stream even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_tracker_file_open(const struct tfev_tracker_file *file,
                                                      struct tfev_stream *stream, struct tfev_error *err);

#endif
