#include "base/unique.h"

#include <inttypes.h>

void tfev_make_unique(struct tfev_map *taken, struct tfev_buf *name)
{
	while (!name->failed) {
		uint64_t *uses = tfev_map_put(taken, tfev_buf_str(name), sizeof *uses);

		name->failed |= !uses;
		if (!uses || ++*uses == 1)
			return;
		tfev_buf_printf(name, "~%" PRIu64, *uses);
	}
}
