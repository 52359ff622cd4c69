#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/tempfile.h"

enum tfev_status tfev_write_all(int fd, struct tfev_str bytes, const char *name, struct tfev_error *err)
{
	while (bytes.size) {
		ssize_t written = write(fd, bytes.data, TFEV_MIN(bytes.size, 1024 * TFEV_MIB));

		if (written >= 0)
			bytes = tfev_str_skip(bytes, (size_t)written);
		else if (errno != EINTR)
			return tfev_fail_errno(err, "%s: cannot write", name);
	}
	return TFEV_OK;
}

enum tfev_status tfev_write_buf(int fd, struct tfev_buf *buf, const char *name, struct tfev_error *err)
{
	struct tfev_str bytes = tfev_buf_str(buf);

	TFEV_TRY(tfev_buf_status(buf, err));
	buf->size = 0;
	return tfev_write_all(fd, bytes, name, err);
}

enum tfev_status tfev_read_at(int fd, void *into, size_t size, uint64_t offset, size_t *got, const char *name,
                              struct tfev_error *err)
{
	for (*got = 0; *got < size;) {
		ssize_t count =
			pread(fd, (char *)into + *got, TFEV_MIN(size - *got, 1024 * TFEV_MIB), (off_t)(offset + *got));

		if (count == 0)
			break;
		if (count > 0)
			*got += (size_t)count;
		else if (errno != EINTR)
			return tfev_fail_errno(err, "%s: cannot read", name);
	}
	return TFEV_OK;
}

enum tfev_status tfev_copy_fd(int from, uint64_t offset, const char *from_name, int to, const char *to_name,
                              struct tfev_error *err)
{
	char block[64 * TFEV_KIB];

	for (size_t got = sizeof block; got == sizeof block; offset += got) {
		TFEV_TRY(tfev_read_at(from, block, sizeof block, offset, &got, from_name, err));
		TFEV_TRY(tfev_write_all(to, (struct tfev_str){block, got}, to_name, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_copy_file(const char *path, uint64_t offset, int to, const char *to_name,
                                struct tfev_error *err)
{
	int from = open(path, O_RDONLY | O_CLOEXEC);

	if (from < 0)
		return tfev_fail_errno(err, "%s", path);
	return tfev_finish_file(from, tfev_copy_fd(from, offset, path, to, to_name, err), false, path, err);
}

enum tfev_status tfev_finish_file(int fd, enum tfev_status status, bool sync, const char *name,
                                  struct tfev_error *err)
{
	/* EINVAL: a pipe, or a file system that has nothing to sync. */
	if (status == TFEV_OK && sync && fsync(fd) != 0 && errno != EINVAL)
		status = tfev_fail_errno(err, "%s: cannot sync", name);
	if (close(fd) != 0 && status == TFEV_OK)
		status = tfev_fail_errno(err, "%s: cannot write", name);
	return status;
}

enum tfev_status tfev_sync_path(const char *path, struct tfev_error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) /* One may be allowed to write to a directory but not to read it. */
		return errno == EACCES ? TFEV_OK : tfev_fail_errno(err, "%s: cannot sync", path);
	return tfev_finish_file(fd, TFEV_OK, true, path, err);
}

enum tfev_status tfev_sync_parent(const char *path, struct tfev_error *err)
{
	char parent[PATH_MAX];

	TFEV_TRY(tfev_path_copy_parent(parent, path, err));
	return tfev_sync_path(parent, err);
}

const char *tfev_scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

double tfev_time_changed(const struct stat *info)
{
#ifdef __APPLE__
	struct timespec changed = info->st_mtimespec;
#else
	struct timespec changed = info->st_mtim;
#endif

	return (double)changed.tv_sec + (double)changed.tv_nsec / 1e9;
}

enum tfev_status tfev_open_scratch(int *fd, struct tfev_error *err)
{
	const char *directory = tfev_scratch_directory();
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/tfev-XXXXXX", directory);

	tfev_defer_signals();
	*fd = mkstemp(path);
	if (*fd >= 0)
		unlink(path);
	tfev_resume_signals();
	if (*fd >= 0)
		return TFEV_OK;

	tfev_error_set_errno(err, "%s: cannot create a temporary file (TMPDIR sets the place)", directory);
#ifdef MFD_CLOEXEC
	*fd = memfd_create("tfev", MFD_CLOEXEC);
#endif
	return *fd >= 0 ? TFEV_OK : TFEV_IO;
}

bool tfev_is_regular_file(const char *path)
{
	struct stat info;

	return !tfev_is_dash(path) && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

enum tfev_status tfev_path_format(char path[PATH_MAX], struct tfev_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int size = vsnprintf(path, PATH_MAX, format, args);
	va_end(args);

	if (size >= 0 && size < PATH_MAX)
		return TFEV_OK;
	errno = ENAMETOOLONG;
	return tfev_fail_errno(err, "%s", path);
}

enum tfev_status tfev_path_copy_parent(char parent[PATH_MAX], const char *path, struct tfev_error *err)
{
	struct tfev_str found = tfev_path_parent(tfev_str(path));

	return tfev_path_format(parent, err, "%.*s", (int)found.size, found.data);
}

void tfev_path_add(struct tfev_buf *path, struct tfev_str component)
{
	if (path->size && component.size && path->data[path->size - 1] != '/')
		tfev_buf_byte(path, '/');
	tfev_buf_add(path, component);
}

struct tfev_str tfev_path_trim(struct tfev_str path)
{
	while (path.size > 1 && path.data[path.size - 1] == '/')
		path.size--;
	return path;
}

struct tfev_str tfev_path_base(struct tfev_str path)
{
	struct tfev_str parent, base = tfev_path_trim(path);

	tfev_str_split_last(base, '/', &parent, &base);
	return base;
}

struct tfev_str tfev_path_drop_compression(struct tfev_str path)
{
	struct tfev_str rest, ending;

	if (!tfev_str_split_last(path, '.', &rest, &ending))
		return path;
	return tfev_str_is(ending, "gz") || tfev_str_is(ending, "zst") ? rest : path;
}

struct tfev_str tfev_path_drop_any_compression(struct tfev_str path)
{
	static const char *const compressions[] = {"gz", "zst", "xz", "bz2", "lz4", NULL};
	struct tfev_str rest, ending;

	if (!tfev_str_split_last(path, '.', &rest, &ending))
		return path;
	return tfev_str_index(ending, compressions) >= 0 ? rest : path;
}

bool tfev_is_archive_name(struct tfev_str path)
{
	static const char *const endings[] = {"zip", "tgz", "tzst", "txz", "tbz2", "7z", "rar", NULL};
	struct tfev_str rest, ending;

	return tfev_str_ends(tfev_path_drop_any_compression(path), ".tar") ||
	       (tfev_str_split_last(path, '.', &rest, &ending) && tfev_str_index(ending, endings) >= 0);
}

struct tfev_str tfev_path_stem(struct tfev_str path)
{
	struct tfev_str stem, extension, base = tfev_path_drop_compression(tfev_path_base(path));

	return tfev_str_split_last(base, '.', &stem, &extension) && stem.size ? stem : base;
}

struct tfev_str tfev_path_parent(struct tfev_str path)
{
	struct tfev_str parent, base;

	if (!tfev_str_split_last(tfev_path_trim(path), '/', &parent, &base))
		return TFEV_STR(".");
	return parent.size ? tfev_path_trim(parent) : TFEV_STR("/");
}
