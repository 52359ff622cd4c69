/* The directory of a zip file, and the inflating of its members. */
#include "format/zip.h"
#include "base/limits.h"
#include "support/fuzz.h"

static void read_member(const struct tfev_stream *file, const struct tfev_zip_member *member)
{
	struct tfev_stream stream;
	struct tfev_buf content = {0};
	struct tfev_error err;

	touch(member->name);
	REQUIRE(member->content.offset <= file->size &&
	        member->content.stored_size <= file->size - member->content.offset);
	if (member->is_encrypted || member->has_other_method)
		return;
	REQUIRE(member->content.size <= (member->content.stored_size + 1) * TFEV_MAX_DEFLATE_RATIO);

	tfev_stream_borrow(&stream, file->fd, member->content.offset, member->content.stored_size, "member");
	if (member->content.deflated)
		REQUIRE(tfev_stream_inflate(&stream, TFEV_DEFLATE, &err) == TFEV_OK);
	if (accepted(tfev_stream_read_all(&stream, &content, &err), &err))
		REQUIRE(member->content.deflated || content.size == member->content.size);
	tfev_buf_free(&content);
	tfev_stream_close(&stream);
}

void fuzz(struct tfev_str input)
{
	struct tfev_stream file;
	struct tfev_zip zip = {0};
	struct tfev_error err;

	REQUIRE(tfev_stream_open(&file, as_file(input), &err) == TFEV_OK);
	if (file.seekable && accepted(tfev_zip_read(&zip, &file, &err), &err))
		for (size_t i = 0; i < zip.members.count; i++)
			read_member(&file, &zip.members.items[i]);
	tfev_zip_free(&zip);
	tfev_stream_close(&file);
}
