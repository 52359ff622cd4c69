#include "cli/gate_groups.h"

#include "cli/console.h"
#include "judge/check.h"

#define ARGS struct tfev_check_options
const struct cli_option cli_rule_options[] = {
	CLI_VALUE('e', "expr", "EXPR", cli_words, expressions, "a condition that must hold (repeatable)"),
	CLI_VALUE(0, "rules", "FILE", cli_words, rule_files, "conditions, one a line (repeatable)",
              .completion = CLI_FILES),
	CLI_BASELINE(baseline),
	CLI_FLAG(0, "finite", finite, "no NaN or infinity anywhere (check's default if there is no other rule)"),
	CLI_VALUE(0, "require", "TAG", cli_words, required, "the tag must have a point (repeatable)",
              .completion = CLI_TAGS),
	CLI_VALUE(0, "max-age", "TIME", cli_duration, max_age, "the newest point must be no older, such as 10m"),
	CLI_FLAG(0, "strict", strict, "an unfinished last record is a failure"),
	CLI_FLAG(0, "no-spikes", trend.no_spikes, "no point may be far worse than those before it"),
	CLI_FLAG(0, "no-plateau", trend.no_plateau, "the last points must still improve"),
	CLI_VALUE(0, "curve", "GLOB", cli_words, trend.curves,
              "the tags for those two (repeatable; default: check's --tag, or else the losses)",
              .completion = CLI_TAGS),
	CLI_VALUE(0, "worse", "WAY", cli_choice, trend.worse, "which way is worse for them (default higher)",
              .choices = tfev_worse_names),
	CLI_VALUE(0, "spike-window", "N", cli_size, trend.spike_window, "the points before a spike (default 50)"),
	CLI_VALUE(0, "spike-factor", "X", cli_number, trend.spike_factor,
              "how many times their spread makes a spike (default 10)"),
	CLI_VALUE(0, "plateau-window", "N", cli_size, trend.plateau_window,
              "the points in each of two windows (default: a fifth of all)"),
	CLI_VALUE(0, "plateau-gain", "X", cli_number, trend.plateau_gain,
              "the share by which their mean must improve (default 0.01)"),
	{0},
};

enum tfev_status cli_conclude_and_save(struct cli *cli, struct tfev_saved_verdict *saved,
                                       enum tfev_status status, struct tfev_error *err)
{
	status = cli_take_answer(cli, &saved->shown->verdict, status, err);
	if (status == TFEV_OK)
		status = tfev_saved_verdict_write(saved, &cli->env, err);

	/* An error on stdout must still reach the files, so stdout ends here. */
	saved->shown->copies = NULL;
	status = cli_console_close(cli, tfev_findings_finish(saved->shown, status, err), err);
	if (status != TFEV_OK && saved->files.count)
		tfev_saved_verdict_write_error(saved, err);
	tfev_saved_verdict_free(saved);
	return status;
}
