#include "view/save.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "read/catalog.h"

enum tfev_status tfev_check_document_path(const char *path, struct tfev_error *err)
{
	if (!path)
		return tfev_fail(err, TFEV_USAGE, "name the output with -o FILE, or -o - for stdout");
	if (tfev_is_event_file_name(tfev_path_base(tfev_str(path))))
		return tfev_fail(err, TFEV_USAGE,
		                 "%s: TensorBoard takes a file with \"tfevents\" in its name for a log", path);
	return TFEV_OK;
}

static enum tfev_status write_file(const char *path, int flags, const char *name, struct tfev_str bytes,
                                   struct tfev_error *err)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);

	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", name);
	return tfev_finish_file(fd, tfev_write_all(fd, bytes, name, err), flags & O_EXCL, name, err);
}

static enum tfev_status replace_file(const char *path, struct tfev_str bytes, struct tfev_buf *temporary,
                                     struct tfev_error *err)
{
	struct tfev_str directory = tfev_path_parent(tfev_str(path));
	size_t made;

	tfev_buf_add(temporary, directory);
	TFEV_TRY(tfev_buf_status(temporary, err));
	TFEV_TRY(tfev_make_directories(tfev_buf_cstr(temporary), false, &made, err));
	tfev_buf_printf(temporary, "/.tfev-saving-%ld", (long)getpid());
	TFEV_TRY(tfev_buf_status(temporary, err));

	enum tfev_status status = write_file(tfev_buf_cstr(temporary), O_CREAT | O_EXCL, path, bytes, err);

	if (status == TFEV_OK && rename(temporary->data, path) != 0)
		status = tfev_fail_errno(err, "%s: cannot write", path);
	if (status != TFEV_OK)
		(void)unlink(temporary->data);
	return status;
}

enum tfev_status tfev_save_document(const char *path, const struct tfev_buf *document, struct tfev_sink *out,
                                    struct tfev_error *err)
{
	struct tfev_buf temporary = {0};
	struct stat info;

	TFEV_TRY(tfev_buf_status(document, err));
	if (tfev_is_dash(path))
		return tfev_sink_write(out, tfev_buf_str(document), err);
	if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode))
		return write_file(path, O_CREAT | O_TRUNC, path, tfev_buf_str(document), err);

	enum tfev_status status = replace_file(path, tfev_buf_str(document), &temporary, err);

	tfev_buf_free(&temporary);
	return status;
}
