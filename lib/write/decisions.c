#include "write/decisions.h"

#include "write/hidden_file.h"

#define FILE_NAME ".tfev-printed"

enum tfev_status tfev_decisions_load(struct tfev_decisions *decisions, const char *directory,
                                     struct tfev_error *err)
{
	if (decisions->is_loaded)
		return TFEV_OK;
	TFEV_TRY(tfev_end_is_ok(tfev_hidden_file_read(directory, FILE_NAME, &decisions->bytes, err)));
	decisions->bytes.size -= decisions->bytes.size % sizeof(uint64_t); /* The file may be torn. */
	decisions->stored_size = decisions->bytes.size;
	decisions->is_loaded = true;
	return TFEV_OK;
}

static bool has_news(const struct tfev_decisions *decisions)
{
	return decisions->bytes.size > decisions->stored_size;
}

enum tfev_status tfev_decisions_store(const struct tfev_decisions *decisions, const char *directory,
                                      struct tfev_error *err)
{
	TFEV_TRY(tfev_buf_status(&decisions->bytes, err));
	return has_news(decisions) ? tfev_hidden_file_write(directory, FILE_NAME, &decisions->bytes, err)
	                           : TFEV_OK;
}

void tfev_decisions_settle(struct tfev_decisions *decisions, const char *directory, bool points_are_stored)
{
	if (points_are_stored)
		decisions->stored_size = decisions->bytes.size;
	else if (has_news(decisions))
		tfev_hidden_file_cut(directory, FILE_NAME, decisions->stored_size);
}
