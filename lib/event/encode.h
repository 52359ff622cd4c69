/* Makes events. Values are encoded first, each added to a buffer as one entry of a Summary; any number of
 * such entries then become one record. What tfev stores has the legacy encodings, since every reader shows
 * those. */
#ifndef TFEV_EVENT_ENCODE_H
#define TFEV_EVENT_ENCODE_H

#include "base/map.h"
#include "event/value.h"

/* What tfev's own files name as their writer. */
#define TFEV_WRITER_NAME "tfev"

/* Encoded without protobuf-c, since an import makes millions of scalars; the tests compare the two. */
void tfev_encode_scalar(struct tfev_buf *values, struct tfev_str tag, float value);

/* A scalar as a float64 tensor, by hand for the same reason. The first point of a series needs the metadata.
 */
void tfev_encode_double_scalar(struct tfev_buf *values, struct tfev_str tag, double number,
                               bool with_metadata);

void tfev_encode_histogram(struct tfev_buf *values, struct tfev_str tag,
                           const struct tfev_histogram *histogram);
void tfev_encode_image(struct tfev_buf *values, struct tfev_str tag, const struct tfev_image *image);
void tfev_encode_audio(struct tfev_buf *values, struct tfev_str tag,
                       const struct tfev_audio *audio); /* WAV. */
void tfev_encode_text(struct tfev_buf *values, struct tfev_str tag, struct tfev_str text);

/* `rows` has a number for each threshold, in each row of enum tfev_pr_row. */
void tfev_encode_pr_curve(struct tfev_buf *values, struct tfev_str tag, const float *rows, size_t thresholds);

/* A run's hparams, from a map of names to struct tfev_hparam. */
TFEV_MUST_USE enum tfev_status tfev_encode_hparams(struct tfev_buf *values, const struct tfev_map *hparams,
                                                   double start_time, struct tfev_error *err);

/* An existing value with every field as it was, but for a new tag or metadata (if their data is not NULL). */
void tfev_encode_changed_value(struct tfev_buf *values, struct tfev_str original, struct tfev_str tag,
                               struct tfev_str metadata);

/* These add a framed record. */
void tfev_encode_summary_record(struct tfev_buf *out, int64_t step, double wall_time, struct tfev_str values);
void tfev_encode_version_record(struct tfev_buf *out, double wall_time);

/* An existing record with every field as it was, but for the step, the time and, unless their data is NULL,
 * the values. */
void tfev_encode_changed_record(struct tfev_buf *out, struct tfev_str original, int64_t step,
                                double wall_time, struct tfev_str values);

#endif
