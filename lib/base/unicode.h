/* The classes \d, \s and \w of Python's regular expressions, for Unicode 14.0.0. The C library's classes
 * differ from those, and depend on the locale. */
#ifndef TFEV_BASE_UNICODE_H
#define TFEV_BASE_UNICODE_H

#include <stdbool.h>
#include <stdint.h>

bool tfev_unicode_is_digit(uint32_t code);
bool tfev_unicode_is_space(uint32_t code);
bool tfev_unicode_is_word(uint32_t code); /* A letter, a number of any kind, or "_". */

#endif
