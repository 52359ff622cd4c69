#include "view/compare.h"
#include "array/reduction.h"
#include "cli/groups.h"

static const char *const formats[] = {"table",    "csv",   "tsv",     "json",       "jsonl",
                                      "markdown", "latex", "parquet", "prometheus", NULL};

#define ARGS struct tfev_compare_options
static const struct cli_option options[] = {
	CLI_VALUE('e', "expr", "EXPR", cli_words, expressions,
              "a column (repeatable; default: each scalar's last value)"),
	CLI_VALUE(0, "where", "EXPR", cli_words, conditions,
              "only the runs or groups for which this holds (repeatable)"),
	CLI_VALUE(0, "sort", "EXPR", cli_text, sort, "sort the rows by this, lowest first"),
	CLI_FLAG(0, "reverse", reverse, "sort the other way"),
	CLI_VALUE(0, "top", "N", cli_size, top, "only the first N rows"),
	CLI_FLAG(0, "all-hparams", all_hparams, "also show the hparams that do not differ"),
	CLI_GROUP(cli_grouping_options, query),
	CLI_VALUE(0, "agg", "LIST", cli_words, statistics, "the statistics of each group (default mean,sd,n)",
              .choices = tfev_reduction_names),
	CLI_DIGITS(digits),
	CLI_BASELINE(baseline),
	CLI_FORMAT(sheet.format, formats, "the output format (default table)"),
	CLI_GROUP(cli_sheet_options, sheet),
	CLI_GROUP(cli_query_options, query),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;

	args->query.logs = cli->operands;
	return tfev_compare(args, &cli->out, &cli->env, err);
}

const struct cli_command cmd_compare = {
	.name = "compare",
	.summary = "rank the runs of a sweep, with the hparams that differ",
	.operands = "LOG...",
	.least_operands = 1,
	.if_missing = "an expression needs -e before it",
	.examples = "tfev compare sweep --sort 'min(val/loss)' --top 5\n"
				"tfev compare sweep -e 'max(val/acc)' --where 'hparam(lr) < 0.01' -f markdown\n"
				"tfev compare sweep --by lr -e 'best: max(val/acc)' --digits 3 -f latex\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
