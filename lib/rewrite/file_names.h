/* Makes names from a log into file names that are safe, and distinct also where letter case does not count.
 */
#ifndef TFEV_REWRITE_FILE_NAMES_H
#define TFEV_REWRITE_FILE_NAMES_H

#include "base/buf.h"
#include "base/map.h"

/* Zeroed, it has given out nothing. */
struct tfev_file_names {
	struct tfev_map
		given; /* From a log's name, or a directory's path, to the one it got: a struct tfev_str. */
	struct tfev_map taken; /* Folded file names, to the number of times each was asked for. */
	struct tfev_buf name, folded;
};

/* One path component for a name, the same each time. It lasts as long as `names`. */
TFEV_MUST_USE enum tfev_status tfev_file_name_for(struct tfev_file_names *names, struct tfev_str name,
                                                  struct tfev_str *component, struct tfev_error *err);

/* Replaces a path of safe components by one for a new file with this ending. A name that is taken, by a file
 * or by a directory, gets "~2", "~3" and so on. Do not mix this and the above on one `names`. */
TFEV_MUST_USE enum tfev_status tfev_file_path_claim(struct tfev_file_names *names, struct tfev_buf *path,
                                                    const char *ending, struct tfev_error *err);

void tfev_file_names_free(struct tfev_file_names *names);

#endif
