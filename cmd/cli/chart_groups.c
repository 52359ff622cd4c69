#include "cli/chart_groups.h"

#include "chart/chart_set.h"

#define USUAL_SMOOTHING "0.6" /* That of TensorBoard's slider. */

static const char *const x_axes[] = {"step", "time", "relative", NULL};

static enum tfev_status parse_smoothing(const struct cli_option *option, const char *text, void *field,
                                        struct tfev_error *err)
{
	return cli_decay(option, text ? text : USUAL_SMOOTHING, field, err);
}

void cli_warn_of_axis_as_exclude(struct cli *cli, const struct tfev_query *query)
{
	for (size_t i = 0; i < query->excludes.count; i++)
		if (tfev_str_index(tfev_str(query->excludes.items[i]), x_axes) >= 0)
			tfev_note(&cli->env, "-x excludes a tag; for the axis, write --x %s", query->excludes.items[i]);
}

#define ARGS struct tfev_chart_options
const struct cli_option cli_chart_options[] = {
	CLI_VALUE(0, "smooth", "WEIGHT", parse_smoothing, smoothing,
              "smooth scalars as TensorBoard does (default weight " USUAL_SMOOTHING ")",
              .value_is_optional = true),
	CLI_FLAG(0, "log", log, "draw scalars on a logarithmic scale"),
	CLI_VALUE(0, "x", "AXIS", cli_choice, x_axis, "what runs from left to right (default step)",
              .choices = x_axes),
	{0},
};
