#include "format/crc32.h"

#include <zlib.h>

uint32_t tfev_crc32(uint32_t crc, struct tfev_str bytes)
{
	return bytes.size ? (uint32_t)crc32_z(crc, (const Bytef *)bytes.data, bytes.size) : crc;
}
