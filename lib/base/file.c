#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"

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

enum tfev_status tfev_copy_fd(int from, const char *from_name, int to, const char *to_name,
                              struct tfev_error *err)
{
	char block[64 * TFEV_KIB];

	for (ssize_t count; (count = read(from, block, sizeof block)) != 0;) {
		if (count > 0)
			TFEV_TRY(tfev_write_all(to, (struct tfev_str){block, (size_t)count}, to_name, err));
		else if (errno != EINTR)
			return tfev_fail_errno(err, "%s: cannot read", from_name);
	}
	return TFEV_OK;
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

enum tfev_status tfev_sync_directory(const char *path, struct tfev_error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0) /* One may be allowed to write to a directory but not to read it. */
		return errno == EACCES ? TFEV_OK : tfev_fail_errno(err, "%s: cannot sync", path);
	return tfev_finish_file(fd, TFEV_OK, true, path, err);
}

static bool copy_path(char copy[PATH_MAX], struct tfev_str path)
{
	if (path.size >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return false;
	}
	memcpy(copy, path.data, path.size);
	copy[path.size] = '\0';
	return true;
}

enum tfev_status tfev_sync_parent(const char *path, struct tfev_error *err)
{
	char parent[PATH_MAX];

	if (!copy_path(parent, tfev_path_parent(tfev_str(path))))
		return tfev_fail_errno(err, "%s", path);
	return tfev_sync_directory(parent, err);
}

/* Leaves the last directory that it made in `deepest`. */
static enum tfev_status make_each(const char *path, bool sync, size_t *made, struct tfev_str *deepest,
                                  struct tfev_error *err)
{
	struct tfev_str whole = tfev_path_trim(tfev_str(path));
	char part[PATH_MAX];

	for (size_t size = 1; size <= whole.size; size++) {
		if (size < whole.size && path[size] != '/')
			continue;
		if (copy_path(part, tfev_str_head(whole, size)) && mkdir(part, 0777) == 0) {
			++*made;
			*deepest = tfev_str_head(whole, size);
			TFEV_TRY(sync ? tfev_sync_parent(part, err) : TFEV_OK);
		} else if (errno != EEXIST) {
			return tfev_fail_errno(err, "%s: cannot create the directory", path);
		}
	}
	return TFEV_OK;
}

static void unmake(struct tfev_str path, size_t made)
{
	char part[PATH_MAX];

	for (; made > 0; made--, path = tfev_path_parent(path))
		if (!copy_path(part, path) || rmdir(part) != 0)
			return;
}

enum tfev_status tfev_make_directories(const char *path, bool sync, size_t *made, struct tfev_error *err)
{
	struct tfev_str deepest = TFEV_STR("");
	struct stat info;

	*made = 0;
	if (stat(path, &info) == 0)
		return S_ISDIR(info.st_mode) ? TFEV_OK : tfev_fail(err, TFEV_IO, "%s: is not a directory", path);

	enum tfev_status status = make_each(path, sync, made, &deepest, err);
	int cause = errno;

	if (status != TFEV_OK) {
		unmake(deepest, *made);
		*made = 0;
	}
	errno = cause;
	return status;
}

void tfev_unmake_directories(const char *path, size_t made)
{
	unmake(tfev_str(path), made);
}

static void remove_below(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0)
		return;

	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (directory) {
		for (struct dirent *entry; (entry = readdir(directory));)
			if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
				remove_below(fd, entry->d_name);
		closedir(directory);
	} else if (fd >= 0) {
		close(fd);
	}
	unlinkat(parent, name, AT_REMOVEDIR);
}

void tfev_remove_tree(const char *path)
{
	remove_below(AT_FDCWD, path);
}

enum tfev_status tfev_open_scratch(int *fd, struct tfev_error *err)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];

	if (!directory || !*directory)
		directory = "/tmp";
	snprintf(path, sizeof path, "%s/tfev-XXXXXX", directory);
	*fd = mkstemp(path);
	if (*fd < 0)
		return tfev_fail_errno(err, "%s: cannot create a temporary file (TMPDIR sets the place)", directory);
	unlink(path);
	return TFEV_OK;
}

bool tfev_is_regular_file(const char *path)
{
	struct stat info;

	return !tfev_is_dash(path) && stat(path, &info) == 0 && S_ISREG(info.st_mode);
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

struct tfev_str tfev_path_stem(struct tfev_str path)
{
	struct tfev_str stem, extension, base = tfev_path_base(path);

	if (tfev_str_ends(base, ".gz"))
		base.size -= 3;
	return tfev_str_split_last(base, '.', &stem, &extension) && stem.size ? stem : base;
}

struct tfev_str tfev_path_parent(struct tfev_str path)
{
	struct tfev_str parent, base;

	if (!tfev_str_split_last(tfev_path_trim(path), '/', &parent, &base))
		return TFEV_STR(".");
	return parent.size ? tfev_path_trim(parent) : TFEV_STR("/");
}
