/* Text that changes from line to line and holds no metric: a progress bar, a clock, a path or an identifier.
 * Lines that differ only in such text have one shape, and {*} stands for the text in a pattern. */
#ifndef TFEV_CONSOLE_FILLER_H
#define TFEV_CONSOLE_FILLER_H

#include "base/str.h"

/* Each looks at what [at, end) starts with, which must not be empty, and returns where that stops, or NULL.
 */

/* " 45%|####    |", "[====>....]" or a run of block characters. */
const char *tfev_scan_bar(const char *at, const char *end);

/* "1 day, 2:05:09", "[00:21<04:57, 20.2s/it", "/data/x", "train.py:94" or "7kq2". */
const char *tfev_scan_filler(const char *at, const char *end);

/* A word in any script, with the marks that names have inside them: "val/acc@0.5", "top-1", "Epoch(val)". */
const char *tfev_scan_word(const char *at, const char *end);

/* A word that has a digit in it. */
const char *tfev_scan_identifier(const char *at, const char *end);

#endif
