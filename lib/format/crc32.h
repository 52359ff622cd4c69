/* The CRC-32 of zip files, which is not the CRC-32C of event files. */
#ifndef TFEV_FORMAT_CRC32_H
#define TFEV_FORMAT_CRC32_H

#include "base/str.h"

/* The same as zlib's crc32. That takes a fifth of the time of `summarize`, so where the processor can
 * multiply without carries, long stretches are first folded into 16 bytes. */
uint32_t tfev_crc32(uint32_t crc, struct tfev_str bytes);

#endif
