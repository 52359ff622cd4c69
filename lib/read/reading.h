/* The state of reading one run: it sorts items into series, applies the selectors and the overlap rule, and
 * calls the visitor. The ways to come by items (scan.c, abreast.c, interleave.c, follow.c) all deliver them
 * here. Private to lib/read. */
#ifndef TFEV_READ_READING_H
#define TFEV_READ_READING_H

#include "read/scan.h"

/* A run is read up to three times, so that no series has to be held in memory. */
enum tfev_pass {
	TFEV_PASS_PLAN,  /* Finds the overlaps. */
	TFEV_PASS_COUNT, /* Counts the survivors, for tfev_scan.last. */
	TFEV_PASS_VISIT,
	TFEV_PASS_DONE,
};

struct tfev_reading {
	struct tfev_scan *scan;
	const struct tfev_run *run;
	enum tfev_pass pass;

	struct tfev_map tags; /* To the first series of each. */
	struct tfev_series *events[TFEV_FORM_INVALID];
	struct tfev_series_list series;
	struct tfev_series *previous;
	const char *prepared; /* The slots of the items being delivered, or NULL. */
};

/* A file that is being read record by record. */
struct tfev_feed {
	const struct tfev_file *file;
	struct tfev_stream stream;
	struct tfev_reader reader;
	struct tfev_span span;
	struct tfev_items batch; /* The items of the span. */
};

enum tfev_pass tfev_first_pass(const struct tfev_scan *scan);
enum tfev_pass tfev_next_pass(const struct tfev_scan *scan, enum tfev_pass pass);

/* How many threads are worth starting for so much input. */
size_t tfev_scan_threads(const struct tfev_scan *scan, uint64_t bytes);

/* Shows a new series to the scan's hints. */
void tfev_series_hint(const struct tfev_scan *scan, const struct tfev_series *series);

void tfev_reading_start(struct tfev_reading *reading, struct tfev_scan *scan, const struct tfev_run *run);

TFEV_MUST_USE enum tfev_status tfev_reading_deliver(struct tfev_reading *reading,
                                                    const struct tfev_file *file, struct tfev_span span,
                                                    const struct tfev_item *items, size_t count,
                                                    struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_reading_damage(struct tfev_reading *reading, const struct tfev_file *file,
                                                   const struct tfev_damage *damage, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_reading_end_file(struct tfev_reading *reading,
                                                     const struct tfev_file *file, struct tfev_error *err);

/* Prepares the next pass or, after the last, tells the visitor that the run has ended. */
TFEV_MUST_USE enum tfev_status tfev_reading_end_pass(struct tfev_reading *reading, struct tfev_error *err);

void tfev_reading_free(struct tfev_reading *reading);

/* Opens a file in a zeroed or closed feed. Gives TFEV_END, after a remark, if the file has vanished. */
TFEV_MUST_USE enum tfev_status tfev_feed_open(struct tfev_feed *feed, struct tfev_reading *reading,
                                              const struct tfev_file *file, size_t block,
                                              struct tfev_error *err);

/* Decodes the next span, or reports the next damage and leaves the batch empty. Sets *ended at the end. */
TFEV_MUST_USE enum tfev_status tfev_feed_next(struct tfev_feed *feed, struct tfev_reading *reading,
                                              uint64_t limit, bool *ended, struct tfev_error *err);

void tfev_feed_close(struct tfev_feed *feed);

#endif
