#include "write/hidden_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"

/* Anyone who can write to the run may have put a link or a FIFO there. */
static int open_file(const char *path, int flags)
{
	return open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
}

static enum tfev_status write_bytes(const char *path, int flags, struct tfev_str bytes,
                                    struct tfev_error *err)
{
	int fd = open_file(path, O_WRONLY | O_CREAT | flags);

	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", path);
	return tfev_finish_file(fd, tfev_write_all(fd, bytes, path, err), false, path, err);
}

enum tfev_status tfev_hidden_file_write(const char *directory, const char *name, const struct tfev_buf *bytes,
                                        struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_buf_status(bytes, err));
	TFEV_TRY(tfev_path_format(path, err, "%s/%s", directory, name));

	/* Overwritten in place, since some file systems take milliseconds to flush a truncated or renamed file.
	 * But an object store can only replace a file whole. */
	if (write_bytes(path, 0, tfev_buf_str(bytes), err) == TFEV_OK)
		return TFEV_OK;
	return write_bytes(path, O_TRUNC, tfev_buf_str(bytes), err);
}

void tfev_hidden_file_cut(const char *directory, const char *name, size_t size)
{
	char path[PATH_MAX];
	struct tfev_error ignored;

	if (tfev_path_format(path, &ignored, "%s/%s", directory, name) != TFEV_OK)
		return;
	if (size == 0) {
		(void)unlink(path);
		return;
	}

	int fd = open_file(path, O_WRONLY);

	if (fd >= 0) {
		(void)!ftruncate(fd, (off_t)size);
		close(fd);
	}
}

static enum tfev_status read_bytes(int fd, const char *path, struct tfev_buf *bytes, struct tfev_error *err)
{
	struct stat info;

	if (fstat(fd, &info) != 0)
		return tfev_fail_errno(err, "%s", path);
	if (!S_ISREG(info.st_mode) || info.st_size == 0 || (uint64_t)info.st_size > TFEV_MAX_DOCUMENT)
		return TFEV_END;
	if (!tfev_buf_room(bytes, (size_t)info.st_size))
		return tfev_no_memory(err);
	return tfev_read_at(fd, bytes->data, (size_t)info.st_size, 0, &bytes->size, path, err);
}

enum tfev_status tfev_hidden_file_read(const char *directory, const char *name, struct tfev_buf *bytes,
                                       struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%s/%s", directory, name));

	int fd = open_file(path, O_RDONLY);

	if (fd < 0)
		return errno == ENOENT || errno == ELOOP ? TFEV_END : tfev_fail_errno(err, "%s", path);

	enum tfev_status status = read_bytes(fd, path, bytes, err);

	close(fd);
	return status;
}
