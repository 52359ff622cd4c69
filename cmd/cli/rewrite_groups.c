#include "cli/rewrite_groups.h"

#include "cli/memory.h"

#define ARGS struct tfev_output_options
const struct cli_option cli_output_options[] = {
	CLI_VALUE('o', "output", "OUT", cli_text, path, "a new or empty directory", .completion = CLI_FILES),
	CLI_DRY_RUN(dry_run),
	CLI_FLAG(0, "no-sync", no_sync, "do not wait for the disk"),
	{0},
};
#undef ARGS

#define ARGS struct tfev_rewrite_options
const struct cli_option cli_rename_options[] = {
	CLI_VALUE(0, "rename", "OLD=NEW", cli_words, renames,
              "rename a tag; KIND:OLD picks one kind (repeatable)", .completion = CLI_TAGS),
	CLI_VALUE(0, "rename-regex", "REGEX=NEW", cli_words, regex_renames,
              "replace a match in each tag; \\1 is a group (repeatable)"),
	{0},
};

enum tfev_status cli_rewrite(struct cli *cli, enum tfev_rewrite_job job, struct tfev_rewrite_options *options,
                             struct tfev_error *err)
{
	options->job = job;
	options->query.logs = cli->operands;
	options->query.derive.is_written = true;
	options->output.stream = &cli->out;
	TFEV_TRY(cli_check_binary_output(cli, options->output.path, err));
	cli_keep_freed_memory();
	return tfev_rewrite(options, &cli->env, err);
}
