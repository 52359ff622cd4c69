#include "rewrite/run_locks.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/file.h"

#define PATIENCE 1.0 /* Seconds to try for one lock while others are held. */
#define PAUSE 0.001

struct identity {
	uint64_t device, inode;
};

struct run_lock {
	const char *directory;
	struct tfev_lock lock;
};

static enum tfev_status identify_run(const char *file, char directory[PATH_MAX], struct identity *identity,
                                     struct tfev_error *err)
{
	struct stat info;

	TFEV_TRY(tfev_path_copy_parent(directory, file, err));
	if (stat(directory, &info) != 0)
		return tfev_fail_errno(err, "%s", directory);
	*identity = (struct identity){(uint64_t)info.st_dev, (uint64_t)info.st_ino};
	return TFEV_OK;
}

static struct tfev_str key_of(const struct identity *identity)
{
	return (struct tfev_str){(const char *)identity, sizeof *identity};
}

static struct run_lock *lock_at(const struct tfev_run_locks *locks, size_t index)
{
	return locks->by_directory.items[index].value;
}

bool tfev_run_locks_fit(const struct tfev_log *log)
{
	struct rlimit descriptors;

	return getrlimit(RLIMIT_NOFILE, &descriptors) == 0 && log->runs.count <= descriptors.rlim_cur / 4;
}

static enum tfev_status add_run(struct tfev_run_locks *locks, const struct tfev_run *run,
                                struct tfev_error *err)
{
	char directory[PATH_MAX];
	struct identity identity;

	TFEV_TRY(identify_run(run->files->path, directory, &identity, err));

	struct run_lock *entry = tfev_map_put(&locks->by_directory, key_of(&identity), sizeof *entry);

	if (entry)
		entry->directory = tfev_arena_copy(&locks->by_directory.arena, tfev_str(directory));
	return entry && entry->directory ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status try_patiently(struct run_lock *run, struct tfev_error *err)
{
	double deadline = tfev_monotonic() + PATIENCE;

	for (;;) {
		TFEV_TRY(tfev_lock_take_if_free(&run->lock, run->directory, err));
		if (run->lock.held || tfev_monotonic() > deadline)
			return TFEV_OK;
		tfev_sleep(PAUSE);
	}
}

/* Sets *busy to the first lock that cannot be had, or to NULL. */
static enum tfev_status try_all(struct tfev_run_locks *locks, struct run_lock **busy, struct tfev_error *err)
{
	*busy = NULL;
	for (size_t i = 0; i < locks->by_directory.count && !*busy; i++) {
		TFEV_TRY(try_patiently(lock_at(locks, i), err));
		if (!lock_at(locks, i)->lock.held)
			*busy = lock_at(locks, i);
	}
	return TFEV_OK;
}

static void unlock_all(struct tfev_run_locks *locks)
{
	for (size_t i = 0; i < locks->by_directory.count; i++)
		tfev_lock_release(&lock_at(locks, i)->lock);
}

enum tfev_status tfev_run_locks_take(struct tfev_run_locks *locks, const struct tfev_log *log,
                                     struct tfev_error *err)
{
	for (size_t i = 0; i < log->runs.count; i++)
		TFEV_TRY(add_run(locks, &log->runs.items[i], err));

	/* A writer may hold one run and wait for another. So wait without limit only while holding nothing. */
	for (struct run_lock *busy = log->runs.count ? lock_at(locks, 0) : NULL; busy;) {
		unlock_all(locks);
		TFEV_TRY(tfev_lock_take(&busy->lock, busy->directory, false, err));
		TFEV_TRY(try_all(locks, &busy, err));
	}
	return TFEV_OK;
}

bool tfev_run_locks_cover(const struct tfev_run_locks *locks, const char *file)
{
	char directory[PATH_MAX];
	struct identity identity;
	struct tfev_error ignored; /* A directory that cannot be found is not locked. */

	return identify_run(file, directory, &identity, &ignored) == TFEV_OK &&
	       tfev_map_find(&locks->by_directory, key_of(&identity));
}

enum tfev_status tfev_lock_run_of(struct tfev_lock *lock, const char *file,
                                  const struct tfev_run_locks *locks, struct tfev_error *err)
{
	char directory[PATH_MAX];

	if (locks && tfev_run_locks_cover(locks, file))
		return TFEV_OK;
	TFEV_TRY(tfev_path_copy_parent(directory, file, err));
	return tfev_lock_take(lock, directory, false, err);
}

void tfev_run_locks_release(struct tfev_run_locks *locks)
{
	unlock_all(locks);
	tfev_map_free(&locks->by_directory);
}
