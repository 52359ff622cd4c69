/* What a summary shows, the same for its legacy and its tensor encoding. */
#ifndef TFEV_SUMMARY_CONTENT_H
#define TFEV_SUMMARY_CONTENT_H

#include "event/hparams.h"
#include "event/value.h"
#include "summary/kind.h"

struct tfev_bucket {
	double left, right, count;
};

/* A histogram as TensorBoard draws it, unlike the stored struct tfev_histogram: without empty buckets at the
 * ends, and with the outer edges at min and max. */
struct tfev_distribution {
	double min, max, total;
	struct tfev_number sum, sum_squares; /* The tensor encoding has no sums: TFEV_NO_NUMBER. */
	size_t size;
	struct tfev_bucket *buckets;
};

/* A zeroed content is ready for use, and can be read into again and again. */
struct tfev_content {
	struct tfev_distribution distribution; /* TFEV_HISTOGRAM */
	size_t count;              /* The number of images or clips; one value can hold several, or none. */
	struct tfev_image *images; /* TFEV_IMAGE */
	struct tfev_audio *clips;  /* TFEV_AUDIO */
	struct tfev_buf text;      /* TFEV_TEXT, as Markdown; a matrix of strings becomes a table. */
	struct tfev_map hparams;   /* TFEV_HPARAMS; empty for the plugin's other tags. */
	struct tfev_tensor tensor; /* TFEV_PR_CURVE (see enum tfev_pr_row), TFEV_TENSOR */
	struct tfev_arena arena;
};

/* Fills the members for the item's kind. They do not borrow from the item. Gives TFEV_INVALID if the value is
 * not what its plugin requires. */
TFEV_MUST_USE enum tfev_status tfev_content_read(struct tfev_content *content, const struct tfev_item *item,
                                                 enum tfev_kind kind, struct tfev_error *err);

void tfev_content_free(struct tfev_content *content);

/* The value below which the given share of a distribution lies, taking each bucket as evenly filled. */
double tfev_distribution_quantile(const struct tfev_distribution *distribution, double share);

#endif
