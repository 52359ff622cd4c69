#include "ingest/scalar.h"

#include "base/parse.h"
#include "format/text.h"
#include "ingest/live.h"
#include "write/tag_writer.h"

struct assignment {
	struct tfev_tag_writer *tag_writer;
	double value;
};

static enum tfev_status open_assignment(struct tfev_writer *writer, struct tfev_str tag,
                                        struct tfev_str value, struct assignment *assignment,
                                        struct tfev_error *err)
{
	value = tfev_str_trim(value);
	if (value.size == 0)
		return tfev_fail(err, TFEV_INVALID, "the value of \"%.*s\" is empty", TFEV_FMT(tag));
	if (!tfev_parse_double(value, &assignment->value))
		return tfev_fail(err, TFEV_INVALID, "the value of \"%.*s\" is not a number: \"%.*s\"", TFEV_FMT(tag),
		                 TFEV_FMT(value));
	return tfev_tag_writer_open_top(writer, tag, TFEV_SCALAR, &assignment->tag_writer, err);
}

static enum tfev_status write_arguments(struct tfev_writer *writer, const struct tfev_words *arguments,
                                        struct assignment *assignments, struct tfev_error *err)
{
	struct tfev_step_finder finder = {0};
	struct tfev_str tag;
	struct tfev_str value;
	int64_t step;

	for (size_t i = 0; i < arguments->count; i++) {
		if (!tfev_str_split_last(tfev_str(arguments->items[i]), '=', &tag, &value))
			return tfev_fail(err, TFEV_USAGE, "\"%s\" is not TAG=VALUE", arguments->items[i]);
		TFEV_TRY(open_assignment(writer, tag, value, &assignments[i], err));
		if (assignments[i].tag_writer->owner)
			return tfev_fail(err, TFEV_USAGE,
			                 "the tag \"%.*s\" is given twice, but a step shows only one value",
			                 TFEV_FMT(tag));
		assignments[i].tag_writer->owner = &assignments[i];
		tfev_step_follow(&finder, assignments[i].tag_writer);
	}
	TFEV_TRY(tfev_step_choose(writer, &finder, &step, err));

	double time = tfev_writer_time(writer);

	for (size_t i = 0; i < arguments->count; i++)
		TFEV_TRY(tfev_tag_writer_scalar(assignments[i].tag_writer, step, time, assignments[i].value, err));
	return TFEV_OK;
}

/* The value is the last word, and an equals sign may come before it. */
static enum tfev_status write_line(void *context, struct tfev_str line, struct tfev_error *err)
{
	struct tfev_writer *writer = context;
	struct assignment assignment;
	size_t split = line.size;
	int64_t step;

	while (split > 0 && line.data[split - 1] != '=' && !tfev_is_space(line.data[split - 1]))
		split--;
	if (split == 0)
		return tfev_fail(err, TFEV_INVALID, "\"%.*s\" is neither TAG VALUE nor TAG=VALUE", TFEV_FMT(line));

	struct tfev_str tag = tfev_str_trim(tfev_str_head(line, split));

	tag.size -= tfev_str_ends(tag, "=");
	TFEV_TRY(open_assignment(writer, tfev_str_trim(tag), tfev_str_skip(line, split), &assignment, err));
	TFEV_TRY(tfev_tag_writer_next_step(assignment.tag_writer, &step, err));
	TFEV_TRY(
		tfev_tag_writer_scalar(assignment.tag_writer, step, tfev_writer_time(writer), assignment.value, err));
	return TFEV_OK;
}

static enum tfev_status write_lines(struct tfev_writer *writer, struct tfev_error *err)
{
	struct tfev_live live = {.writer = writer};
	struct tfev_text text;
	enum tfev_status status = tfev_text_open(&text, "-", err);

	text.before_read = tfev_live_pause;
	text.context = &live;
	if (status == TFEV_OK)
		status = tfev_text_each_line(&text, write_line, writer, err);
	if (!text.stream.seekable)
		status = tfev_live_end(writer, status);
	if (status == TFEV_OK && writer->points_written == 0)
		status = tfev_fail(err, TFEV_INVALID, "stdin: there is no line with a tag and a value");
	tfev_text_close(&text);
	return status;
}

enum tfev_status tfev_write_scalars(struct tfev_writer *writer, const struct tfev_words *arguments,
                                    struct tfev_error *err)
{
	if (arguments->count == 1 && tfev_is_dash(arguments->items[0]))
		return write_lines(writer, err);

	struct assignment *assignments = tfev_calloc(arguments->count, sizeof *assignments);
	enum tfev_status status =
		assignments ? write_arguments(writer, arguments, assignments, err) : tfev_no_memory(err);

	free(assignments);
	return status;
}
