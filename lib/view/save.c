#include "view/save.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/tempfile.h"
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

/* A slip of the hand should not replace a rules file or a table with a page. */
enum tfev_status tfev_check_page_path(const char *path, struct tfev_error *err)
{
	struct stat info;

	TFEV_TRY(tfev_check_document_path(path, err));
	if (tfev_is_dash(path) || tfev_str_ends(tfev_str(path), ".html") ||
	    tfev_str_ends(tfev_str(path), ".htm") || lstat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
	    info.st_size == 0)
		return TFEV_OK;
	return tfev_fail(err, TFEV_USAGE,
	                 "%s: the file exists, and a report replaces only one whose name ends in .html", path);
}

/* For a link, a device or a pipe, which a rename would destroy, and for a mount that cannot rename. */
static enum tfev_status write_through(const char *path, struct tfev_str bytes, struct tfev_error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		return tfev_fail_errno(err, "%s: cannot write", path);
	return tfev_finish_file(fd, tfev_write_all(fd, bytes, path, err), false, path, err);
}

static enum tfev_status replace_file(const char *path, struct tfev_str bytes,
                                     struct tfev_tempfiles *temporaries, struct tfev_error *err)
{
	char directory[PATH_MAX];
	struct tfev_tempfile *file;
	int fd;

	TFEV_TRY(tfev_path_copy_parent(directory, path, err));
	TFEV_TRY(tfev_tempfiles_mkdir(temporaries, directory, false, err));
	TFEV_TRY(tfev_tempfiles_add_in(temporaries, directory, ".tfev-saving-", path, &file, err));
	TFEV_TRY(tfev_tempfile_open(file, &fd, err));
	TFEV_TRY(tfev_finish_file(fd, tfev_write_all(fd, bytes, path, err), true, path, err));

	enum tfev_status status = tfev_tempfile_commit(file, path, false, err);

	return tfev_is_unsupported(status, err) ? write_through(path, bytes, err) : status;
}

enum tfev_status tfev_save_document(const char *path, const struct tfev_buf *document, struct tfev_sink *out,
                                    struct tfev_error *err)
{
	struct tfev_tempfiles temporaries = {0};
	struct stat info;

	TFEV_TRY(tfev_buf_status(document, err));
	if (tfev_is_dash(path))
		return tfev_sink_write(out, tfev_buf_str(document), err);
	if (lstat(path, &info) == 0 && !S_ISREG(info.st_mode))
		return write_through(path, tfev_buf_str(document), err);

	enum tfev_status status = replace_file(path, tfev_buf_str(document), &temporaries, err);

	tfev_tempfiles_discard(&temporaries);
	return status;
}
