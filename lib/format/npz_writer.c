#include "format/npz_writer.h"

#include "base/escape.h"
#include "base/unique.h"
#include "base/utf8.h"

#define LONGEST_KEY 16000 /* Columns, which leaves a zip member's name room for its suffixes. */

void tfev_npz_add(struct tfev_npz_writer *writer, struct tfev_buf *out, struct tfev_str key,
                  const struct tfev_buf *npy)
{
	struct tfev_buf name = {0};

	tfev_escape_terminal(&name, key);
	name.size = tfev_utf8_head(tfev_buf_str(&name), LONGEST_KEY).size;
	tfev_make_unique(&writer->keys, &name);
	tfev_buf_text(&name, ".npy");
	tfev_zip_add_header(&writer->zip, out, tfev_buf_str(&name), tfev_buf_str(npy));
	tfev_buf_join(out, npy);
	out->failed |= name.failed;
	tfev_buf_free(&name);
}

void tfev_npz_end(struct tfev_npz_writer *writer, struct tfev_buf *out)
{
	tfev_zip_add_end(&writer->zip, out);
	tfev_npz_writer_free(writer);
}

void tfev_npz_writer_free(struct tfev_npz_writer *writer)
{
	tfev_buf_free(&writer->zip.directory);
	tfev_map_free(&writer->keys);
	*writer = (struct tfev_npz_writer){0};
}
