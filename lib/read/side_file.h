/* Tells event files from the files that other tools put beside them. TensorBoard's rule, "tfevents" anywhere
 * in the name, also takes in checksums, DVC pointers and the "._" files of macOS. */
#ifndef TFEV_READ_SIDE_FILE_H
#define TFEV_READ_SIDE_FILE_H

#include "read/catalog.h"

/* Whether a base name is that of a known kind of file, such as "last.ckpt" or "a.tfevents.md5", and so is
 * unlikely to be a run or an event file. */
bool tfev_is_side_file_name(struct tfev_str name);

/* Whether a file with "tfevents" in its name is a side file. Both the name and the content must say so: an
 * overwritten event file keeps its name, and a host's name can end in ".sh". Only a file with the name of a
 * side file is opened. */
bool tfev_is_side_file(const struct tfev_file *file);

/* The same for a tool whose ending tfev does not know: whether a file holds text, and is named as an event
 * file beside it with a word added, as "NAME.receipt" is for "NAME". */
bool tfev_is_side_file_of(const struct tfev_file *file, const char *event_file);

/* For a base name under which a tool such as rsync writes an event file until it is whole: the name that the
 * file will get. Empty for any other name. */
struct tfev_str tfev_name_after_transfer(struct tfev_str name);

/* Whether a file's first bytes, as far as both files reach, are those of an original that is not empty. */
bool tfev_begins_like(const struct tfev_file *file, const struct tfev_file *original);

/* Whether a base name is that of a directory in which rsync keeps files until they are whole. */
bool tfev_is_transfer_directory(struct tfev_str name);

#endif
