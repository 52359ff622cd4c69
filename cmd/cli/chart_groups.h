/* What the commands that draw share. */
#ifndef TFEV_CMD_CLI_CHART_GROUPS_H
#define TFEV_CMD_CLI_CHART_GROUPS_H

#include "cli/groups.h"

extern const struct cli_option cli_chart_options[]; /* struct tfev_chart_options */

/* "-x time" is easily typed for "--x time". */
void cli_warn_of_axis_as_exclude(struct cli *cli, const struct tfev_query *query);

#endif
