#include "tensor/from_text.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/parse.h"
#include "format/json.h"

#define SAMPLE_SIZE (64 * TFEV_KIB) /* Bytes by which to tell the form of a text. */

struct plain_numbers {
	bool skip_bad;
	TFEV_VEC(double) values;
	uint64_t lines, left_out;
};

/* Gives false at the end of the line, or at a comment. */
static bool take_word(struct tfev_str *rest, struct tfev_str *word)
{
	size_t size = 0;

	*rest = tfev_str_trim(*rest);
	while (size < rest->size && !tfev_is_space(rest->data[size]))
		size++;
	*word = tfev_str_head(*rest, size);
	*rest = tfev_str_skip(*rest, size);
	return size > 0 && word->data[0] != '#';
}

/* Reads a number as a table's cell may spell it, but without commas and units, which need a whole column.
 */
static bool read_word(struct tfev_str word, double *value)
{
	char room[TFEV_NUMERAL_ROOM];

	if (tfev_parse_double(word, value))
		return true;

	struct tfev_numeral numeral = tfev_numeral_read(word);

	return numeral.fits_point && !numeral.unit && !tfev_str_has(word, ',') &&
	       tfev_parse_double(tfev_numeral_plain(&numeral, TFEV_DECIMAL_POINT, room), value);
}

static enum tfev_status add_line(void *context, struct tfev_str line, struct tfev_error *err)
{
	struct plain_numbers *numbers = context;
	struct tfev_str word;
	double value;

	numbers->lines++;
	while (take_word(&line, &word)) {
		if (read_word(word, &value))
			TFEV_TRY(TFEV_APPEND(numbers->values, value, err));
		else if (numbers->skip_bad || tfev_numeral_read(word).is_missing)
			numbers->left_out++;
		else
			return tfev_fail_with_advice(err, "--skip-bad goes on without it", "\"%.*s\" is not a number",
			                             TFEV_FMT(word));
	}
	return TFEV_OK;
}

static enum tfev_status load_plain_numbers(struct tfev_archive *archive, struct tfev_text *text,
                                           bool skip_bad, struct tfev_env *env, struct tfev_error *err)
{
	struct plain_numbers numbers = {.skip_bad = skip_bad};
	enum tfev_status status = tfev_text_each_line(text, add_line, &numbers, err);

	if (status == TFEV_OK && numbers.left_out)
		tfev_note(env, "%s: left out %" PRIu64 " word%s that %s no number", archive->name, numbers.left_out,
		          tfev_plural(numbers.left_out), numbers.left_out == 1 ? "is" : "are");
	if (status == TFEV_OK && numbers.lines > 1 && numbers.values.count > numbers.lines)
		tfev_note(env, "%s: all numbers of all lines make one array; --columns takes them as columns",
		          archive->name);
	if (status == TFEV_OK)
		status =
			tfev_archive_add_list(archive, TFEV_STR(""), numbers.values.items, numbers.values.count, err);
	free(numbers.values.items);
	return status;
}

static bool starts_with_plain_numbers(struct tfev_str text)
{
	struct tfev_str line;
	struct tfev_str word;
	double value;

	text = tfev_str_trim(text);
	if (tfev_str_has(text, ',') || !tfev_str_split(&text, '\n', &line) || tfev_str_starts(line, "#"))
		return false;
	while (take_word(&line, &word))
		if (!tfev_parse_double(word, &value))
			return false;
	return true;
}

static bool describes_a_table(const struct tfev_table_options *options)
{
	return tfev_names_column(options->step_column) || options->columns || options->keys.count ||
	       options->excludes.count || options->delimiter || options->header_line.given ||
	       options->decimal == TFEV_DECIMAL_COMMA;
}

enum tfev_status tfev_archive_from_text(struct tfev_archive *archive, struct tfev_text *text,
                                        const struct tfev_table_options *options, bool as_picture,
                                        struct tfev_env *env, struct tfev_error *err)
{
	*archive = (struct tfev_archive){.name = text->stream.name};
	while (!text->ended && text->buf.size < SAMPLE_SIZE)
		TFEV_TRY(tfev_text_fill(text, err));
	if (tfev_looks_like_json(tfev_text_rest(text))) {
		enum tfev_status status = tfev_archive_add_json(archive, text, as_picture, err);

		if (status != TFEV_END)
			return status;
	} else if (!as_picture && !describes_a_table(options) &&
	           starts_with_plain_numbers(tfev_text_rest(text))) {
		return load_plain_numbers(archive, text, options->skip_bad, env, err);
	}
	return tfev_archive_add_table(archive, text, options, as_picture, env, err);
}
