#include "write/names.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "read/catalog.h"

#define PREFIX "events.out.tfevents."
#define STAMP_DIGITS 10
#define LAST_STAMP INT64_C(9999999999)

/* The number that a NUL-terminated text starts with, if there is one that can still be raised. */
static bool read_stamp(struct tfev_str text, int64_t *stamp)
{
	return text.size >= STAMP_DIGITS && strspn(text.data, "0123456789") >= STAMP_DIGITS &&
	       tfev_parse_integer(tfev_str_head(text, STAMP_DIGITS), stamp) && *stamp < LAST_STAMP;
}

static enum tfev_status usual_path(char path[PATH_MAX], const char *directory, struct tfev_str last,
                                   struct tfev_error *err)
{
	char host[64] = "";
	int64_t stamp = (int64_t)tfev_now();
	int64_t last_stamp;

	if (tfev_str_take(&last, PREFIX) && read_stamp(last, &last_stamp))
		stamp = TFEV_MAX(stamp, last_stamp + 1);
	gethostname(host, sizeof host - 1);
	for (char *at = host; *at; at++)
		if (!tfev_is_letter(*at) && !tfev_is_digit(*at))
			*at = '-';
	return tfev_path_format(path, err, "%s/" PREFIX "%010" PRId64 ".%s.%ld" TFEV_OWN_SUFFIX, directory, stamp,
	                        host, (long)getpid());
}

enum tfev_status tfev_new_event_file_path(char path[PATH_MAX], const char *directory, struct tfev_str last,
                                          struct tfev_error *err)
{
	size_t tail = 1 + STAMP_DIGITS + strlen(TFEV_OWN_SUFFIX);
	int64_t count;

	TFEV_TRY(usual_path(path, directory, last, err));
	if (tfev_str_compare(tfev_path_base(tfev_str(path)), last) > 0)
		return TFEV_OK;

	/* After a file with an unusual name comes that name with a count, which rises from then on. */
	if (last.size > tail && tfev_is_own_file_name(last) && last.data[last.size - tail] == '.' &&
	    read_stamp(tfev_str_skip(last, last.size - tail + 1), &count))
		last.size -= tail;
	else
		count = 0;
	return tfev_path_format(path, err, "%s/%.*s.%010" PRId64 TFEV_OWN_SUFFIX, directory, (int)last.size,
	                        last.data, count + 1);
}

void tfev_path_add_run(struct tfev_buf *path, struct tfev_str run)
{
	for (struct tfev_str part; tfev_str_split(&run, '/', &part);) {
		if (part.size == 0 || tfev_str_is(part, "."))
			continue;
		if (path->size && path->data[path->size - 1] != '/')
			tfev_buf_byte(path, '/');
		if (tfev_str_is(part, ".."))
			part = TFEV_STR("__");

		for (; part.size; part = tfev_str_skip(part, 1)) {
			if (tfev_str_starts(part, "tfevents") && tfev_str_take(&part, "tf"))
				tfev_buf_text(path, "tf-");
			tfev_buf_byte(path, (char)(part.data[0] ? part.data[0] : '_'));
		}
	}
}

enum tfev_status tfev_check_run_path(const char *path, struct tfev_error *err)
{
	struct stat info;

	if (!*path)
		return tfev_fail(err, TFEV_USAGE, "the output directory's name is empty");
	if (tfev_is_event_file_name(tfev_path_base(tfev_str(path))))
		return tfev_fail(
			err, TFEV_USAGE,
			"%s: the output is a directory, and TensorBoard fails on one with \"tfevents\" in its name",
			path);
	if (tfev_is_archive_name(tfev_str(path)) && !(stat(path, &info) == 0 && S_ISDIR(info.st_mode))) {
		tfev_error_set(err, "%s: the output is a directory, and tfev writes no archives", path);
		tfev_error_hint(err, "name a directory and pack it afterwards, or end this name with a slash");
		return TFEV_USAGE;
	}
	return TFEV_OK;
}
