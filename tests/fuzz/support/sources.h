/* For the targets of trackers. */
#ifndef TESTS_FUZZ_SOURCES_H
#define TESTS_FUZZ_SOURCES_H

#include "base/str.h"

/* Converts the bytes as a tracker's file with this name. Unless they are refused, every run must have a name
 * in UTF-8, whole records, and damage that lies within the bytes. */
void convert_tracker_file(const char *name, struct tfev_str bytes);

#endif
