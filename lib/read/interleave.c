/* A many-way merge of runs by wall time. */
#include "base/limits.h"
#include "read/reading.h"

/* The inputs share this much for their read buffers; decoded items take about twice as much again. */
#define TOTAL_BUFFER (4 * TFEV_MIB)

struct input {
	struct tfev_reading reading;
	struct tfev_feed feed;
	size_t next_file, next_item;
	double time; /* Of the next item. */
};

struct merger {
	struct input *inputs;
	struct input **heap;
	size_t waiting;
	size_t block;
};

static bool goes_before(const struct input *a, const struct input *b)
{
	return a->time < b->time || (a->time == b->time && a < b);
}

static void sift_down(struct merger *merger, size_t at)
{
	struct input **heap = merger->heap;

	for (size_t child; (child = 2 * at + 1) < merger->waiting; at = child) {
		struct input *parent = heap[at];

		child += child + 1 < merger->waiting && goes_before(heap[child + 1], heap[child]);
		if (!goes_before(heap[child], parent))
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

/* Takes one step towards the input's next items. Sets *used_up when its last file has ended. */
static enum tfev_status read_on(struct merger *merger, struct input *input, bool *used_up,
                                struct tfev_error *err)
{
	struct tfev_reading *reading = &input->reading;
	struct tfev_feed *feed = &input->feed;
	bool ended = false;

	input->next_item = 0;
	if (feed->file) {
		TFEV_TRY(tfev_feed_next(feed, reading, UINT64_MAX, &ended, err));
	} else if (input->next_file < reading->run->file_count) {
		enum tfev_status status =
			tfev_feed_open(feed, reading, &reading->run->files[input->next_file++], merger->block, err);

		TFEV_TRY(tfev_end_is_ok(status));
		ended = status == TFEV_END;
	} else {
		*used_up = true;
		return tfev_reading_end_pass(reading, err);
	}

	reading->scan->bytes_done += feed->batch.count ? feed->span.bytes.size : 0;
	tfev_progress(reading->scan->env, reading->scan->bytes_done, reading->scan->bytes_total);
	if (ended) {
		TFEV_TRY(tfev_reading_end_file(reading, feed->file, err));
		tfev_feed_close(feed);
	}
	return TFEV_OK;
}

/* A record with no usable time keeps its place after the one before it. */
static void take_time(struct input *input)
{
	double time = input->feed.batch.items[input->next_item].wall_time;

	if (isfinite(time))
		input->time = time;
}

static enum tfev_status refill(struct merger *merger, struct input *input, bool *used_up,
                               struct tfev_error *err)
{
	*used_up = false;
	if (input->next_item == input->feed.batch.count) {
		do
			TFEV_TRY(read_on(merger, input, used_up, err));
		while (!*used_up && input->feed.batch.count == 0);
		tfev_stream_park(&input->feed.stream);
	}
	if (!*used_up)
		take_time(input);
	return TFEV_OK;
}

/* Delivers the first input's items for as long as they stay ahead of the runner-up's. Those of one record
 * have one time, so they stay together. */
static enum tfev_status deliver_lead(struct merger *merger, struct tfev_error *err)
{
	struct input *lead = merger->heap[0];
	const struct input *rival = merger->waiting > 1 ? merger->heap[1] : NULL;
	const struct tfev_feed *feed = &lead->feed;
	size_t first = lead->next_item;

	if (merger->waiting > 2 && goes_before(merger->heap[2], rival))
		rival = merger->heap[2];

	while (++lead->next_item < feed->batch.count) {
		take_time(lead);
		if (rival && goes_before(rival, lead))
			break;
	}
	return tfev_reading_deliver(&lead->reading, feed->file, feed->span, &feed->batch.items[first],
	                            lead->next_item - first, err);
}

static enum tfev_status merge(struct merger *merger, size_t count, struct tfev_error *err)
{
	bool used_up;

	for (size_t i = 0; i < count; i++) {
		TFEV_TRY(refill(merger, &merger->inputs[i], &used_up, err));
		if (!used_up)
			merger->heap[merger->waiting++] = &merger->inputs[i];
	}
	for (size_t i = merger->waiting; i > 0; i--)
		sift_down(merger, i - 1);

	while (merger->waiting) {
		TFEV_TRY(deliver_lead(merger, err));
		TFEV_TRY(refill(merger, merger->heap[0], &used_up, err));
		if (used_up)
			merger->heap[0] = merger->heap[--merger->waiting];
		sift_down(merger, 0);
	}
	return TFEV_OK;
}

enum tfev_status tfev_scan_interleaved(struct tfev_scan *scan, const struct tfev_run *runs, size_t count,
                                       struct tfev_error *err)
{
	if (count < 2)
		return tfev_scan_runs(scan, runs, count, err);

	struct merger merger = {
		.inputs = tfev_calloc(count, sizeof(struct input)),
		.heap = tfev_calloc(count, sizeof(struct input *)),
		.block = TFEV_MAX(TFEV_MIN(TOTAL_BUFFER / count, 64 * TFEV_KIB), 512),
	};

	for (size_t i = 0; merger.inputs && i < count; i++) {
		tfev_reading_start(&merger.inputs[i].reading, scan, &runs[i]);
		merger.inputs[i].time = -INFINITY;
	}

	enum tfev_status status = merger.inputs && merger.heap ? merge(&merger, count, err) : tfev_no_memory(err);

	for (size_t i = 0; merger.inputs && i < count; i++) {
		tfev_feed_close(&merger.inputs[i].feed);
		tfev_reading_free(&merger.inputs[i].reading);
	}
	free(merger.inputs);
	free(merger.heap);
	return tfev_end_is_ok(status);
}
