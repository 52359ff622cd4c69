#include "base/zstd.h"

#include <tfev_config.h>

#include "base/libraries.h"
#include "base/limits.h"

#if TFEV_HAVE_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

static ZSTD_DCtx *context_of(struct tfev_zstd *zstd)
{
	return (ZSTD_DCtx *)zstd;
}

enum tfev_status tfev_zstd_new(struct tfev_zstd **zstd, const char *name, struct tfev_error *err)
{
	*zstd = (struct tfev_zstd *)ZSTD_createDCtx();
	if (!*zstd)
		return tfev_no_memory(err);
	ZSTD_DCtx_setParameter(context_of(*zstd), ZSTD_d_windowLogMax, __builtin_ctzll(TFEV_MAX_ZSTD_WINDOW));
	return TFEV_OK;
}

enum tfev_status tfev_zstd_take(struct tfev_zstd *zstd, struct tfev_str *input, const char *name,
                                struct tfev_error *err)
{
	char unused;
	ZSTD_outBuffer no_room = {.dst = &unused};
	ZSTD_inBuffer in = {.src = input->data, .size = input->size};
	size_t result = ZSTD_decompressStream(context_of(zstd), &no_room, &in);

	*input = tfev_str_skip(*input, in.pos);
	switch (ZSTD_getErrorCode(result)) {
	case ZSTD_error_no_error:
		return result == 0 ? TFEV_END : TFEV_OK;
	case ZSTD_error_memory_allocation:
		return tfev_no_memory(err);
	case ZSTD_error_frameParameter_windowTooLarge:
		tfev_error_set(err, "%s: the zstd data asks for a window larger than the limit of %zu MiB", name,
		               TFEV_MAX_ZSTD_WINDOW / TFEV_MIB);
		tfev_error_hint(err, "unpack it with `zstd -d --long=31`");
		return TFEV_INVALID;
	default:
		return TFEV_CORRUPT;
	}
}

size_t tfev_zstd_give(struct tfev_zstd *zstd, void *into, size_t size)
{
	ZSTD_outBuffer out = {.dst = into, .size = size};
	ZSTD_inBuffer nothing = {.src = ""};

	/* Without input there is nothing to go wrong. */
	ZSTD_decompressStream(context_of(zstd), &out, &nothing);
	return out.pos;
}

void tfev_zstd_reset(struct tfev_zstd *zstd)
{
	ZSTD_DCtx_reset(context_of(zstd), ZSTD_reset_session_only);
}

void tfev_zstd_free(struct tfev_zstd *zstd)
{
	ZSTD_freeDCtx(context_of(zstd));
}

#else

enum tfev_status tfev_zstd_new(struct tfev_zstd **zstd, const char *name, struct tfev_error *err)
{
	return tfev_library_missing(TFEV_LIBRARY_ZSTD, name, err);
}

enum tfev_status tfev_zstd_take(struct tfev_zstd *zstd, struct tfev_str *input, const char *name,
                                struct tfev_error *err)
{
	return tfev_library_missing(TFEV_LIBRARY_ZSTD, name, err);
}

size_t tfev_zstd_give(struct tfev_zstd *zstd, void *into, size_t size)
{
	return 0;
}

void tfev_zstd_reset(struct tfev_zstd *zstd)
{
}

void tfev_zstd_free(struct tfev_zstd *zstd)
{
}

#endif
