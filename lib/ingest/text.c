#include "ingest/text.h"

#include "event/encode.h"
#include "format/text.h"
#include "write/tag_writer.h"

/* Markdown ends a line at a lone CR too, so what follows one needs its own indent. */
static void add_code_line(struct tfev_buf *markdown, struct tfev_str line)
{
	for (struct tfev_str part; tfev_str_split(&line, '\r', &part);) {
		tfev_buf_text(markdown, part.size ? "    " : "");
		tfev_text_add_utf8(markdown, part);
		tfev_buf_text(markdown, line.data ? "\r" : "");
	}
}

static enum tfev_status read_markdown(struct tfev_text *text, bool as_code, struct tfev_buf *markdown,
                                      struct tfev_error *err)
{
	TFEV_TRY(tfev_text_fill_all(text, err));

	struct tfev_str rest = tfev_text_rest(text);
	struct tfev_str line;

	if (tfev_str_has(rest, '\0'))
		return tfev_fail(err, TFEV_INVALID, "%s: byte %zu: a zero byte, so this is not text",
		                 text->stream.name, strlen(rest.data));
	while (tfev_str_split(&rest, '\n', &line)) {
		if (as_code)
			add_code_line(markdown, line);
		else
			tfev_text_add_utf8(markdown, line);
		tfev_buf_text(markdown, rest.data ? "\n" : "");
	}
	return tfev_buf_status(markdown, err);
}

static enum tfev_status write_markdown(struct tfev_writer *writer, const char *tag, struct tfev_str markdown,
                                       struct tfev_error *err)
{
	struct tfev_tag_writer *tag_writer;
	struct tfev_buf *values;
	int64_t step;

	TFEV_TRY(tfev_tag_writer_open_top(writer, tfev_str(tag), TFEV_TEXT, &tag_writer, err));
	TFEV_TRY(tfev_tag_writer_next_step(tag_writer, &step, err));
	TFEV_TRY(tfev_tag_writer_value(tag_writer, step, tfev_writer_time(writer), &values, err));
	if (values)
		tfev_encode_text(values, tag_writer->tag, markdown);
	return TFEV_OK;
}

enum tfev_status tfev_write_text(struct tfev_writer *writer, const char *tag, const char *path, bool as_code,
                                 struct tfev_error *err)
{
	struct tfev_text text;
	struct tfev_buf markdown = {0};
	enum tfev_status status = tfev_text_open(&text, path, err);

	if (status == TFEV_OK)
		status = read_markdown(&text, as_code, &markdown, err);
	tfev_text_close(&text);
	if (status == TFEV_OK)
		status = write_markdown(writer, tag, tfev_buf_str(&markdown), err);
	tfev_buf_free(&markdown);
	return status;
}
