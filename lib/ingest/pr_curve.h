/* Writes precision-recall curves from labels and scores, with the numbers that PyTorch's writer gives. */
#ifndef TFEV_INGEST_PR_CURVE_H
#define TFEV_INGEST_PR_CURVE_H

#include "tensor/select.h"
#include "write/writer.h"

struct tfev_pr_curve_options {
	struct tfev_array_options arrays; /* Without keys: the next two select the arrays. */
	const char *labels, *scores;
	const char *tag;   /* NULL for the name of the scores. */
	size_t thresholds; /* 0 for the usual number. */
};

TFEV_MUST_USE enum tfev_status tfev_write_pr_curves(struct tfev_writer *writer,
                                                    const struct tfev_words *paths,
                                                    const struct tfev_pr_curve_options *options,
                                                    struct tfev_error *err);

#endif
