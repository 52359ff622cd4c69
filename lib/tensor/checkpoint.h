/* The formats of checkpoints: safetensors, the files of torch.save, and either in shards. tensor/archive.h
 * opens them all; this header has what recognises them, and the readers behind it. */
#ifndef TFEV_TENSOR_CHECKPOINT_H
#define TFEV_TENSOR_CHECKPOINT_H

#include "tensor/archive.h"

#define TFEV_CHECKPOINT_START 512 /* The first bytes of a file that the tests below need. */

bool tfev_is_safetensors(struct tfev_str start);
bool tfev_is_legacy_torch(struct tfev_str start); /* The format before PyTorch 1.6. */
bool tfev_is_torch_zip(const struct tfev_zip *zip);

/* The format of PyTorch's first versions is a tar archive, which only its name tells from others at the
 * start. */
bool tfev_may_be_torch_tar(struct tfev_str start, const char *name);

/* Whether the first bytes are of the JSON that lists the shards of a checkpoint. */
bool tfev_is_shard_index(struct tfev_str start, const char *name);

/* Whether a path is named as checkpoints are, such as model.pt. */
bool tfev_has_checkpoint_name(struct tfev_str path);

/* Fails at `place` if a file is named as those of torch.distributed.checkpoint are. */
TFEV_MUST_USE enum tfev_status tfev_refuse_distributed(struct tfev_str name, const char *place,
                                                       struct tfev_error *err);

/* These add the tensors of a seekable file to an archive. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_safetensors(struct tfev_archive *archive,
                                                            const struct tfev_stream *file,
                                                            struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_archive_add_legacy_torch(struct tfev_archive *archive,
                                                             const struct tfev_stream *file,
                                                             struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_archive_add_torch_zip(struct tfev_archive *archive,
                                                          const struct tfev_stream *file,
                                                          const struct tfev_zip *zip, struct tfev_error *err);

/* The same, but gives TFEV_END for a tar archive that is not PyTorch's. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_torch_tar(struct tfev_archive *archive,
                                                          const struct tfev_stream *file,
                                                          struct tfev_error *err);

/* Adds the tensors of every shard that an index names. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_shards(struct tfev_archive *archive,
                                                       const struct tfev_stream *index,
                                                       struct tfev_error *err);

/* Sets `path` to the file that stands for the checkpoint in a folder: an index, or else the weights. Leaves
 * it empty if there is none, and fails if there are several. */
TFEV_MUST_USE enum tfev_status tfev_find_checkpoint(const char *folder, struct tfev_buf *path,
                                                    struct tfev_error *err);

#endif
