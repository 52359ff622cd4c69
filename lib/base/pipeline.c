#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/vec.h"

/* Jobs are sized to fit a core's cache, so work usually comes sooner than a sleeping thread could wake. */
#define YIELDS_BEFORE_SLEEP 1000
#define STACK_SIZE TFEV_MIB

struct slot {
	void *job;
	enum {
		FREE,
		WAITING,
		RUNNING
	} state;
	size_t ticket; /* The job's place in the order. */
	size_t stage;  /* The stage that it is in, or waits for. */
};

/* All but `changes` is guarded by the lock. */
struct pool {
	const struct tfev_pipeline *pipeline;
	size_t stage_count;
	struct slot slots[2 * TFEV_MAX_THREADS];
	size_t slot_count;
	size_t next_ticket;
	size_t turn[TFEV_MAX_STAGES]; /* The ticket that each ordered stage serves next. */

	size_t stopped_at; /* The earliest ticket that has stopped, or SIZE_MAX. */
	enum tfev_status status;
	struct tfev_error *err;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_size_t changes;
};

static bool is_wanted(const struct pool *pool, const struct slot *slot)
{
	return slot->state != FREE && slot->ticket < pool->stopped_at;
}

static bool can_run(const struct pool *pool, const struct slot *slot)
{
	if (!is_wanted(pool, slot) || slot->state != WAITING)
		return false;

	const struct tfev_pipeline_stage *stage = &pool->pipeline->stages[slot->stage];

	if (stage->ordered && pool->turn[slot->stage] != slot->ticket)
		return false;
	return !stage->must_run_alone || !stage->must_run_alone(pool->pipeline->shared, slot->job) ||
	       pool->turn[pool->stage_count - 1] == slot->ticket;
}

/* In order of preference: the thread's own job, whose data is in its cache; the oldest job that can go on; a
 * new job. NULL if there is none of these. */
static struct slot *choose_job(struct pool *pool, struct slot *own)
{
	struct slot *unused = own && own->state == FREE ? own : NULL;
	struct slot *oldest = NULL;

	if (own && can_run(pool, own))
		return own;
	for (struct slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
		if (!unused && slot->state == FREE)
			unused = slot;
		if ((!oldest || slot->ticket < oldest->ticket) && can_run(pool, slot))
			oldest = slot;
	}
	if (oldest || !unused || pool->stopped_at != SIZE_MAX || pool->turn[0] != pool->next_ticket)
		return oldest;
	*unused = (struct slot){unused->job, WAITING, pool->next_ticket++, 0};
	return unused;
}

static bool is_finished(const struct pool *pool)
{
	for (size_t i = 0; i < pool->slot_count; i++)
		if (is_wanted(pool, &pool->slots[i]))
			return false;
	return pool->stopped_at != SIZE_MAX;
}

static void await_change(struct pool *pool)
{
	size_t seen = pool->changes;

	pthread_mutex_unlock(&pool->lock);
	for (int i = 0; i < YIELDS_BEFORE_SLEEP && pool->changes == seen; i++)
		sched_yield();
	pthread_mutex_lock(&pool->lock);
	while (pool->changes == seen)
		pthread_cond_wait(&pool->changed, &pool->lock);
}

static void run_stage(struct pool *pool, struct slot *slot)
{
	struct tfev_error err;

	slot->state = RUNNING;
	pthread_mutex_unlock(&pool->lock);

	enum tfev_status status =
		pool->pipeline->stages[slot->stage].run(pool->pipeline->shared, slot->job, &err);

	pthread_mutex_lock(&pool->lock);
	if (status != TFEV_OK && slot->ticket < pool->stopped_at) {
		pool->stopped_at = slot->ticket;
		pool->status = status;
		if (status != TFEV_END)
			*pool->err = err;
	}
	pool->turn[slot->stage++]++;
	slot->state = slot->stage < pool->stage_count ? WAITING : FREE;
	pool->changes++;
	pthread_cond_broadcast(&pool->changed);
}

static void *work(void *argument)
{
	struct pool *pool = argument;
	struct slot *own = NULL;

	pthread_mutex_lock(&pool->lock);
	for (;;) {
		struct slot *chosen = choose_job(pool, own);

		if (chosen)
			run_stage(pool, own = chosen);
		else if (is_finished(pool))
			break;
		else
			await_change(pool);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* Linux may queue a new thread behind its parent, and take 10 ms to notice an idle core. That is long for a
 * short scan. So the thread is moved off this core, and then set free again. Failure costs only time. */
static void move_to_another_core(pthread_t thread)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;
	int here = sched_getcpu();

	if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return;

	cpu_set_t others = allowed;

	CPU_CLR((size_t)here, &others);
	if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
		(void)pthread_setaffinity_np(thread, sizeof allowed, &allowed);
#endif
}

/* The calling thread works too. If another cannot start, the rest do its share. */
static void run_threads(struct pool *pool, size_t count)
{
	pthread_t threads[TFEV_MAX_THREADS];
	pthread_attr_t attributes;
	size_t started = 1;

	if (count > 1 && pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, STACK_SIZE);
		while (started < count && pthread_create(&threads[started], &attributes, work, pool) == 0)
			move_to_another_core(threads[started++]);
		pthread_attr_destroy(&attributes);
	}
	work(pool);
	for (size_t i = 1; i < started; i++)
		pthread_join(threads[i], NULL);
}

enum tfev_status tfev_pipeline_run(const struct tfev_pipeline *pipeline, struct tfev_error *err)
{
	size_t threads = TFEV_MIN(TFEV_MAX(pipeline->threads, 1), TFEV_MAX_THREADS);
	struct pool pool = {
		.pipeline = pipeline,
		.slot_count = threads + (threads > 1 ? TFEV_MIN(pipeline->spare_jobs, TFEV_MAX_THREADS) : 0),
		.stopped_at = SIZE_MAX,
		.err = err,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};

	/* The padding keeps two jobs off the same cache line. */
	size_t stride = (pipeline->job_size + 255) / 128 * 128;
	char *jobs = tfev_calloc(pool.slot_count, stride);

	if (!jobs)
		return tfev_no_memory(err);
	for (size_t i = 0; i < pool.slot_count; i++)
		pool.slots[i].job = jobs + i * stride;
	while (pool.stage_count < TFEV_MAX_STAGES && pipeline->stages[pool.stage_count].run)
		pool.stage_count++;

	run_threads(&pool, threads);

	for (size_t i = 0; i < pool.slot_count && pipeline->release; i++)
		pipeline->release(pool.slots[i].job);
	free(jobs);
	pthread_cond_destroy(&pool.changed);
	pthread_mutex_destroy(&pool.lock);
	return tfev_end_is_ok(pool.status);
}

enum tfev_status tfev_pipeline_run_with(const struct tfev_pipeline *pipeline, void *job,
                                        struct tfev_error *err)
{
	for (;;) {
		for (size_t i = 0; i < TFEV_MAX_STAGES && pipeline->stages[i].run; i++) {
			enum tfev_status status = pipeline->stages[i].run(pipeline->shared, job, err);

			if (status != TFEV_OK)
				return tfev_end_is_ok(status);
		}
	}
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
