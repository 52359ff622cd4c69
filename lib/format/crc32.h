/* The CRC-32 of zip files, which is not the CRC-32C of event files. */
#ifndef TFEV_FORMAT_CRC32_H
#define TFEV_FORMAT_CRC32_H

#include "base/str.h"

/* The same as zlib's crc32. */
uint32_t tfev_crc32(uint32_t crc, struct tfev_str bytes);

#endif
