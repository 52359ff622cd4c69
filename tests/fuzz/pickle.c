/* A pickle, and the walk that finds its tensors. In a zip file, the checksum would stop most changes to it.
 */
#include "support/fuzz.h"
#include "tensor/torch.h"

#define STORAGE_SIZE 96

static void add_storages(struct tfev_torch_file *file)
{
	for (const char *key = "0123456789"; *key; key++) {
		struct tfev_zip_content *storage =
			tfev_map_put(&file->storages, (struct tfev_str){key, 1}, sizeof *storage);

		REQUIRE(storage);
		*storage = (struct tfev_zip_content){.stored_size = STORAGE_SIZE, .size = STORAGE_SIZE};
	}
}

static void require_within_storage(const struct tfev_member *member)
{
	struct tfev_view view = *member->view;
	uint64_t last = 0;

	touch(member->key);
	if (member->type.holds || member->memory || tfev_view_count(&view) == 0)
		return;
	for (size_t axis = 0; axis < view.shape.rank; axis++)
		last += (view.shape.sizes[axis] - 1) * (uint64_t)view.strides[axis];
	REQUIRE(member->stored.offset + member->stored.size <= STORAGE_SIZE);
	REQUIRE((last + 1) * tfev_dtype_size(member->type.dtype) == member->stored.size);
}

void fuzz(struct tfev_str input)
{
	struct tfev_archive archive = {.name = "pickle"};
	struct tfev_torch_file file = {.archive = &archive};
	struct tfev_pickles pickles = {0};
	struct tfev_pickled *root;
	struct tfev_error err;
	size_t position = 0;

	add_storages(&file);
	if (accepted(tfev_pickle_read(&pickles, input, &position, &root, &err), &err) &&
	    accepted(tfev_torch_walk(&file, root, &err), &err))
		for (size_t i = 0; i < archive.members.count; i++)
			require_within_storage(&archive.members.items[i]);
	REQUIRE(position <= input.size);
	tfev_pickles_free(&pickles);
	tfev_map_free(&file.storages);
	tfev_archive_close(&archive);
}
