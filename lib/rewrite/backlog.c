#include "rewrite/backlog.h"

#include <unistd.h>

#include "base/endian.h"
#include "base/file.h"
#include "base/limits.h"

#define FULL_BUNDLE (16 * TFEV_KIB)
#define ENTRY_HEADER 16
#define DEPOT_NAME "temporary file"

static struct tfev_str rest_of(const struct tfev_bundle *bundle)
{
	return tfev_str_skip(tfev_buf_str(&bundle->entries), bundle->taken);
}

static enum tfev_status deposit(struct tfev_bundle *bundle, struct tfev_depot *depot, struct tfev_error *err)
{
	struct tfev_str rest = rest_of(bundle);

	if (!depot->is_open)
		TFEV_TRY(tfev_open_scratch(&depot->fd, err));
	depot->is_open = true;
	TFEV_TRY(tfev_write_all(depot->fd, rest, DEPOT_NAME, err));
	tfev_buf_free(&bundle->entries);
	*bundle = (struct tfev_bundle){.step = bundle->step, .offset = depot->size, .size = rest.size};
	depot->size += rest.size;
	return TFEV_OK;
}

static enum tfev_status fetch(struct tfev_bundle *bundle, const struct tfev_depot *depot,
                              struct tfev_error *err)
{
	char *room = tfev_buf_room(&bundle->entries, bundle->size);
	size_t got;

	if (!room)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_read_at(depot->fd, room, bundle->size, bundle->offset, &got, DEPOT_NAME, err));
	bundle->entries.size = got;
	return got == bundle->size ? TFEV_OK : tfev_fail(err, TFEV_IO, DEPOT_NAME ": it ends too early");
}

static void swap(struct tfev_bundle *a, struct tfev_bundle *b)
{
	struct tfev_bundle kept = *a;

	*a = *b;
	*b = kept;
}

static enum tfev_status seal(struct tfev_backlog *backlog, struct tfev_error *err)
{
	TFEV_TRY(TFEV_APPEND(backlog->sealed, backlog->filling, err));
	backlog->filling = (struct tfev_bundle){0};

	struct tfev_bundle *heap = backlog->sealed.items;

	for (size_t at = backlog->sealed.count - 1; at > 0 && heap[(at - 1) / 2].step > heap[at].step;
	     at = (at - 1) / 2)
		swap(&heap[at], &heap[(at - 1) / 2]);
	return TFEV_OK;
}

/* After a record has been taken from the first bundle. */
static void restore_heap(struct tfev_backlog *backlog)
{
	struct tfev_bundle *heap = backlog->sealed.items;

	if (heap[0].entries.size == 0)
		heap[0] = heap[--backlog->sealed.count];
	for (size_t at = 0, child; (child = 2 * at + 1) < backlog->sealed.count; at = child) {
		child += child + 1 < backlog->sealed.count && heap[child + 1].step < heap[child].step;
		if (heap[at].step <= heap[child].step)
			break;
		swap(&heap[at], &heap[child]);
	}
}

enum tfev_status tfev_backlog_add(struct tfev_backlog *backlog, struct tfev_depot *depot, int64_t step,
                                  struct tfev_str record, struct tfev_error *err)
{
	struct tfev_bundle *filling = &backlog->filling;

	if (filling->entries.size && step < backlog->last_step)
		TFEV_TRY(seal(backlog, err));
	if (filling->entries.size == 0)
		filling->step = step;
	tfev_buf_little_endian(&filling->entries, (uint64_t)step, 8);
	tfev_buf_little_endian(&filling->entries, record.size, 8);
	tfev_buf_add(&filling->entries, record);
	TFEV_TRY(tfev_buf_status(&filling->entries, err));
	backlog->last_step = step;
	backlog->count++;
	depot->waiting++;

	if (filling->entries.size < FULL_BUNDLE)
		return TFEV_OK;
	TFEV_TRY(deposit(filling, depot, err));
	return seal(backlog, err);
}

/* A bundle that has given its last record is left zeroed. */
static void take_first(struct tfev_bundle *bundle, struct tfev_buf *record)
{
	struct tfev_str entry = rest_of(bundle);
	size_t size = (size_t)tfev_load64(entry.data + 8);

	record->size = 0;
	tfev_buf_add(record, (struct tfev_str){entry.data + ENTRY_HEADER, size});
	bundle->taken += ENTRY_HEADER + size;
	if (bundle->taken < bundle->entries.size) {
		bundle->step = (int64_t)tfev_load64(rest_of(bundle).data);
	} else {
		tfev_buf_free(&bundle->entries);
		*bundle = (struct tfev_bundle){0};
	}
}

enum tfev_status tfev_backlog_take(struct tfev_backlog *backlog, struct tfev_depot *depot, int64_t limit,
                                   struct tfev_buf *record, struct tfev_error *err)
{
	struct tfev_bundle *lowest = &backlog->filling;

	if (backlog->sealed.count && (lowest->entries.size == 0 || backlog->sealed.items[0].step < lowest->step))
		lowest = &backlog->sealed.items[0];
	if (backlog->count == 0 || lowest->step > limit)
		return TFEV_END;
	if (lowest->entries.size == 0)
		TFEV_TRY(fetch(lowest, depot, err));

	take_first(lowest, record);
	if (lowest != &backlog->filling)
		restore_heap(backlog);
	backlog->count--;
	depot->waiting--;
	return tfev_buf_status(record, err);
}

void tfev_backlog_free(struct tfev_backlog *backlog)
{
	for (size_t i = 0; i < backlog->sealed.count; i++)
		tfev_buf_free(&backlog->sealed.items[i].entries);
	free(backlog->sealed.items);
	tfev_buf_free(&backlog->filling.entries);
}

void tfev_depot_close(struct tfev_depot *depot)
{
	if (depot->is_open)
		(void)close(depot->fd);
}
