#include "cli/memory.h"

#include "base/limits.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

void cli_keep_freed_memory(void)
{
#ifdef __GLIBC__
	(void)mallopt(M_MMAP_THRESHOLD, (int)(4 * TFEV_MIB));
	(void)mallopt(M_TRIM_THRESHOLD, (int)(8 * TFEV_MIB));
#endif
}
