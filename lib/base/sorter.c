#include "base/sorter.h"

#include "base/heap.h"
#include "base/limits.h"

#define SECTION_SIZE (6 * TFEV_MIB)
#define READ_SIZE (8 * TFEV_KIB) /* For each section, while they are merged. */

struct tfev_sorter_entry {
	struct tfev_sort_key key;
	size_t offset; /* Of the data. It rises with each entry, so it also breaks ties. */
};

/* A stretch of the temporary file: the key and then the data of each entry. */
struct tfev_sorter_section {
	uint64_t next, end;
	struct tfev_buf read;
	size_t used;              /* Bytes of `read` that have been merged. */
	struct tfev_sort_key key; /* Of the entry whose data comes next. */
};

static int compare_keys(struct tfev_sort_key a, struct tfev_sort_key b)
{
	return a.group != b.group ? TFEV_ORDER(a.group, b.group) : TFEV_ORDER(a.number, b.number);
}

static int compare_entries(const void *left, const void *right)
{
	const struct tfev_sorter_entry *a = left;
	const struct tfev_sorter_entry *b = right;
	int order = compare_keys(a->key, b->key);

	return order ? order : TFEV_ORDER(a->offset, b->offset);
}

static enum tfev_status write_section(struct tfev_sorter *sorter, struct tfev_error *err)
{
	struct tfev_sorter_section section = {.next = sorter->scratch.size};

	TFEV_SORT(sorter->entries, compare_entries);
	for (size_t i = 0; i < sorter->entries.count; i++) {
		const struct tfev_sorter_entry *entry = &sorter->entries.items[i];
		struct tfev_str key = {(const char *)&entry->key, sizeof entry->key};
		struct tfev_str data = {tfev_buf_str(&sorter->data).data + entry->offset, entry->key.size};

		TFEV_TRY(tfev_scratch_add(&sorter->scratch, key, err));
		TFEV_TRY(tfev_scratch_add(&sorter->scratch, data, err));
	}
	sorter->entries.count = sorter->data.size = 0;
	section.end = sorter->scratch.size;
	return TFEV_APPEND(sorter->sections, section, err);
}

enum tfev_status tfev_sorter_add(struct tfev_sorter *sorter, struct tfev_sort_key key, struct tfev_str data,
                                 struct tfev_error *err)
{
	struct tfev_sorter_entry entry = {{key.number, key.group, (uint32_t)data.size}, sorter->data.size};

	tfev_buf_add(&sorter->data, data);
	TFEV_TRY(tfev_buf_status(&sorter->data, err));
	TFEV_TRY(TFEV_APPEND(sorter->entries, entry, err));
	return sorter->data.size + sorter->entries.count * sizeof entry < SECTION_SIZE
	           ? TFEV_OK
	           : write_section(sorter, err);
}

/* Takes the section's next `size` bytes, which stay valid until the next call. */
static enum tfev_status take(const struct tfev_sorter *sorter, struct tfev_sorter_section *section,
                             size_t size, struct tfev_str *bytes, struct tfev_error *err)
{
	if (section->read.size - section->used < size) {
		size_t more = (size_t)TFEV_MIN(TFEV_MAX(size, READ_SIZE), section->end - section->next);

		tfev_buf_consume(&section->read, section->used);
		section->used = 0;
		TFEV_TRY(tfev_scratch_read(&sorter->scratch, section->next, more, &section->read, err));
		section->next += more;
	}
	*bytes = (struct tfev_str){tfev_buf_str(&section->read).data + section->used, size};
	section->used += size;
	return TFEV_OK;
}

/* Puts the section on the heap, unless it has no entry left. */
static enum tfev_status offer_next(const struct tfev_sorter *sorter, struct tfev_sorter_section *section,
                                   struct tfev_heap *heap, struct tfev_error *err)
{
	struct tfev_str key;

	/* Large entries would otherwise leave a large buffer in every section. */
	if (section->used == section->read.size) {
		tfev_buf_free(&section->read);
		section->used = 0;
		if (section->next == section->end)
			return TFEV_OK;
	}
	TFEV_TRY(take(sorter, section, sizeof section->key, &key, err));
	memcpy(&section->key, key.data, sizeof section->key);
	tfev_heap_push(heap, section);
	return TFEV_OK;
}

static bool goes_before(const void *left, const void *right)
{
	const struct tfev_sorter_section *a = left;
	const struct tfev_sorter_section *b = right;
	int order = compare_keys(a->key, b->key);

	return order ? order < 0 : a < b;
}

static enum tfev_status merge(struct tfev_sorter *sorter, struct tfev_heap *heap, tfev_sorted_fn *each,
                              void *context, struct tfev_error *err)
{
	if (sorter->entries.count)
		TFEV_TRY(write_section(sorter, err));
	for (size_t i = 0; i < sorter->sections.count; i++)
		TFEV_TRY(offer_next(sorter, &sorter->sections.items[i], heap, err));

	while (heap->count) {
		struct tfev_sorter_section *section = tfev_heap_pop(heap);
		struct tfev_str data;

		TFEV_TRY(take(sorter, section, section->key.size, &data, err));
		TFEV_TRY(each(context, section->key, data, err));
		TFEV_TRY(offer_next(sorter, section, heap, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_sorter_drain(struct tfev_sorter *sorter, tfev_sorted_fn *each, void *context,
                                   struct tfev_error *err)
{
	struct tfev_heap heap = {tfev_calloc(sorter->sections.count + 1, sizeof(void *)), 0, goes_before};
	enum tfev_status status = heap.items ? merge(sorter, &heap, each, context, err) : tfev_no_memory(err);

	free(heap.items);
	tfev_sorter_free(sorter);
	return status;
}

void tfev_sorter_free(struct tfev_sorter *sorter)
{
	for (size_t i = 0; i < sorter->sections.count; i++)
		tfev_buf_free(&sorter->sections.items[i].read);
	free(sorter->sections.items);
	free(sorter->entries.items);
	tfev_buf_free(&sorter->data);
	tfev_scratch_free(&sorter->scratch);
	*sorter = (struct tfev_sorter){0};
}
