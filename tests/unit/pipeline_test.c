#include "base/pipeline.h"

#include <stdatomic.h>
#include <time.h>

#include "support/check.h"

#define JOBS 300

static const size_t thread_counts[] = {0, 1, 2, 5};
static atomic_size_t released;

struct work {
	size_t started;
	size_t failing_from; /* This job and all later ones fail in the parallel stage. */
	size_t finished;
	bool out_of_order;
	size_t spare_jobs;
};

static enum tfev_status start(void *shared, void *job, struct tfev_error *err)
{
	struct work *work = shared;

	*(size_t *)job = work->started++;
	return *(size_t *)job < JOBS ? TFEV_OK : TFEV_END;
}

/* Takes uneven time, so that jobs overtake each other. */
static enum tfev_status dawdle(void *shared, void *job, struct tfev_error *err)
{
	const struct work *work = shared;
	size_t number = *(size_t *)job;

	if (number % 50 == 0)
		nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
	return number < work->failing_from ? TFEV_OK : tfev_fail(err, TFEV_INVALID, "job %zu failed", number);
}

static bool is_seventh(void *shared, void *job)
{
	return *(size_t *)job % 7 == 0;
}

/* Only a job that is alone may look at what the last stage does. */
static enum tfev_status check_if_alone(void *shared, void *job, struct tfev_error *err)
{
	struct work *work = shared;

	if (is_seventh(shared, job))
		work->out_of_order |= work->finished != *(size_t *)job;
	return TFEV_OK;
}

static enum tfev_status finish(void *shared, void *job, struct tfev_error *err)
{
	struct work *work = shared;

	work->out_of_order |= *(size_t *)job != work->finished++;
	return TFEV_OK;
}

static void release(void *job)
{
	released++;
}

static enum tfev_status run(struct work *work, size_t threads)
{
	struct tfev_pipeline pipeline = {.stages = {{start, .ordered = true},
	                                            {check_if_alone, true, is_seventh},
	                                            {dawdle, .ordered = false},
	                                            {finish, .ordered = true}},
	                                 .shared = work,
	                                 .threads = threads,
	                                 .spare_jobs = work->spare_jobs,
	                                 .job_size = sizeof(size_t),
	                                 .release = release};

	released = 0;

	enum tfev_status status = tfev_pipeline_run(&pipeline, &failure);

	assert_false(work->out_of_order);
	assert_int_equal(released, threads > 1 ? threads + work->spare_jobs : 1);
	return status;
}

TEST(ordered_stages_see_every_job_in_order)
{
	EACH (i, thread_counts) {
		struct work work = {.failing_from = SIZE_MAX, .spare_jobs = 3};

		assert_ok(run(&work, thread_counts[i]));
		assert_int_equal(work.finished, JOBS);
	}
}

/* Job 100 is a slow one, so with threads those after it fail first. */
TEST(the_earliest_failure_wins_and_earlier_jobs_finish)
{
	EACH (i, thread_counts) {
		struct work work = {.failing_from = 100};

		assert_fails(run(&work, thread_counts[i]), TFEV_INVALID, "job 100 failed");
		assert_int_equal(work.finished, 100);
	}
}

RUN_TESTS(CASE(ordered_stages_see_every_job_in_order),
          CASE(the_earliest_failure_wins_and_earlier_jobs_finish))
