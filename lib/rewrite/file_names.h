/* Makes file names out of names from a log: safe ones, which differ even where letter case is ignored. */
#ifndef TFEV_REWRITE_FILE_NAMES_H
#define TFEV_REWRITE_FILE_NAMES_H

#include "base/buf.h"
#include "base/map.h"

/* A zeroed one has given out no name. */
struct tfev_file_names {
	struct tfev_map given; /* From each name or directory asked for to the struct tfev_str that it got. */
	struct tfev_map taken; /* From each case-folded file name to the number of times it was asked for. */
	struct tfev_buf name, folded;
};

/* One path component for a name, the same each time. It lasts as long as `names`. */
TFEV_MUST_USE enum tfev_status tfev_file_name_for(struct tfev_file_names *names, struct tfev_str name,
                                                  struct tfev_str *component, struct tfev_error *err);

/* Replaces a path of safe components by one for a new file with this ending. A name that is taken, by a file
 * or by a directory, gets "~2", "~3" and so on. Do not mix this and tfev_file_name_for on one `names`. */
TFEV_MUST_USE enum tfev_status tfev_file_path_claim(struct tfev_file_names *names, struct tfev_buf *path,
                                                    const char *ending, struct tfev_error *err);

void tfev_file_names_free(struct tfev_file_names *names);

#endif
