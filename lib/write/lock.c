#include "write/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

#define ATTEMPTS 100

static bool is_directory_at(int fd, const char *path)
{
	struct stat held, named;

	return fstat(fd, &held) == 0 && stat(path, &named) == 0 && tfev_is_same_file(&held, &named);
}

bool tfev_lock_covers(const struct tfev_lock *lock, const char *directory)
{
	return lock->held && is_directory_at(lock->fd, directory);
}

/* Some cluster file systems have no locks, and nor has NFS without its lock service. Refusing to log there
 * would be worse. */
static bool lock_descriptor(int fd, int operation)
{
	while (flock(fd, operation) != 0)
		if (errno != EINTR)
			return errno == ENOSYS || errno == EOPNOTSUPP || errno == ENOLCK;
	return true;
}

/* Gives TFEV_END if the directory vanishes meanwhile: a writer that fails removes the one it made. */
static enum tfev_status try_lock(struct tfev_lock *lock, const char *directory, int operation, bool sync,
                                 struct tfev_error *err)
{
	enum tfev_status status = tfev_tempfiles_mkdir(&lock->temporaries, directory, sync, err);

	if (status != TFEV_OK)
		return err->errno_value == ENOENT ? TFEV_END : status;

	lock->fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock->fd < 0)
		return errno == ENOENT ? TFEV_END : tfev_fail_errno(err, "%s", directory);

	if (!lock_descriptor(lock->fd, operation))
		status = tfev_fail_errno(err, "%s: cannot lock", directory);
	else if (!is_directory_at(lock->fd, directory))
		status = TFEV_END;
	lock->held = status == TFEV_OK;
	if (!lock->held)
		close(lock->fd);
	return status;
}

static enum tfev_status take(struct tfev_lock *lock, const char *directory, int operation, bool sync,
                             struct tfev_error *err)
{
	enum tfev_status status = lock->held ? TFEV_OK : TFEV_END;

	for (int i = 0; i < ATTEMPTS && status == TFEV_END; i++)
		status = try_lock(lock, directory, operation, sync, err);
	if (status == TFEV_END)
		return tfev_fail(err, TFEV_IO, "%s: cannot create the directory", directory);
	return status;
}

enum tfev_status tfev_lock_take(struct tfev_lock *lock, const char *directory, bool sync,
                                struct tfev_error *err)
{
	return take(lock, directory, LOCK_EX, sync, err);
}

enum tfev_status tfev_lock_take_if_free(struct tfev_lock *lock, const char *directory, struct tfev_error *err)
{
	enum tfev_status status = take(lock, directory, LOCK_EX | LOCK_NB, false, err);

	return status != TFEV_OK && err->errno_value == EWOULDBLOCK ? TFEV_OK : status;
}

void tfev_lock_release(struct tfev_lock *lock)
{
	tfev_tempfiles_discard(&lock->temporaries);
	if (lock->held)
		close(lock->fd);
	*lock = (struct tfev_lock){0};
}
