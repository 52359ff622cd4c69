#include "base/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* Guards the list, and the members' paths on disk. A signal handler cannot take a mutex, but can take this,
 * since a thread that holds it has blocked all signals. */
static atomic_flag guard = ATOMIC_FLAG_INIT;
static struct tfev_tempfiles *newest_set;

static _Thread_local unsigned deferrals;
static _Thread_local sigset_t usual_mask;

static void take_guard(void)
{
	while (atomic_flag_test_and_set(&guard))
		(void)poll(NULL, 0, 1);
}

void tfev_defer_signals(void)
{
	sigset_t all;

	if (deferrals++ > 0)
		return;
	(void)sigfillset(&all);
	(void)pthread_sigmask(SIG_BLOCK, &all, &usual_mask);
	take_guard();
}

void tfev_resume_signals(void)
{
	if (--deferrals > 0)
		return;
	atomic_flag_clear(&guard);
	(void)pthread_sigmask(SIG_SETMASK, &usual_mask, NULL);
}

bool tfev_signal_is_waiting(void)
{
	struct sigaction action;
	sigset_t waiting;

	if (sigpending(&waiting) != 0)
		return false;
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&waiting, number) == 1 && sigaction(number, NULL, &action) == 0 &&
		    action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL)
			return true;
	return false;
}

enum tfev_status tfev_tempfiles_add(struct tfev_tempfiles *set, const char *path, const char *name,
                                    struct tfev_tempfile **file, struct tfev_error *err)
{
	*file = tfev_arena_alloc(&set->arena, 1, sizeof **file);
	path = tfev_arena_copy(&set->arena, tfev_str(path));
	name = tfev_arena_copy(&set->arena, tfev_str(name));
	if (!*file || !path || !name)
		return tfev_no_memory(err);
	**file = (struct tfev_tempfile){.path = path, .name = name, .older = set->newest};

	tfev_defer_signals();
	if (!set->newest) {
		set->older = newest_set;
		newest_set = set;
	}
	set->newest = *file;
	tfev_resume_signals();
	return TFEV_OK;
}

/* The time tells apart processes that have one number, in two containers or on two machines. */
enum tfev_status tfev_tempfiles_add_in(struct tfev_tempfiles *set, const char *directory, const char *prefix,
                                       const char *name, struct tfev_tempfile **file, struct tfev_error *err)
{
	static atomic_size_t count;
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%s/%s%ld-%.0f-%zu", directory, prefix, (long)getpid(),
	                          tfev_now() * 1e6, count++));
	return tfev_tempfiles_add(set, path, name, file, err);
}

enum tfev_status tfev_tempfiles_mkdir(struct tfev_tempfiles *set, const char *path, bool sync,
                                      struct tfev_error *err)
{
	struct tfev_str parent = tfev_path_parent(tfev_str(path));
	struct tfev_tempfile *directory;
	struct stat info;

	if (stat(path, &info) == 0)
		return S_ISDIR(info.st_mode) ? TFEV_OK : tfev_fail(err, TFEV_IO, "%s: is not a directory", path);
	if (errno == ENOENT && !tfev_str_is(parent, path)) {
		TFEV_TRY(tfev_arena_keep(&set->arena, &parent, err));
		TFEV_TRY(tfev_tempfiles_mkdir(set, parent.data, sync, err));
	}
	TFEV_TRY(tfev_tempfiles_add(set, path, "", &directory, err));

	tfev_defer_signals();
	directory->is_live = mkdir(path, 0777) == 0;
	tfev_resume_signals();
	if (!directory->is_live)
		return errno == EEXIST ? TFEV_OK : tfev_fail_errno(err, "%s: cannot create the directory", path);
	return sync ? tfev_sync_parent(path, err) : TFEV_OK;
}

enum tfev_status tfev_tempfile_open(struct tfev_tempfile *file, int *fd, struct tfev_error *err)
{
	tfev_defer_signals();
	*fd = open(file->path, O_WRONLY | O_CLOEXEC | (file->is_live ? O_APPEND : O_CREAT | O_EXCL), 0666);
	if (*fd >= 0)
		file->is_live = true;
	tfev_resume_signals();
	return *fd >= 0 ? TFEV_OK : tfev_fail_errno(err, "%s: cannot write", file->name);
}

enum tfev_status tfev_tempfile_commit(struct tfev_tempfile *file, const char *target, bool sync,
                                      struct tfev_error *err)
{
	tfev_defer_signals();
	file->is_live = rename(file->path, target) != 0;
	tfev_resume_signals();
	if (file->is_live)
		return tfev_fail_errno(err, "%s: cannot write", file->name);
	return sync ? tfev_sync_parent(target, err) : TFEV_OK;
}

bool tfev_is_unsupported(enum tfev_status status, const struct tfev_error *err)
{
	static const int refusals[] = {EACCES, EPERM, ENOSYS, ENOTSUP, EOPNOTSUPP, EINVAL, ESPIPE, EXDEV, EBADF};

	for (size_t i = 0; status == TFEV_IO && i < TFEV_COUNT(refusals); i++)
		if (err->errno_value == refusals[i])
			return true;
	return false;
}

static void remove_members(const struct tfev_tempfiles *set)
{
	for (struct tfev_tempfile *file = set->newest; file; file = file->older) {
		/* NFS and FUSE keep an open file under another name, and its directory could then not go. */
		if (atomic_exchange(&file->is_held, false))
			close(file->held_fd);
		if (file->is_live && unlink(file->path) != 0)
			(void)rmdir(file->path);
	}
}

static void empty_set(struct tfev_tempfiles *set, bool removes_members)
{
	if (set->newest) {
		struct tfev_tempfiles **link = &newest_set;

		tfev_defer_signals();
		if (removes_members)
			remove_members(set);
		while (*link != set)
			link = &(*link)->older;
		*link = set->older;
		tfev_resume_signals();
	}
	tfev_arena_free(&set->arena);
	set->newest = NULL;
}

void tfev_tempfiles_discard(struct tfev_tempfiles *set)
{
	empty_set(set, true);
}

void tfev_tempfiles_keep(struct tfev_tempfiles *set)
{
	empty_set(set, false);
}

void tfev_tempfiles_remove_all(void)
{
	take_guard();
	for (const struct tfev_tempfiles *set = newest_set; set; set = set->older)
		remove_members(set);
}
