/* A many-way merge of runs by wall time. */
#include "base/heap.h"
#include "read/file_scan.h"

/* The inputs share this much for their read buffers; decoded chunks take about three times as much again. */
#define TOTAL_BUFFER (3 * TFEV_MIB)

struct input {
	struct tfev_run_scan run_scan;
	struct tfev_file_scan file_scan;
	struct tfev_chunk chunk;
	size_t next_file, next_row;
	double time; /* Of the next row. */
};

static bool goes_before(const void *left, const void *right)
{
	const struct input *a = left;
	const struct input *b = right;

	return a->time < b->time || (a->time == b->time && a < b);
}

/* Takes one step towards the input's next rows. Sets *has_more to false when its last file has ended. */
static enum tfev_status read_on(struct input *input, size_t block, bool *has_more, struct tfev_error *err)
{
	struct tfev_run_scan *run_scan = &input->run_scan;
	struct tfev_file_scan *file_scan = &input->file_scan;
	struct tfev_scan *scan = run_scan->scan;
	bool ended = false;

	input->next_row = 0;
	if (file_scan->file) {
		TFEV_TRY(tfev_file_scan_next(file_scan, UINT64_MAX, &input->chunk, &ended, err));
		TFEV_TRY(tfev_run_scan_attach(run_scan, &input->chunk, file_scan->file, err));
	} else if (input->next_file < run_scan->run->file_count) {
		enum tfev_status status =
			tfev_file_scan_open(file_scan, run_scan, &run_scan->run->files[input->next_file++], block, err);

		TFEV_TRY(tfev_end_is_ok(status));
		ended = status == TFEV_END;
	} else {
		return tfev_run_scan_end_pass(run_scan, has_more, err);
	}

	scan->bytes_done += input->chunk.span.bytes.size;
	tfev_progress(scan->env, scan->bytes_done, scan->bytes_total);
	if (ended) {
		TFEV_TRY(tfev_run_scan_end_file(run_scan, file_scan->file, err));
		tfev_file_scan_close(file_scan);
	}
	return TFEV_OK;
}

/* A record with no usable time keeps its place after the one before it. */
static void take_time(struct input *input)
{
	double time = input->chunk.rows.items[input->next_row].sample.wall_time;

	if (isfinite(time))
		input->time = time;
}

/* Puts the input on the heap, unless it is used up. */
static enum tfev_status offer(struct tfev_heap *heap, struct input *input, size_t block,
                              struct tfev_error *err)
{
	bool has_more = true;

	if (input->next_row == input->chunk.rows.count) {
		do
			TFEV_TRY(read_on(input, block, &has_more, err));
		while (has_more && input->chunk.rows.count == 0);
		tfev_stream_park(&input->file_scan.stream);
	}
	if (has_more) {
		take_time(input);
		tfev_heap_push(heap, input);
	}
	return TFEV_OK;
}

static enum tfev_status merge(struct tfev_heap *heap, struct input *inputs, size_t count,
                              struct tfev_error *err)
{
	size_t block = TFEV_MAX(TFEV_MIN(TOTAL_BUFFER / count, 64 * TFEV_KIB), 512);

	for (size_t i = 0; i < count; i++)
		TFEV_TRY(offer(heap, &inputs[i], block, err));

	while (heap->count) {
		struct input *lead = tfev_heap_pop(heap);
		size_t first = lead->next_row;

		/* The rows of one record have one time, so they stay together. */
		while (++lead->next_row < lead->chunk.rows.count) {
			take_time(lead);
			if (heap->count && goes_before(heap->items[0], lead))
				break;
		}
		TFEV_TRY(tfev_run_scan_show_rows(&lead->run_scan, &lead->chunk, first, lead->next_row, err));
		TFEV_TRY(offer(heap, lead, block, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_scan_interleaved(struct tfev_scan *scan, const struct tfev_run *runs, size_t count,
                                       struct tfev_error *err)
{
	if (count < 2)
		return tfev_scan_runs(scan, runs, count, err);

	struct input *inputs = tfev_calloc(count, sizeof *inputs);
	struct tfev_heap heap = {tfev_calloc(count, sizeof(void *)), 0, goes_before};

	for (size_t i = 0; inputs && i < count; i++) {
		tfev_run_scan_start(&inputs[i].run_scan, scan, &runs[i]);
		inputs[i].time = -INFINITY;
	}

	enum tfev_status status = inputs && heap.items ? merge(&heap, inputs, count, err) : tfev_no_memory(err);

	for (size_t i = 0; inputs && i < count; i++) {
		tfev_file_scan_close(&inputs[i].file_scan);
		tfev_chunk_free(&inputs[i].chunk);
		tfev_run_scan_free(&inputs[i].run_scan);
	}
	free(inputs);
	free(heap.items);
	return tfev_end_is_ok(status);
}
