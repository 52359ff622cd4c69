#include "rewrite/file_names.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/utf8.h"

#define LONGEST_NAME 100      /* Bytes, so that a run's and a tag's fit in one component. */
#define LAST_WITH_CASE 0x2DFF /* Scripts from here on have no letter case to speak of. */

static bool is_safe(uint32_t code)
{
	if (code < 0x80)
		return tfev_is_letter((char)code) || tfev_is_digit((char)code) ||
		       tfev_str_has(TFEV_STR("_-.=+"), (char)code);
	return code != TFEV_BAD_UTF8 && !tfev_is_control(code);
}

/* No name becomes hidden, looks like an option or a formula, or is taken for an event file. */
static void add_safe(struct tfev_buf *out, struct tfev_str name)
{
	while (name.size && out->size < LONGEST_NAME) {
		if (tfev_str_take(&name, "tfevents")) {
			tfev_buf_text(out, "tf-events");
			continue;
		}

		uint32_t code = tfev_utf8_next(&name);
		bool misleads = (out->size == 0 && code < 0x80 && tfev_str_has(TFEV_STR("-.=+"), (char)code)) ||
		                (name.size == 0 && code == '.');

		tfev_utf8_add(out, is_safe(code) && !misleads ? code : '_');
	}
	tfev_buf_text(out, out->size ? "" : "_");
}

/* Names that a file system may take for one fold to the same text. Others may too, which costs a suffix. */
static void fold(struct tfev_buf *out, struct tfev_str name)
{
	out->size = 0;
	while (name.size) {
		uint32_t code = tfev_utf8_next(&name);

		tfev_utf8_add(out, code < 0x80                                      ? (uint32_t)tfev_lower((char)code)
		                   : code > LAST_WITH_CASE && code != TFEV_BAD_UTF8 ? code
		                                                                    : '?');
	}
}

/* Adds the ending to a path, after a number if that is needed to make it new. */
static enum tfev_status make_unique(struct tfev_file_names *names, struct tfev_buf *path, const char *ending,
                                    struct tfev_error *err)
{
	size_t stem = path->size;

	tfev_buf_text(path, ending);
	fold(&names->folded, tfev_buf_str(path));

	uint64_t *requests = tfev_map_put(&names->taken, tfev_buf_str(&names->folded), sizeof *requests);

	if (!requests || names->folded.failed)
		return tfev_no_memory(err);
	if (++*requests == 1)
		return tfev_buf_status(path, err);
	path->size = stem;
	tfev_buf_printf(path, "~%" PRIu64, *requests);
	TFEV_TRY(tfev_buf_status(path, err));
	return make_unique(names, path, ending, err);
}

/* Makes names->name unique, and points *given at a lasting copy. */
static enum tfev_status keep_unique(struct tfev_file_names *names, struct tfev_str *given,
                                    struct tfev_error *err)
{
	TFEV_TRY(make_unique(names, &names->name, "", err));
	*given = tfev_buf_str(&names->name);
	return tfev_arena_keep(&names->given.arena, given, err);
}

enum tfev_status tfev_file_name_for(struct tfev_file_names *names, struct tfev_str name,
                                    struct tfev_str *component, struct tfev_error *err)
{
	struct tfev_str *given = tfev_map_put(&names->given, name, sizeof *given);

	if (!given)
		return tfev_no_memory(err);
	if (!given->data) {
		names->name.size = 0;
		add_safe(&names->name, name);
		TFEV_TRY(keep_unique(names, given, err));
	}
	*component = *given;
	return TFEV_OK;
}

/* Sets names->name to the path's last component, in the directory that was given for the rest. */
static enum tfev_status resolve_directory(struct tfev_file_names *names, struct tfev_str path,
                                          struct tfev_error *err)
{
	struct tfev_str directory;
	struct tfev_str base;
	struct tfev_str *given = NULL;

	if (tfev_str_split_last(path, '/', &directory, &base)) {
		given = tfev_map_put(&names->given, directory, sizeof *given);
		if (!given)
			return tfev_no_memory(err);
		if (!given->data) {
			TFEV_TRY(resolve_directory(names, directory, err));
			TFEV_TRY(keep_unique(names, given, err));
		}
	}
	names->name.size = 0;
	if (given)
		tfev_buf_add(&names->name, *given);
	tfev_path_add(&names->name, given ? base : path);
	return tfev_buf_status(&names->name, err);
}

enum tfev_status tfev_file_path_claim(struct tfev_file_names *names, struct tfev_buf *path,
                                      const char *ending, struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(resolve_directory(names, tfev_buf_str(path), err));
	path->size = 0;
	tfev_buf_join(path, &names->name);
	return make_unique(names, path, ending, err);
}

void tfev_file_names_free(struct tfev_file_names *names)
{
	tfev_map_free(&names->given);
	tfev_map_free(&names->taken);
	tfev_buf_free(&names->name);
	tfev_buf_free(&names->folded);
}
