/* A thread reads its run in private, and that is only an offer. If anything had to be said or went wrong, the
 * ordered stage drops the result and reads the run again in the usual way, so messages keep their order. */
#include "read/abreast.h"

#include "base/pipeline.h"
#include "read/reading.h"
#include "summary/hints.h"

#define BLOCK (64 * TFEV_KIB) /* Less than a piece, since no turn has to be taken for it. */

/* These two bound the memory that each thread holds. */
#define LARGEST_RUN (32 * TFEV_MIB)
#define MOST_SERIES 5000

struct job {
	struct tfev_env env; /* First, so that a remark finds its job. */
	bool has_remarks;
	struct tfev_scan scan;
	struct tfev_reading reading;
	struct tfev_items spare_batch; /* Kept from file to file. */
	bool is_read;
};

struct sweep {
	struct tfev_scan *scan;
	const struct tfev_log *log;
	size_t next;
};

bool tfev_suits_abreast(const struct tfev_scan *scan, const struct tfev_log *log)
{
	size_t threads = tfev_scan_threads(scan, log->bytes);
	uint64_t longest_path = 0;
	uint64_t largest = 0;

	if (!scan->visitor->keeps_to_series || threads < 2 || log->pipes.count)
		return false;

	/* Runs end in order, so each group of them takes as long as its largest. */
	for (size_t i = 0; i < log->runs.count; i++) {
		uint64_t bytes = tfev_run_bytes(&log->runs.items[i]);

		if (bytes > LARGEST_RUN)
			return false;
		largest = i % threads ? largest : 0;
		longest_path += TFEV_MAX(bytes, largest) - largest;
		largest = TFEV_MAX(bytes, largest);
	}

	/* Sharing out pieces takes about two thirds of one thread's time. */
	return 3 * longest_path < 2 * log->bytes;
}

static void note_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	((struct job *)env)->has_remarks = true;
}

static enum tfev_status take_run(void *shared, void *job_state, struct tfev_error *err)
{
	struct sweep *sweep = shared;
	const struct tfev_scan *scan = sweep->scan;
	struct job *job = job_state;

	if (sweep->next == sweep->log->runs.count)
		return TFEV_END;
	job->env = (struct tfev_env){.remark = note_remark};
	job->has_remarks = false;
	job->scan = (struct tfev_scan){.query = scan->query,
	                               .kinds = scan->kinds,
	                               .overlap = scan->overlap,
	                               .last = scan->last,
	                               .visitor = scan->visitor,
	                               .context = scan->context,
	                               .env = &job->env};
	tfev_reading_start(&job->reading, &job->scan, &sweep->log->runs.items[sweep->next++]);
	return TFEV_OK;
}

static bool read_file(struct job *job, const struct tfev_file *file)
{
	struct tfev_reading *reading = &job->reading;
	struct tfev_feed feed = {.batch = job->spare_batch};
	struct tfev_error ignored;
	bool is_well = tfev_feed_open(&feed, reading, file, BLOCK, &ignored) == TFEV_OK;

	for (bool ended = false; is_well && !ended;)
		is_well = tfev_feed_next(&feed, reading, UINT64_MAX, &ended, &ignored) == TFEV_OK &&
		          tfev_reading_deliver(reading, file, feed.span, feed.batch.items, feed.batch.count,
		                               &ignored) == TFEV_OK &&
		          !job->has_remarks && reading->series.count <= MOST_SERIES;

	job->spare_batch = feed.batch;
	feed.batch = (struct tfev_items){0};
	tfev_feed_close(&feed);
	return is_well;
}

/* Stops short of ending the last pass, which would tell the visitor. */
static bool read_passes(struct job *job)
{
	struct tfev_reading *reading = &job->reading;
	struct tfev_error ignored;

	do {
		for (size_t i = 0; i < reading->run->file_count; i++)
			if (!read_file(job, &reading->run->files[i]))
				return false;
		if (reading->pass == TFEV_PASS_VISIT)
			return true;
	} while (tfev_reading_end_pass(reading, &ignored) == TFEV_OK);
	return false;
}

static enum tfev_status read_run(void *shared, void *job, struct tfev_error *err)
{
	((struct job *)job)->is_read = read_passes(job);
	return TFEV_OK;
}

static enum tfev_status accept_run(struct tfev_scan *scan, struct job *job, struct tfev_error *err)
{
	for (size_t i = 0; i < job->reading.series.count; i++)
		tfev_series_hint(scan, job->reading.series.items[i]);
	for (enum tfev_pass pass = tfev_first_pass(scan); pass != TFEV_PASS_DONE;
	     pass = tfev_next_pass(scan, pass))
		scan->bytes_done += tfev_run_bytes(job->reading.run);
	scan->displaced += job->scan.displaced;
	tfev_progress(scan->env, scan->bytes_done, scan->bytes_total);
	return tfev_reading_end_pass(&job->reading, err);
}

static enum tfev_status end_run(void *shared, void *job_state, struct tfev_error *err)
{
	struct sweep *sweep = shared;
	struct job *job = job_state;
	enum tfev_status status = job->is_read ? accept_run(sweep->scan, job, err)
	                                       : tfev_scan_runs(sweep->scan, job->reading.run, 1, err);

	tfev_reading_free(&job->reading);
	return status;
}

static void release_job(void *job_state)
{
	struct job *job = job_state;

	tfev_reading_free(&job->reading);
	tfev_items_free(&job->spare_batch);
}

enum tfev_status tfev_scan_abreast(struct tfev_scan *scan, const struct tfev_log *log, struct tfev_error *err)
{
	struct sweep sweep = {.scan = scan, .log = log};
	struct tfev_pipeline pipeline = {
		.stages = {{take_run, .ordered = true}, {read_run, .ordered = false}, {end_run, .ordered = true}},
		.shared = &sweep,
		.threads = tfev_scan_threads(scan, log->bytes),
		.job_size = sizeof(struct job),
		.release = release_job,
	};

	return tfev_pipeline_run(&pipeline, err);
}
