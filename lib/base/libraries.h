/* The libraries that tfev can be built without.
 *
 * A file that uses one includes <tfev_config.h>, which the Makefile writes, and tests TFEV_HAVE_SQLITE,
 * TFEV_HAVE_ZSTD or TFEV_HAVE_YAML with #if. Without the library it defines the same functions, and they
 * return tfev_library_missing. No header includes <tfev_config.h>, so only those files differ between builds.
 */
#ifndef TFEV_BASE_LIBRARIES_H
#define TFEV_BASE_LIBRARIES_H

#include "base/buf.h"
#include "base/error.h"

enum tfev_library {
	TFEV_LIBRARY_SQLITE,
	TFEV_LIBRARY_ZSTD,
	TFEV_LIBRARY_YAML,
};

/* Gives TFEV_INVALID, and says that the file at `path` needs the library, and which package has it. */
TFEV_MUST_USE enum tfev_status tfev_library_missing(enum tfev_library library, const char *path,
                                                    struct tfev_error *err);

/* Adds a line such as "libraries: sqlite=yes zstd=yes yaml=no". */
void tfev_libraries_list(struct tfev_buf *out);

#endif
