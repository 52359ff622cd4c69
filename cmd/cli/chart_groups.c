#include "cli/chart_groups.h"

#include "base/match.h"
#include "base/parse.h"
#include "chart/chart_set.h"

static const char *const x_axes[] = {"step", "time", "relative", NULL};

static enum tfev_status parse_axis(const struct cli_option *option, const char *text, void *field,
                                   struct tfev_error *err)
{
	struct tfev_chart_options *options = TFEV_CONTAINER(field, struct tfev_chart_options, x_axis);
	int index = tfev_str_index(tfev_str(text), x_axes);

	options->x_axis = index < 0 ? TFEV_X_TAG : (enum tfev_x_axis)(TFEV_X_STEP + index);
	options->x_tag = NULL;
	return index < 0 ? cli_x_tag(option, text, (void *)&options->x_tag, err) : TFEV_OK;
}

static bool parse_end(struct tfev_str text, struct tfev_optional_number *end)
{
	end->given = text.size > 0;
	return !end->given || (tfev_parse_double(text, &end->value) && isfinite(end->value));
}

static enum tfev_status parse_ends(const struct cli_option *option, const char *text, void *field,
                                   struct tfev_error *err)
{
	struct tfev_axis_ends *ends = field;
	struct tfev_str low;
	struct tfev_str high;

	ends->given = true;
	if (!tfev_str_split_last(tfev_str(text), ':', &low, &high) || !parse_end(low, &ends->low) ||
	    !parse_end(high, &ends->high))
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not a range such as 0:2.5, 0: or :2.5", text);
	if (tfev_number_or(ends->low, -INFINITY) >= tfev_number_or(ends->high, INFINITY))
		return tfev_fail(err, TFEV_USAGE, "in \"%s\", the first number must be below the second", text);
	return TFEV_OK;
}

static bool sounds_like_axis(struct tfev_str name)
{
	static const char *const counters[] = {"*token*", "*epoch", "*step", "*samples*"};

	for (size_t i = 0; i < TFEV_COUNT(counters); i++)
		if (tfev_glob_match(tfev_str(counters[i]), name))
			return !tfev_is_glob(name);
	return tfev_str_index(name, x_axes) >= 0;
}

void cli_warn_of_axis_as_exclude(struct cli *cli, const struct tfev_query *query)
{
	for (size_t i = 0; i < cli->given.count; i++)
		if (strcmp(cli->given.items[i], "x") == 0)
			return;
	for (size_t i = 0; cli->has_short_x && i < query->excludes.count; i++)
		if (sounds_like_axis(tfev_str(query->excludes.items[i])))
			tfev_note(&cli->env, "-x excludes a tag; for the axis, write --x %s", query->excludes.items[i]);
}

#define ARGS struct tfev_chart_options
const struct cli_option cli_chart_options[] = {
	CLI_SMOOTH(smoothing),
	CLI_FLAG(0, "log", log, "draw scalars on a logarithmic scale"),
	CLI_VALUE(0, "x", "AXIS", parse_axis, x_axis,
              "what runs from left to right (default step): a rising scalar such as tokens, or",
              .choices = x_axes, .completion = CLI_TAGS),
	CLI_VALUE(0, "ylim", "A:B", parse_ends, y_ends, "the ends of the vertical axis; either may be left out"),
	CLI_FLAG(0, "overlay", overlay, "draw the selected scalars in one chart"),
	CLI_VALUE(0, "band", "KIND", cli_choice, band,
              "draw each group of runs, or all, as a mean in this band (default sd)",
              .choices = tfev_band_names),
	{0},
};
