/* The directory of a zip file, and the inflating of its members. */
#include "format/zip.h"
#include "base/limits.h"
#include "support/fuzz.h"

static void read_member(const struct tfev_source *file, const struct tfev_zip_member *member)
{
	struct tfev_source source;
	struct tfev_buf content = {0};
	struct tfev_error err;

	touch(member->name);
	REQUIRE(member->offset <= file->size && member->stored_size <= file->size - member->offset);
	REQUIRE(member->size <= (member->stored_size + 1) * TFEV_MAX_DEFLATE_RATIO);

	tfev_source_borrow(&source, file->fd, member->offset, member->stored_size, "member");
	if (member->deflated)
		REQUIRE(tfev_source_inflate(&source, TFEV_DEFLATE, &err) == TFEV_OK);
	if (accepted(tfev_source_read_all(&source, &content, &err), &err))
		REQUIRE(member->deflated || content.size == member->size);
	tfev_buf_free(&content);
	tfev_source_close(&source);
}

void fuzz(struct tfev_str input)
{
	struct tfev_source file;
	struct tfev_zip zip = {0};
	struct tfev_error err;

	REQUIRE(tfev_source_open(&file, as_file(input), &err) == TFEV_OK);
	if (file.seekable && accepted(tfev_zip_read(&zip, &file, &err), &err))
		for (size_t i = 0; i < zip.members.count; i++)
			read_member(&file, &zip.members.items[i]);
	tfev_zip_free(&zip);
	tfev_source_close(&file);
}
