/* Adds embeddings to a run, all or nothing.
 *
 * TensorBoard's Projector reads no events, but the files that the run's projector_config.pbtxt names. So new
 * files count for nothing until the commit replaces the configuration, and closing without a commit removes
 * them. The run is locked all the while. */
#ifndef TFEV_WRITE_PROJECTOR_CONFIG_H
#define TFEV_WRITE_PROJECTOR_CONFIG_H

#include "write/writer.h"

#define TFEV_PROJECTOR_CONFIG "projector_config.pbtxt"

/* Zeroed, it can be closed. It must not move while it is open. */
struct tfev_projector_config {
	const struct tfev_write_options *options;
	struct tfev_lock lock;
	struct tfev_buf text;
	size_t old_size; /* The bytes of `text` that the run had. */
	bool existed;
	struct tfev_map names;  /* Each embedding's "TAG:STEP", to a bool that says whether it is new. */
	struct tfev_buf folder; /* The newest embedding's, below the run. */
};

/* In a dry run it only reads. The options are borrowed. Close the configuration even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_projector_config_open(struct tfev_projector_config *config,
                                                          const struct tfev_write_options *options,
                                                          struct tfev_error *err);

/* The highest step of the embeddings with this tag, of all or only of those that the run had. */
struct tfev_optional_integer tfev_projector_config_last_step(const struct tfev_projector_config *config,
                                                             struct tfev_str tag, bool counts_new);

/* Lists an embedding, as PyTorch's writer would, and makes its folder. Fails if there is one at that step. */
TFEV_MUST_USE enum tfev_status tfev_projector_config_add(struct tfev_projector_config *config,
                                                         struct tfev_str tag, int64_t step, bool has_metadata,
                                                         struct tfev_error *err);

#define TFEV_PROJECTOR_TENSORS "tensors.tsv"
#define TFEV_PROJECTOR_METADATA "metadata.tsv"

/* Creates one of those files for the newest embedding. Close it with tfev_finish_file. */
TFEV_MUST_USE enum tfev_status tfev_projector_config_create(struct tfev_projector_config *config,
                                                            const char *name, int *fd, const char **path,
                                                            struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_projector_config_commit(struct tfev_projector_config *config,
                                                            struct tfev_error *err);
void tfev_projector_config_close(struct tfev_projector_config *config);

#endif
