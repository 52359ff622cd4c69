/* The labels of an embedding's points, as the Projector reads them: a line for each point, and for several
 * columns tabs and a header. */
#ifndef TFEV_INGEST_POINT_LABELS_H
#define TFEV_INGEST_POINT_LABELS_H

#include "base/buf.h"
#include "base/env.h"

/* Start it zeroed, and free `text`. */
struct tfev_point_labels {
	struct tfev_buf text;
	uint64_t count; /* The points that have a label. */
	bool has_header, is_csv;
};

/* Reads lines or TSV, a file named *.csv, or a file with one array of numbers. */
TFEV_MUST_USE enum tfev_status tfev_point_labels_read(struct tfev_point_labels *labels, const char *path,
                                                      struct tfev_env *env, struct tfev_error *err);

/* Whether the labels are for so many points, and then their text. The only column of a CSV file may have a
 * header, which the Projector must not get. */
TFEV_MUST_USE bool tfev_point_labels_for(const struct tfev_point_labels *labels, uint64_t points,
                                         struct tfev_str *text);

#endif
