#include "base/libraries.h"

#include <tfev_config.h>

static const struct library {
	const char *word; /* For --version, and for WITHOUT in the Makefile. */
	const char *name;
	const char *debian_package;
	const char *reads;
	bool is_present;
} libraries[] = {
	[TFEV_LIBRARY_SQLITE] = {"sqlite", "SQLite", "libsqlite3-dev", "a database", TFEV_HAVE_SQLITE},
	[TFEV_LIBRARY_ZSTD] = {"zstd", "libzstd", "libzstd-dev", "zstd data", TFEV_HAVE_ZSTD},
	[TFEV_LIBRARY_YAML] = {"yaml", "libyaml", "libyaml-dev", "YAML", TFEV_HAVE_YAML},
};

enum tfev_status tfev_library_missing(enum tfev_library library, const char *path, struct tfev_error *err)
{
	const struct library *missing = &libraries[library];

	tfev_error_set(err, "%s: reading %s needs %s, and this tfev was built without it", path, missing->reads,
	               missing->name);
	tfev_error_hint(err, "install %s (on Debian) and build tfev again", missing->debian_package);
	return TFEV_INVALID;
}

void tfev_libraries_list(struct tfev_buf *out)
{
	tfev_buf_text(out, "libraries:");
	for (size_t i = 0; i < TFEV_COUNT(libraries); i++)
		tfev_buf_printf(out, " %s=%s", libraries[i].word, libraries[i].is_present ? "yes" : "no");
	tfev_buf_text(out, "\n");
}
