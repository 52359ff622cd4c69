#include "read/chunk.h"

#define MOST_KNOWN_GROUPS 4096 /* Each thread has its own, so this bounds the memory. */
#define EXTRA_GROUPS_PER_LOOKUP 16

static void forget_groups(struct tfev_chunk *chunk)
{
	for (size_t i = 0; i < chunk->known_groups.count; i++)
		free(((struct tfev_chunk_group *)chunk->known_groups.items[i].value)->pattern);
	tfev_map_free(&chunk->known_groups);
	chunk->latest_group = NULL;
}

static TFEV_INLINE bool belongs_to(const struct tfev_item *item, const struct tfev_chunk_group *group)
{
	const struct tfev_item *example = &group->example;

	return item->form == example->form && item->number.type == example->number.type &&
	       tfev_str_equal(item->tag, example->tag) && tfev_str_equal(item->plugin, example->plugin);
}

static void set_example(struct tfev_chunk_group *group, const struct tfev_item *item, const char *tag,
                        const char *plugin)
{
	group->example.form = item->form;
	group->example.number.type = item->number.type;
	group->example.tag = (struct tfev_str){tag, item->tag.size};
	group->example.plugin = (struct tfev_str){plugin, item->plugin.size};
}

/* NULL if the group is new and there is no room for it, in the map or in memory. */
static struct tfev_chunk_group *look_up_group(struct tfev_chunk *chunk, const struct tfev_item *item)
{
	struct tfev_map *known = &chunk->known_groups;
	struct tfev_buf *key = &chunk->key;
	uint64_t lead = item->form | (uint64_t)item->number.type << 8 | (uint64_t)item->tag.size << 16;

	key->size = 0;
	tfev_buf_add(key, (struct tfev_str){(const char *)&lead, sizeof lead});
	tfev_buf_add(key, item->tag);
	tfev_buf_add(key, item->plugin);

	struct tfev_chunk_group *group = key->failed ? NULL : tfev_map_find(known, tfev_buf_str(key));

	if (group || key->failed || known->count == MOST_KNOWN_GROUPS)
		return group;
	group = tfev_map_put(known, tfev_buf_str(key), sizeof *group);
	if (group)
		set_example(group, item, TFEV_LAST(*known).key.data + sizeof lead,
		            TFEV_LAST(*known).key.data + sizeof lead + item->tag.size);
	return group;
}

static enum tfev_status use_extra_group(struct tfev_chunk *chunk, const struct tfev_item *item,
                                        struct tfev_chunk_group **group, struct tfev_error *err)
{
	if (chunk->extra_groups_used == chunk->extra_groups.count) {
		*group = tfev_arena_alloc(&chunk->arena, 1, sizeof **group);
		if (!*group)
			return tfev_no_memory(err);
		TFEV_TRY(TFEV_APPEND(chunk->extra_groups, *group, err));
	}
	*group = chunk->extra_groups.items[chunk->extra_groups_used++];
	(*group)->run = NULL;
	(*group)->series = NULL;
	set_example(*group, item, item->tag.data, item->plugin.data);
	return TFEV_OK;
}

/* Training loops log their tags in the same order at each step, so guessing spares nearly every lookup.
 * Likewise an unknown tag is usually followed by more, for which a lookup would be in vain. */
static enum tfev_status find_group(struct tfev_chunk *chunk, const struct tfev_item *item,
                                   struct tfev_chunk_group **group, struct tfev_error *err)
{
	struct tfev_chunk_group *latest = chunk->latest_group;

	*group = latest ? latest->successor : NULL;
	if (!*group || !belongs_to(item, *group))
		*group = latest || chunk->extra_groups_used % EXTRA_GROUPS_PER_LOOKUP == 0
		             ? look_up_group(chunk, item)
		             : NULL;
	if (latest)
		latest->successor = *group;
	chunk->latest_group = *group;
	if (!*group && chunk->known_groups.count < MOST_KNOWN_GROUPS)
		return tfev_no_memory(err);
	return *group ? TFEV_OK : use_extra_group(chunk, item, group, err);
}

/* The row's sample has been filled, and the list of groups has room for one more. */
static TFEV_INLINE void join_group(struct tfev_chunk *chunk, struct tfev_chunk_row *row,
                                   struct tfev_chunk_group *group)
{
	int64_t step = row->sample.step;

	if (group->steps.count++ == 0) {
		group->steps.first = step;
		group->steps.rises = true;
		chunk->groups.items[chunk->groups.count++] = group;
	} else if (step <= group->steps.last) {
		group->steps.rises = false;
	}
	group->steps.last = step;
	row->group = group;
}

static enum tfev_status add_item_rows(struct tfev_chunk *chunk, size_t first, struct tfev_error *err)
{
	size_t count = chunk->items.count - first;

	TFEV_TRY(TFEV_RESERVE(chunk->rows, chunk->rows.count + count, err));
	TFEV_TRY(TFEV_RESERVE(chunk->groups, chunk->known_groups.count + chunk->extra_groups_used + count, err));

	for (size_t i = first; i < chunk->items.count; i++) {
		const struct tfev_item *item = &chunk->items.items[i];
		struct tfev_chunk_row *row = &chunk->rows.items[chunk->rows.count++];
		struct tfev_chunk_group *group;

		TFEV_TRY(find_group(chunk, item, &group, err));
		*row = (struct tfev_chunk_row){{item->step, item->wall_time, item->number}, .position = (uint32_t)i};
		join_group(chunk, row, group);
	}
	return TFEV_OK;
}

/* Reads records for as long as each fits the pattern of the group that is due, and returns the rest. */
static struct tfev_str add_pattern_rows(struct tfev_chunk *chunk, struct tfev_str rest)
{
	const char *start = chunk->span.bytes.data;
	struct tfev_chunk_group *latest = chunk->latest_group;
	struct tfev_chunk_row *row = chunk->rows.items + chunk->rows.count;
	const struct tfev_chunk_row *end = chunk->rows.items + chunk->rows.capacity;
	struct tfev_latest_step step = {0};

	for (; row < end; row++) {
		struct tfev_chunk_group *group = latest->successor;

		if (!group || !group->pattern || !tfev_record_pattern_read(group->pattern, rest, &step, &row->sample))
			break;
		row->position = (uint32_t)(rest.data - start);
		row->record_size = (uint16_t)group->pattern->size;
		row->fate = TFEV_KEPT;
		rest = (struct tfev_str){rest.data + row->record_size, rest.size - row->record_size};
		join_group(chunk, row, group);
		latest = group;
	}
	chunk->rows.count = (size_t)(row - chunk->rows.items);
	chunk->latest_group = latest;
	return rest;
}

/* A tag's records change their size when the step gains a digit. Rows that the chunk already has rely on the
 * layout of the pattern, so that must then stay the same. */
static void learn_pattern(struct tfev_chunk_group *group, const struct tfev_item *item)
{
	struct tfev_record_pattern *old = group->pattern;
	struct tfev_record_pattern *learnt =
		old && old->size == item->record.size ? NULL : tfev_record_pattern_new(item);

	if (learnt &&
	    (!old || group->steps.count == 1 || memcmp(&old->layout, &learnt->layout, sizeof old->layout) == 0)) {
		group->pattern = learnt;
		learnt = old;
	}
	free(learnt);
}

enum tfev_status tfev_chunk_decode(struct tfev_chunk *chunk, struct tfev_span span, bool is_checked,
                                   struct tfev_error *err)
{
	struct tfev_str rest = span.bytes;

	for (size_t i = 0; i < chunk->groups.count; i++)
		chunk->groups.items[i]->steps.count = 0;
	if (chunk->known_groups.count == MOST_KNOWN_GROUPS && span.bytes.size && span.offset == 0)
		forget_groups(chunk); /* Another file may have other tags. */
	chunk->groups.count = chunk->extra_groups_used = 0;
	chunk->rows.count = chunk->batches.count = chunk->output.size = 0;
	chunk->span = span;
	tfev_items_clear(&chunk->items);

	while (rest.size) {
		size_t size = is_checked ? tfev_frame_size(rest.data) : tfev_frame_check(rest, 1);
		size_t first = chunk->items.count;

		if (size == 0)
			break;
		TFEV_TRY(tfev_items_add(&chunk->items, tfev_str_head(rest, size), err));
		TFEV_TRY(add_item_rows(chunk, first, err));
		rest = tfev_str_skip(rest, size);

		/* Only a tag that comes round again repays a pattern. */
		if (chunk->latest_group && chunk->latest_group->successor) {
			learn_pattern(chunk->latest_group, &TFEV_LAST(chunk->items));
			rest = add_pattern_rows(chunk, rest);
		}
	}
	chunk->span.bytes.size -= rest.size;
	return TFEV_OK;
}

/* Gives each series that may have selected rows a batch, with room in the columns for all its rows. */
static enum tfev_status lay_out_batches(struct tfev_chunk *chunk, enum tfev_fate worst,
                                        struct tfev_error *err)
{
	size_t count = chunk->rows.count;
	char *room = tfev_buf_room(&chunk->columns, count * sizeof(struct tfev_sample));

	if (!room)
		return tfev_no_memory(err);
	TFEV_TRY(TFEV_RESERVE(chunk->batches, chunk->groups.count, err));

	for (size_t i = 0; i < chunk->groups.count; i++) {
		struct tfev_chunk_group *group = chunk->groups.items[i];

		if (group->is_decided && group->fate > worst) {
			group->batch = NULL;
			continue;
		}
		if (group->leader == group) {
			group->batch = &chunk->batches.items[chunk->batches.count++];
			*group->batch = (struct tfev_series_batch){.series = group->series};
		}
		group->batch = group->leader->batch;
		group->batch->points.count += group->steps.count;
	}

	for (size_t i = 0; i < chunk->batches.count; i++) {
		struct tfev_batch *points = &chunk->batches.items[i].points;
		size_t size = points->count;

		*points = tfev_batch_in(room, size);
		room += size * sizeof(struct tfev_sample);
	}
	return TFEV_OK;
}

/* Takes every `stride`th row from `first` on, and gives false unless those are just the rows of its group. */
static bool gather_column(const struct tfev_chunk *chunk, size_t first, size_t stride)
{
	const struct tfev_chunk_group *group = chunk->groups.items[first];
	const struct tfev_chunk_row *rows = chunk->rows.items;
	struct tfev_batch points = group->batch->points;
	uint64_t bytes = 0;

	for (size_t i = first, count = chunk->rows.count; i < count; i += stride) {
		if (rows[i].group != group)
			return false;
		bytes += tfev_row_bytes(chunk, &rows[i]);
		tfev_batch_set(&points, points.count++, rows[i].sample);
	}
	group->batch->points.count = points.count;
	group->batch->bytes = bytes;
	return points.count == group->steps.count;
}

/* Where the tags take strict turns, as in most logs, each batch can be filled at one go. That is twice as
 * fast as going from batch to batch. Single rows may come first, such as a file's version and hparams. */
static bool gather_by_turns(const struct tfev_chunk *chunk)
{
	size_t singles = 0;

	while (singles < chunk->groups.count && chunk->groups.items[singles]->steps.count == 1)
		singles++;
	for (size_t i = 0; i < chunk->groups.count; i++) {
		const struct tfev_chunk_group *group = chunk->groups.items[i];
		size_t stride = i < singles ? chunk->rows.count : chunk->groups.count - singles;

		if (group->batch &&
		    (!group->is_decided || group->leader != group || !gather_column(chunk, i, stride)))
			return false;
	}
	return true;
}

static void gather_row_by_row(struct tfev_chunk *chunk, enum tfev_fate worst)
{
	const struct tfev_chunk_row *rows = chunk->rows.items;
	size_t count = chunk->rows.count;

	for (size_t i = 0; i < chunk->batches.count; i++)
		chunk->batches.items[i].points.count = chunk->batches.items[i].bytes = 0;
	for (size_t i = 0; i < count; i++) {
		struct tfev_series_batch *batch = rows[i].group->batch;

		/* The rows of a decided group still have the fate 0, which is TFEV_KEPT. */
		if (batch && rows[i].fate <= worst) {
			batch->bytes += tfev_row_bytes(chunk, &rows[i]);
			tfev_batch_set(&batch->points, batch->points.count++, rows[i].sample);
		}
	}
}

enum tfev_status tfev_chunk_gather(struct tfev_chunk *chunk, enum tfev_fate worst, struct tfev_error *err)
{
	size_t kept = 0;

	TFEV_TRY(lay_out_batches(chunk, worst, err));
	if (!gather_by_turns(chunk))
		gather_row_by_row(chunk, worst);
	for (size_t i = 0; i < chunk->batches.count; i++)
		if (chunk->batches.items[i].points.count)
			chunk->batches.items[kept++] = chunk->batches.items[i];
	chunk->batches.count = kept;
	return TFEV_OK;
}

void tfev_chunk_free(struct tfev_chunk *chunk)
{
	forget_groups(chunk);
	free(chunk->rows.items);
	free(chunk->batches.items);
	free(chunk->groups.items);
	free(chunk->extra_groups.items);
	free(chunk->failure);
	tfev_arena_free(&chunk->arena);
	tfev_items_free(&chunk->items);
	tfev_buf_free(&chunk->output);
	tfev_buf_free(&chunk->key);
	tfev_buf_free(&chunk->columns);
	tfev_buf_free(&chunk->x_column);
	*chunk = (struct tfev_chunk){0};
}
