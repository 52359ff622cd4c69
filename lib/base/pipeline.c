#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/vec.h"

/* Jobs are sized to fit a core's cache, so a turn usually comes sooner than a sleeping thread could wake. */
#define YIELDS_BEFORE_SLEEP 1000
#define STACK_SIZE TFEV_MIB

struct crew {
	const struct tfev_pipeline *pipeline;
	atomic_size_t next_ticket;
	atomic_size_t turn[TFEV_MAX_STAGES]; /* The ticket that each ordered stage serves next. */
	atomic_size_t stopped_at;            /* The earliest ticket that has stopped. */

	pthread_mutex_t lock;
	pthread_cond_t changed;
	enum tfev_status status;
	struct tfev_error *err;
};

struct worker {
	struct crew *crew;
	void *job;
	pthread_t thread;
};

static bool must_wait(struct crew *crew, size_t stage, size_t ticket)
{
	return crew->turn[stage] != ticket && ticket < crew->stopped_at;
}

/* Returns false if the job is to be dropped. */
static bool await_turn(struct crew *crew, size_t stage, size_t ticket)
{
	for (int i = 0; i < YIELDS_BEFORE_SLEEP && must_wait(crew, stage, ticket); i++)
		sched_yield();

	if (must_wait(crew, stage, ticket)) {
		pthread_mutex_lock(&crew->lock);
		while (must_wait(crew, stage, ticket))
			pthread_cond_wait(&crew->changed, &crew->lock);
		pthread_mutex_unlock(&crew->lock);
	}
	return ticket < crew->stopped_at;
}

static void pass_turn(struct crew *crew, size_t stage)
{
	pthread_mutex_lock(&crew->lock);
	crew->turn[stage]++;
	pthread_cond_broadcast(&crew->changed);
	pthread_mutex_unlock(&crew->lock);
}

static void stop(struct crew *crew, size_t ticket, enum tfev_status status, const struct tfev_error *err)
{
	pthread_mutex_lock(&crew->lock);
	if (ticket < crew->stopped_at) {
		crew->stopped_at = ticket;
		crew->status = status;
		if (status != TFEV_END)
			*crew->err = *err;
	}
	pthread_cond_broadcast(&crew->changed);
	pthread_mutex_unlock(&crew->lock);
}

static bool carry_job(struct crew *crew, void *job)
{
	const struct tfev_pipeline_stage *stages = crew->pipeline->stages;
	size_t ticket = crew->next_ticket++;
	struct tfev_error err;

	for (size_t i = 0; i < TFEV_MAX_STAGES && stages[i].run; i++) {
		if (stages[i].ordered && !await_turn(crew, i, ticket))
			return false;

		enum tfev_status status = stages[i].run(crew->pipeline->shared, job, &err);

		if (status != TFEV_OK) {
			stop(crew, ticket, status, &err);
			return false;
		}
		if (stages[i].ordered)
			pass_turn(crew, i);
	}
	return true;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	while (carry_job(worker->crew, worker->job))
		continue;
	return NULL;
}

/* The calling thread is the first worker. If another cannot start, the rest do its share. */
static void run_workers(struct worker *workers, size_t count)
{
	pthread_attr_t attributes;
	size_t started = 1;

	if (count > 1 && pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, STACK_SIZE);
		while (started < count &&
		       pthread_create(&workers[started].thread, &attributes, work, &workers[started]) == 0)
			started++;
		pthread_attr_destroy(&attributes);
	}
	work(&workers[0]);
	for (size_t i = 1; i < started; i++)
		pthread_join(workers[i].thread, NULL);
}

enum tfev_status tfev_pipeline_run(const struct tfev_pipeline *pipeline, struct tfev_error *err)
{
	struct crew crew = {
		.pipeline = pipeline,
		.stopped_at = SIZE_MAX,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.err = err,
	};
	struct worker workers[TFEV_MAX_THREADS];
	size_t count = TFEV_MIN(TFEV_MAX(pipeline->threads, 1), TFEV_MAX_THREADS);

	/* The padding keeps two threads' jobs off the same cache line. */
	size_t stride = (pipeline->job_size + 255) / 128 * 128;
	char *jobs = tfev_calloc(count, stride);

	if (!jobs)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++)
		workers[i] = (struct worker){.crew = &crew, .job = jobs + i * stride};

	run_workers(workers, count);

	for (size_t i = 0; i < count && pipeline->release; i++)
		pipeline->release(workers[i].job);
	free(jobs);
	pthread_cond_destroy(&crew.changed);
	pthread_mutex_destroy(&crew.lock);
	return tfev_end_is_ok(crew.status);
}

size_t tfev_usable_cores(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		return (size_t)CPU_COUNT(&allowed);
#endif
	long online = sysconf(_SC_NPROCESSORS_ONLN);

	return online > 0 ? (size_t)online : 1;
}
