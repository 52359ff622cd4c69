/* Bytes go from the ring, by way of the scratch file if the ring is filling up, to `outgoing` and the pipe.
 * The lock is never held during an allocation or a system call that can wait. */
#include "base/write_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/scratch.h"

#define RING_SIZE (16 * TFEV_MIB)
#define SPILL_ABOVE (4 * TFEV_MIB)
#define BLOCK_SIZE (64 * TFEV_KIB)
#define LONGEST_WAIT_SECONDS 1
#define PIPE_WAIT_MILLISECONDS 10 /* While the pipe is full, the ring is looked at this often. */

struct ring_state {
	size_t start, used;
	bool ended;      /* Nothing more will be added. */
	bool overflowed; /* Bytes were dropped for lack of room. */
	bool abandoned;  /* The thread has stopped, so there is no use in adding. */
};

struct tfev_write_queue {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct ring_state state; /* Under the lock. */
	char *ring;

	/* The rest belongs to the thread until that is joined. */
	int pipe_fd;
	struct tfev_scratch scratch;
	uint64_t scratch_taken;        /* Bytes of the scratch file that have moved on to `outgoing`. */
	enum tfev_status spill_status; /* After a failure, nothing more is added to the scratch file. */
	struct tfev_error spill_error;
	struct tfev_buf outgoing;
	size_t sendable; /* Bytes at the front of `outgoing` that may be written: whole lines, as a rule. */
	enum tfev_status status;
	struct tfev_error error;
};

/* With `wait`, first waits until the ring holds something or never will. */
static struct ring_state look_at_ring(struct tfev_write_queue *queue, bool wait)
{
	pthread_mutex_lock(&queue->lock);
	while (wait && queue->state.used == 0 && !queue->state.ended)
		pthread_cond_wait(&queue->changed, &queue->lock);

	struct ring_state state = queue->state;

	pthread_mutex_unlock(&queue->lock);
	return state;
}

static struct tfev_str oldest_block(const struct tfev_write_queue *queue, struct ring_state state)
{
	size_t size = TFEV_MIN(state.used, RING_SIZE - state.start);

	return (struct tfev_str){queue->ring + state.start, TFEV_MIN(size, BLOCK_SIZE)};
}

/* An empty ring starts again at the front, so that little of its memory is ever touched. */
static void release_oldest(struct tfev_write_queue *queue, size_t size)
{
	struct ring_state *state = &queue->state;

	pthread_mutex_lock(&queue->lock);
	state->used -= size;
	state->start = state->used ? (state->start + size) % RING_SIZE : 0;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
}

/* A failure here loses nothing yet: the reader may still catch up before the ring is full. */
static void spill(struct tfev_write_queue *queue)
{
	struct tfev_scratch *scratch = &queue->scratch;

	while (queue->spill_status == TFEV_OK && scratch->size < TFEV_MAX_QUEUED) {
		struct ring_state state = look_at_ring(queue, false);
		uint64_t size_before = scratch->size;

		if (state.used <= SPILL_ABOVE)
			return;
		queue->spill_status = tfev_scratch_add(scratch, oldest_block(queue, state), &queue->spill_error);
		release_oldest(queue, (size_t)(scratch->size - size_before));
	}
}

static enum tfev_status take_from_scratch(struct tfev_write_queue *queue, struct tfev_error *err)
{
	size_t size = (size_t)TFEV_MIN(queue->scratch.size - queue->scratch_taken, BLOCK_SIZE);

	TFEV_TRY(tfev_scratch_read(&queue->scratch, queue->scratch_taken, size, &queue->outgoing, err));
	queue->scratch_taken += size;
	if (queue->scratch_taken == queue->scratch.size) {
		tfev_scratch_free(&queue->scratch);
		queue->scratch_taken = 0;
	}
	return TFEV_OK;
}

static enum tfev_status explain_overflow(const struct tfev_write_queue *queue, struct tfev_error *err)
{
	if (queue->spill_status != TFEV_OK)
		return tfev_fail(err, queue->spill_status, "%s", queue->spill_error.message);
	return tfev_fail(err, TFEV_IO, "the temporary file was too slow, or reached its limit of %zu MiB",
	                 TFEV_MAX_QUEUED / TFEV_MIB);
}

/* Adds the next block to `outgoing`, waiting for one if need be. Gives TFEV_END if none will come. */
static enum tfev_status take_block(struct tfev_write_queue *queue, struct tfev_error *err)
{
	if (queue->scratch.size)
		return take_from_scratch(queue, err);

	struct ring_state state = look_at_ring(queue, true);
	struct tfev_str block = oldest_block(queue, state);

	if (block.size == 0)
		return state.overflowed ? explain_overflow(queue, err) : TFEV_END;
	tfev_buf_add(&queue->outgoing, block);
	release_oldest(queue, block.size);
	return tfev_buf_status(&queue->outgoing, err);
}

/* An unfinished line is held back: were its end dropped, the reader would take "loss=0.1" for "loss=0.125".
 */
static enum tfev_status find_sendable(struct tfev_write_queue *queue, struct tfev_error *err)
{
	struct tfev_buf *outgoing = &queue->outgoing;
	size_t held = outgoing->size;
	enum tfev_status status = take_block(queue, err);

	if ((status == TFEV_END && held) || (status == TFEV_OK && held > TFEV_MAX_LINE)) {
		queue->sendable = outgoing->size;
		return TFEV_OK;
	}
	for (size_t end = outgoing->size; end > held && !queue->sendable; end--)
		if (outgoing->data[end - 1] == '\n' || outgoing->data[end - 1] == '\r')
			queue->sendable = end;
	return status;
}

/* Gives TFEV_END if the reader has gone. */
static enum tfev_status send_some(struct tfev_write_queue *queue, struct tfev_error *err)
{
	struct pollfd room = {.fd = queue->pipe_fd, .events = POLLOUT};
	ssize_t count = write(queue->pipe_fd, queue->outgoing.data, queue->sendable);

	if (count >= 0) {
		tfev_buf_consume(&queue->outgoing, (size_t)count);
		queue->sendable -= (size_t)count;
	} else if (errno == EAGAIN || errno == ENOMEM) {
		(void)poll(&room, 1, PIPE_WAIT_MILLISECONDS);
	} else {
		return errno == EPIPE ? TFEV_END : tfev_fail_errno(err, "cannot write to a pipe");
	}
	return TFEV_OK;
}

static void *feed_pipe(void *shared)
{
	struct tfev_write_queue *queue = shared;

	while (queue->status == TFEV_OK) {
		spill(queue);
		queue->status =
			queue->sendable ? send_some(queue, &queue->error) : find_sendable(queue, &queue->error);
	}

	pthread_mutex_lock(&queue->lock);
	queue->state.abandoned = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);

	(void)close(queue->pipe_fd);
	tfev_scratch_free(&queue->scratch);
	tfev_buf_free(&queue->outgoing);
	return NULL;
}

/* The thread blocks every signal: SIGPIPE then only fails its write, and the others reach the caller. */
static enum tfev_status start_thread(struct tfev_write_queue *queue, struct tfev_error *err)
{
	sigset_t all, usual;

	if (fcntl(queue->pipe_fd, F_SETFL, O_NONBLOCK) != 0)
		return tfev_fail_errno(err, "cannot set up a pipe");
	(void)sigfillset(&all);
	(void)pthread_sigmask(SIG_BLOCK, &all, &usual);

	int failure = pthread_create(&queue->thread, NULL, feed_pipe, queue);

	(void)pthread_sigmask(SIG_SETMASK, &usual, NULL);
	errno = failure;
	return failure ? tfev_fail_errno(err, "cannot start a thread") : TFEV_OK;
}

enum tfev_status tfev_write_queue_open(struct tfev_write_queue **queue, int pipe_fd, struct tfev_error *err)
{
	struct tfev_write_queue *made = malloc(sizeof *made + RING_SIZE);

	if (made)
		*made = (struct tfev_write_queue){.lock = PTHREAD_MUTEX_INITIALIZER,
		                                  .changed = PTHREAD_COND_INITIALIZER,
		                                  .ring = (char *)(made + 1),
		                                  .pipe_fd = pipe_fd};

	enum tfev_status status = made ? start_thread(made, err) : tfev_no_memory(err);

	*queue = status == TFEV_OK ? made : NULL;
	if (status != TFEV_OK) {
		(void)close(pipe_fd);
		free(made);
	}
	return status;
}

/* Under the lock. A burst can outrun even a healthy disk for a moment, which should not cost any bytes. */
static void wait_for_room(struct tfev_write_queue *queue)
{
	struct ring_state *state = &queue->state;
	struct timespec deadline;

	(void)clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += LONGEST_WAIT_SECONDS;
	while (state->used > RING_SIZE / 2 && !state->abandoned && !state->ended)
		if (pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline) != 0)
			state->overflowed = state->ended = true;
}

void tfev_write_queue_add(struct tfev_write_queue *queue, struct tfev_str bytes)
{
	struct ring_state *state = &queue->state;

	pthread_mutex_lock(&queue->lock);
	if (bytes.size > RING_SIZE - state->used)
		wait_for_room(queue);
	if (!state->ended && !state->abandoned) {
		size_t end = (state->start + state->used) % RING_SIZE;
		size_t before_wrap = TFEV_MIN(bytes.size, RING_SIZE - end);

		memcpy(queue->ring + end, bytes.data, before_wrap);
		memcpy(queue->ring, bytes.data + before_wrap, bytes.size - before_wrap);
		state->used += bytes.size;
	}
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
}

void tfev_write_queue_end(struct tfev_write_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->state.ended = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
}

enum tfev_status tfev_write_queue_close(struct tfev_write_queue *queue, struct tfev_error *err)
{
	pthread_join(queue->thread, NULL);

	enum tfev_status status = tfev_end_is_ok(queue->status);

	if (status != TFEV_OK)
		*err = queue->error;
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
	return status;
}
