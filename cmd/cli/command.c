#include "cli/command.h"

#include "base/match.h"
#include "cli/advice.h"

/* Each is defined in the file of its name. */
extern const struct cli_command cmd_scalar, cmd_histogram, cmd_image, cmd_text, cmd_hparams, cmd_import,
	cmd_summarize, cmd_audio, cmd_pr_curve, cmd_embedding;
extern const struct cli_command cmd_inspect, cmd_dump, cmd_get, cmd_compare, cmd_extract, cmd_plot,
	cmd_report;
extern const struct cli_command cmd_verify, cmd_check, cmd_diff, cmd_watch;
extern const struct cli_command cmd_merge, cmd_edit, cmd_reduce, cmd_repair;

const struct cli_section cli_sections[] = {
	{"Write",
     {&cmd_scalar, &cmd_import, &cmd_histogram, &cmd_image, &cmd_summarize, &cmd_text, &cmd_hparams,
      &cmd_audio, &cmd_pr_curve, &cmd_embedding}},
	{"Read", {&cmd_inspect, &cmd_dump, &cmd_get, &cmd_compare, &cmd_extract, &cmd_plot, &cmd_report}},
	{"Judge", {&cmd_verify, &cmd_check, &cmd_diff, &cmd_watch}},
	{"Rewrite", {&cmd_merge, &cmd_edit, &cmd_reduce, &cmd_repair}},
	{0},
};

enum tfev_status cli_find_command(const char *name, const struct cli_command **command,
                                  struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = tfev_str(name)};
	const char *advice = cli_advice_for("", nearest.typed);

	if (advice)
		return tfev_fail(err, TFEV_USAGE, "unknown command \"%s\"; %s", name, advice);
	for (const struct cli_section *section = cli_sections; section->title; section++) {
		for (const struct cli_command *const *known = section->commands; *known; known++) {
			if (strcmp((*known)->name, name) == 0) {
				*command = *known;
				return TFEV_OK;
			}
			tfev_nearest_offer(&nearest, tfev_str((*known)->name));
		}
	}
	return tfev_fail(err, TFEV_USAGE, "unknown command \"%s\"%s", name, nearest.hint);
}
