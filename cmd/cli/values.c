#include "cli/values.h"

#include "array/smoother.h"
#include "base/clock.h"
#include "base/match.h"
#include "base/parse.h"
#include "expr/derive.h"
#include "read/query.h"
#include "view/sheet.h"

enum tfev_status cli_flag(const struct cli_option *option, const char *text, void *field,
                          struct tfev_error *err)
{
	*(bool *)field = true;
	return TFEV_OK;
}

/* An empty value is most often an unset shell variable. */
static enum tfev_status refuse_empty(const char *text, struct tfev_error *err)
{
	return *text ? TFEV_OK : tfev_fail(err, TFEV_USAGE, "the value is empty");
}

enum tfev_status cli_text(const struct cli_option *option, const char *text, void *field,
                          struct tfev_error *err)
{
	*(const char **)field = text;
	return option->completion == CLI_FILES ? refuse_empty(text, err) : TFEV_OK;
}

enum tfev_status cli_x_tag(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	*(const char **)field = strcmp(text, "step") == 0 ? NULL : text;
	return refuse_empty(text, err);
}

enum tfev_status cli_words(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	struct tfev_words *words = field;

	TFEV_TRY(refuse_empty(text, err));
	return TFEV_APPEND(*words, text, err);
}

enum tfev_status cli_definition(const struct cli_option *option, const char *text, void *field,
                                struct tfev_error *err)
{
	struct tfev_derive_options *derive = field;

	derive->deriver = &tfev_expression_deriver;
	TFEV_TRY(TFEV_APPEND(derive->definitions, text, err));
	return tfev_check_definitions(&derive->definitions, err);
}

enum tfev_status cli_choice(const struct cli_option *option, const char *text, void *field,
                            struct tfev_error *err)
{
	int index;

	TFEV_TRY(tfev_choose(tfev_str(text), option->choices, "value", &index, err));
	*(int *)field = index + 1;
	return TFEV_OK;
}

static enum tfev_status parse_size(const char *text, int least, size_t *size, struct tfev_error *err)
{
	int64_t value;

	if (!tfev_parse_integer(tfev_str(text), &value) || value < least)
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not a whole number of %d or more", text, least);
	*size = (size_t)TFEV_MIN((uint64_t)value, SIZE_MAX);
	return TFEV_OK;
}

enum tfev_status cli_size(const struct cli_option *option, const char *text, void *field,
                          struct tfev_error *err)
{
	return parse_size(text, 1, field, err);
}

enum tfev_status cli_size_or_zero(const struct cli_option *option, const char *text, void *field,
                                  struct tfev_error *err)
{
	return parse_size(text, 0, field, err);
}

enum tfev_status cli_integer(const struct cli_option *option, const char *text, void *field,
                             struct tfev_error *err)
{
	struct tfev_optional_integer *integer = field;

	integer->given = tfev_parse_integer(tfev_str(text), &integer->value);
	return integer->given ? TFEV_OK
	                      : tfev_fail(err, TFEV_USAGE, "\"%s\" is not a whole number of 64 bits", text);
}

enum tfev_status cli_number(const struct cli_option *option, const char *text, void *field,
                            struct tfev_error *err)
{
	struct tfev_optional_number *number = field;

	number->given = tfev_parse_double(tfev_str(text), &number->value) && isfinite(number->value);
	return number->given ? TFEV_OK : tfev_fail(err, TFEV_USAGE, "\"%s\" is not a finite number", text);
}

enum tfev_status cli_decay(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	struct tfev_optional_number *decay = field;

	*decay = (struct tfev_optional_number){true, TFEV_USUAL_DECAY};
	if (text && !(tfev_parse_double(tfev_str(text), &decay->value) && decay->value >= 0 && decay->value < 1))
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not a number from 0 up to, but not including, 1", text);
	return TFEV_OK;
}

enum tfev_status cli_smoothing(const struct cli_option *option, const char *text, void *field,
                               struct tfev_error *err)
{
	*(struct tfev_optional_number *)field = (struct tfev_optional_number){true, TFEV_USUAL_SMOOTHING};
	return text ? cli_decay(option, text, field, err) : TFEV_OK;
}

enum tfev_status cli_duration(const struct cli_option *option, const char *text, void *field,
                              struct tfev_error *err)
{
	struct tfev_optional_number *duration = field;

	duration->given = tfev_parse_duration(tfev_str(text), &duration->value);
	return duration->given
	           ? TFEV_OK
	           : tfev_fail(err, TFEV_USAGE, "\"%s\" is not a duration such as 90s, 10m or 1h30m", text);
}

enum tfev_status cli_offset(const struct cli_option *option, const char *text, void *field,
                            struct tfev_error *err)
{
	TFEV_TRY(cli_duration(option, text + (*text == '-' || *text == '+'), field, err));
	((struct tfev_optional_number *)field)->value *= *text == '-' ? -1 : 1;
	return TFEV_OK;
}

enum tfev_status cli_time(const struct cli_option *option, const char *text, void *field,
                          struct tfev_error *err)
{
	struct tfev_optional_number *moment = field;

	moment->given = true;
	return tfev_parse_time(tfev_str(text), &moment->value, err);
}

enum tfev_status cli_steps(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	return tfev_steps_parse(text, field, err);
}

enum tfev_status cli_shard(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	return tfev_shard_parse(text, field, err);
}

enum tfev_status cli_kinds(const struct cli_option *option, const char *text, void *field,
                           struct tfev_error *err)
{
	return tfev_kinds_parse(text, field, err);
}

enum tfev_status cli_format(const struct cli_option *option, const char *text, void *field,
                            struct tfev_error *err)
{
	int index;

	TFEV_TRY(tfev_choose(tfev_str(text), option->choices, "format", &index, err));
	*(enum tfev_format *)field = tfev_format_named(option->choices[index]);
	return TFEV_OK;
}
