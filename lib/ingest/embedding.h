/* Writes matrices as embeddings for TensorBoard's Projector: a point for each row. */
#ifndef TFEV_INGEST_EMBEDDING_H
#define TFEV_INGEST_EMBEDDING_H

#include "tensor/select.h"
#include "write/writer.h"

struct tfev_embedding_options {
	struct tfev_array_options arrays;
	const char *metadata; /* A file with a label for each row, or NULL. */

	/* Hears of each embedding that is to be added, also in a dry run. May be NULL. */
	enum tfev_status (*adding)(void *context, struct tfev_str tag, int64_t step, struct tfev_error *err);
	void *context;
};

TFEV_MUST_USE enum tfev_status tfev_write_embeddings(const struct tfev_write_options *write,
                                                     const struct tfev_words *paths,
                                                     const struct tfev_embedding_options *options,
                                                     struct tfev_env *env, struct tfev_error *err);

#endif
