/* Work on all the entries of a directory that tfev itself made. */
#ifndef TFEV_BASE_DIRECTORY_H
#define TFEV_BASE_DIRECTORY_H

#include "base/error.h"

/* Moves them into another directory on the same file system or, if that is NULL, removes them. */
TFEV_MUST_USE enum tfev_status tfev_move_entries(const char *from, const char *to, struct tfev_error *err);

#endif
