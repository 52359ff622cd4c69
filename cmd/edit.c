#include "cli/rewrite_groups.h"
#include "rewrite/undo.h"

static const char *const splits[] = {"kind", "tag", "writer", NULL};

#define ARGS struct tfev_rewrite_options
static const struct cli_option options[] = {
	CLI_GROUP(cli_output_options, output),
	CLI_IN_PLACE(in_place),
	CLI_NO_BACKUP(no_backup),
	CLI_FLAG(0, "undo", undo, "put back the backups of the last edit in place"),
	CLI_VALUE(0, "drop-kind", "LIST", cli_kinds, dropped_kinds, "drop these kinds",
              .choices = tfev_kind_names),
	{.group = cli_rename_options},
	CLI_VALUE(0, "scale-steps", "X", cli_number, scale_steps, "multiply steps by X, and round"),
	CLI_VALUE(0, "shift-steps", "N", cli_integer, shift_steps, "then add N to them"),
	CLI_VALUE(0, "shift-time", "TIME", cli_offset, shift_time,
              "add a duration such as 90s or -2h to wall times"),
	CLI_VALUE(0, "every", "N", cli_size, thin.every, "keep every Nth point of each tag"),
	CLI_VALUE(0, "resample", "DURATION", cli_duration, thin.resample,
              "keep each tag's last point in every interval, such as 1h"),
	CLI_VALUE(0, "max-points", "N", cli_size, thin.max_points,
              "keep N points of each tag, with its ends, extremes and all NaNs"),
	CLI_VALUE(0, "thin", "GLOB", cli_words, thin.tags,
              "thin only these tags, and keep the others whole (repeatable)", .completion = CLI_TAGS),
	CLI_VALUE(0, "thin-kind", "LIST", cli_kinds, thin.kinds,
              "thin only these kinds, and keep the others whole", .choices = tfev_kind_names),
	CLI_VALUE(0, "split-by", "WHAT", cli_choice, split, "make a log below OUT for each", .choices = splits),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status undo(struct cli *cli, ARGS *args, struct tfev_error *err)
{
	static const char *const allowed[] = {"undo",    "in-place", "run",   "shard", "dry-run",
	                                      "no-sync", "threads",  "quiet", NULL};

	for (size_t i = 0; i < cli->given.count; i++)
		if (tfev_str_index(tfev_str(cli->given.items[i]), allowed) < 0)
			return tfev_fail(err, TFEV_USAGE, "--undo puts whole files back, so it does not go with --%s",
			                 cli->given.items[i]);
	args->query.logs = cli->operands;
	return tfev_undo(args, &cli->env, err);
}

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	return args->undo ? undo(cli, args, err) : cli_rewrite(cli, TFEV_EDIT, args, err);
}

const struct cli_command cmd_edit = {
	.name = "edit",
	.summary = "drop, rename, shift or thin out the points of a log",
	.operands = "LOG...",
	.least_operands = 1,
	.examples = "tfev edit runs/exp1 -o small --drop-kind image,graph --max-points 1000\n"
				"tfev edit runs/exp1 -o small --thin-kind image --max-points 10\n"
				"tfev edit runs/exp1 --in-place --rename los=loss\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
