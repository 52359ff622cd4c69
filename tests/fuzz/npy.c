/* The header of an npy file, and the headers of pictures and sounds. */
#include "format/npy.h"
#include "format/media.h"
#include "support/fuzz.h"

static bool parse(struct tfev_str file, struct tfev_npy *npy)
{
	struct tfev_error err;
	size_t size;

	return accepted(tfev_npy_header_size(file, &size, &err), &err) && size <= file.size &&
	       accepted(tfev_npy_parse(tfev_str_head(file, size), npy, &err), &err);
}

void fuzz(struct tfev_str input)
{
	struct tfev_npy npy, again;
	struct tfev_buf header = {0};

	REQUIRE(tfev_media_identify(input).extension);
	if (!parse(input, &npy) || npy.type.holds)
		return;

	/* With a count of 0, only the header is written. */
	tfev_npy_add(&header, &(struct tfev_array){.dtype = npy.type.dtype, .shape = npy.shape});
	REQUIRE(parse(tfev_buf_str(&header), &again) && tfev_shape_equal(&again.shape, &npy.shape));
	REQUIRE(again.type.dtype == (npy.type.dtype == TFEV_BFLOAT16 ? TFEV_FLOAT32 : npy.type.dtype));
	tfev_buf_free(&header);
}
