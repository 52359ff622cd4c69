/* What the parts of the reader for torch.save share. torch_file.c and torch_tar.c find the pickle and the
 * storages in a file, torch_walk.c finds and names the tensors in the pickle, torch_tensor.c places each in
 * its storage, and torch_numpy.c reads NumPy's arrays. Private to lib/tensor. */
#ifndef TFEV_TENSOR_TORCH_H
#define TFEV_TENSOR_TORCH_H

#include "base/map.h"
#include "format/pickle.h"
#include "tensor/archive.h"

struct tfev_torch_file {
	struct tfev_archive *archive;
	struct tfev_map
		storages; /* From each storage's key to a struct tfev_zip_content that says where it is. */
	bool big_endian;
	size_t numpy_bytes; /* Of the elements that have been copied out of the pickle. */
};

TFEV_MUST_USE enum tfev_status tfev_torch_add_storage(struct tfev_torch_file *file, struct tfev_str key,
                                                      struct tfev_zip_content place, struct tfev_error *err);

struct tfev_torch_storage_class {
	const char *name;
	size_t item_size;
	const char *dtype;
};

/* The class that a global such as torch.FloatStorage names, or NULL. */
const struct tfev_torch_storage_class *tfev_torch_find_class(const struct tfev_pickled *global);

/* What a persistent object says about a storage. */
struct tfev_torch_storage {
	struct tfev_str key;
	struct tfev_str class_name;
	const struct tfev_torch_storage_class *class; /* NULL if it is unknown. */
	uint64_t first; /* For a view of another storage, in old files: the item at which it begins. */
};

/* False if the object is no storage. */
TFEV_MUST_USE bool tfev_torch_storage_of(const struct tfev_pickled *object,
                                         struct tfev_torch_storage *storage);

/* Whether the object is a tensor or a storage, readable or not. */
bool tfev_torch_is_tensor(const struct tfev_pickled *object);

/* The attributes that were set on a tensor, or NULL. */
struct tfev_pickled *tfev_torch_attributes_of(const struct tfev_pickled *tensor);

/* Whether the object is a NumPy array of numbers, readable or not. */
bool tfev_torch_is_numpy_array(const struct tfev_pickled *object);

/* These complete a member for such objects. A failure has the cause alone. */
TFEV_MUST_USE enum tfev_status tfev_torch_describe_numpy(struct tfev_torch_file *file,
                                                         const struct tfev_pickled *array,
                                                         struct tfev_member *member, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_torch_describe(struct tfev_torch_file *file,
                                                   const struct tfev_pickled *tensor,
                                                   struct tfev_member *member, struct tfev_error *err);

/* Reads a tuple of at most TFEV_MAX_RANK integers of 0 or more. */
TFEV_MUST_USE bool tfev_torch_read_counts(const struct tfev_pickled *tuple, struct tfev_shape *counts);

/* Adds a member to the archive for each tensor and array that the root holds. A failure does not name the
 * file. */
TFEV_MUST_USE enum tfev_status tfev_torch_walk(struct tfev_torch_file *file, struct tfev_pickled *root,
                                               struct tfev_error *err);

#endif
