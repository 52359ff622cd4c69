#include "judge/watch.h"
#include "cli/groups.h"
#include "cli/signals.h"
#include "cli/spawn.h"

/* The system refuses to start a program if one of its variables is much longer. */
#define LONGEST_VARIABLE 65536

struct args {
	struct tfev_watch_options watch;
	bool once;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_VALUE(0, "when", "EXPR", cli_text, watch.when, "run the command when this condition turns true"),
	CLI_VALUE(0, "every", "N", cli_size, watch.every,
              "run it at every Nth new step (default without --when: 1)"),
	CLI_FLAG(0, "before", watch.before, "also run it once at the start"),
	CLI_FLAG(0, "once", once, "stop after it has run for a step or the condition"),
	CLI_VALUE(0, "interval", "TIME", cli_duration, watch.interval, "how often to look (default 0.5s)"),
	CLI_GROUP(cli_query_options, watch.query),
	{0},
};

struct action {
	struct cli *cli;
	const ARGS *args;
	const char *const *words;
};

static enum tfev_status set_variable(const char *name, struct tfev_str value, struct tfev_error *err)
{
	char *copy = strndup(value.size ? value.data : "", TFEV_MIN(value.size, LONGEST_VARIABLE));
	bool is_set = copy && setenv(name, copy, true) == 0;

	free(copy);
	return is_set ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status react(void *context, const struct tfev_trigger *trigger, struct tfev_error *err)
{
	const struct action *action = context;
	bool is_last = action->args->once && strcmp(trigger->reason, "before") != 0;

	TFEV_TRY(set_variable("TFEV_EVENT_REASON", tfev_str(trigger->reason), err));
	TFEV_TRY(set_variable("TFEV_EVENT_RUN", trigger->run, err));
	TFEV_TRY(set_variable("TFEV_EVENT_TAG", trigger->tag, err));
	TFEV_TRY(set_variable("TFEV_EVENT_STEP", tfev_str(tfev_show(trigger->step).text), err));
	TFEV_TRY(set_variable("TFEV_EVENT_VALUE", tfev_str(tfev_show(trigger->value).text), err));

	enum tfev_status status =
		cli_run_program(action->words, !tfev_is_dash(action->cli->operands.items[0]), err);

	if (is_last)
		return status == TFEV_OK ? TFEV_END : status;
	if (status != TFEV_OK)
		tfev_remark_send(&action->cli->env, TFEV_WARNING, err);
	return TFEV_OK;
}

static void cancel_undecided_warning(void)
{
	cli_warn_on_signal(NULL);
}

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	size_t logs = cli->operands_before_dashes;

	if (logs == 0 || logs == cli->operands.count) {
		tfev_error_set(err, "watch needs a LOG, then --, then the command");
		if (!args->watch.when)
			tfev_error_hint(
				err, "to just look at a running job, use `tfev plot --follow` or `tfev dump --follow`");
		return TFEV_USAGE;
	}
	TFEV_TRY(TFEV_APPEND(cli->operands, NULL, err));

	struct action action = {cli, args, cli->operands.items + logs};

	args->watch.query.logs = (struct tfev_words){.items = cli->operands.items, .count = logs};
	cli->env.progress = NULL;
	TFEV_TRY(cli_find_program(action.words[0], err));

	/* A watch usually ends by a signal, and its silence would be taken for a healthy job. */
	if (args->watch.when)
		cli_warn_on_signal(
			"tfev: warning: the condition was never decided: it was neither true nor false in any run\n");
	args->watch.on_first_decision = cancel_undecided_warning;
	return tfev_watch(&args->watch, react, &action, &cli->env, err);
}

const struct cli_command cmd_watch = {
	.name = "watch",
	.summary = "run a command at new steps, or when a condition turns true",
	.operands = "LOG... -- COMMAND [ARG...]",
	.least_operands = 1,
	.examples = "tfev watch runs/a --when 'nonfinite(loss) > 0' --once -- scancel 1234\n"
				"tfev watch runs/a --every 1000 -- ./evaluate.sh\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
