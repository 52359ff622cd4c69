/* What the three parts of the reader for torch.save share. torch_file.c finds the pickle and the storages in
 * a file, torch_walk.c finds and names the tensors in the pickle, and torch_tensor.c places each in its
 * storage. Private to lib/tensor. */
#ifndef TFEV_TENSOR_TORCH_H
#define TFEV_TENSOR_TORCH_H

#include "base/map.h"
#include "format/pickle.h"
#include "tensor/archive.h"

struct tfev_torch_file {
	struct tfev_archive *archive;
	struct tfev_map storages; /* From each storage's key to a struct tfev_zip_member that says where it is. */
	bool big_endian;
};

/* What a persistent object says about a storage. */
struct tfev_torch_storage {
	struct tfev_str key;
	struct tfev_str class_name;
	size_t item_size; /* 0 if the class is unknown. */
	uint64_t first;   /* For a view of another storage, in old files: the item at which it begins. */
};

/* False if the object is no storage. */
TFEV_MUST_USE bool tfev_torch_storage_of(const struct tfev_pickled *object,
                                         struct tfev_torch_storage *storage);

/* Whether the object is a tensor or a storage, readable or not. */
bool tfev_torch_is_tensor(const struct tfev_pickled *object);

/* Completes a member for such an object. A failure has the cause alone. */
TFEV_MUST_USE enum tfev_status tfev_torch_describe(const struct tfev_torch_file *file,
                                                   const struct tfev_pickled *tensor,
                                                   struct tfev_member *member, struct tfev_error *err);

/* Adds a member to the archive for each tensor that the root holds. A failure does not name the file. */
TFEV_MUST_USE enum tfev_status tfev_torch_walk(const struct tfev_torch_file *file, struct tfev_pickled *root,
                                               struct tfev_error *err);

#endif
