#include "cli/chart_groups.h"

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

void cli_warn_of_axis_as_exclude(struct cli *cli, const struct tfev_query *query)
{
	for (size_t i = 0; i < query->excludes.count; i++)
		if (tfev_str_index(tfev_str(query->excludes.items[i]), x_axes) >= 0)
			tfev_note(&cli->env, "-x excludes a tag; for the axis, write --x %s", query->excludes.items[i]);
}

#define ARGS struct tfev_chart_options
const struct cli_option cli_chart_options[] = {
	CLI_SMOOTH(smoothing),
	CLI_FLAG(0, "log", log, "draw scalars on a logarithmic scale"),
	CLI_VALUE(0, "x", "AXIS", parse_axis, x_axis,
              "what runs from left to right (default step): a rising scalar such as tokens, or",
              .choices = x_axes, .completion = CLI_TAGS),
	{0},
};
