#include "cli/groups.h"

#include "source/source.h"
#include "view/sheet.h"
#include "view/written.h"
#include "write/names.h"

const char *const cli_sheet_formats[] = {"table",    "csv",   "tsv",     "json", "jsonl",
                                         "markdown", "latex", "parquet", NULL};
const char *const cli_verdict_formats[] = {"text", "table",  "csv",      "tsv",   "json",    "jsonl", "junit",
                                           "tap",  "github", "markdown", "latex", "parquet", NULL};

#define ARGS struct tfev_query
const struct cli_option cli_selector_options[] = {
	CLI_VALUE('t', "tag", "GLOB", cli_words, tags, "only these tags (repeatable)", .completion = CLI_TAGS),
	CLI_VALUE('x', "exclude", "GLOB", cli_words, excludes, "not these tags (repeatable)",
              .completion = CLI_TAGS),
	CLI_VALUE('r', "run", "GLOB", cli_words, runs, "only these runs (repeatable)", .completion = CLI_RUNS),
	CLI_VALUE('k', "kind", "LIST", cli_kinds, kinds, "only these kinds", .choices = tfev_kind_names),
	CLI_VALUE(0, "steps", "A:B", cli_steps, steps, "only steps A to B; either end may be left out"),
	CLI_VALUE(0, "since", "TIME", cli_time, since, "only points from this date, Unix time or age on"),
	CLI_VALUE(0, "until", "TIME", cli_time, until, "only points up to this date, Unix time or age"),
	CLI_VALUE(0, "overlap", "RULE", cli_choice, overlap, "what becomes of repeated or backward steps",
              .choices = tfev_overlap_names),
	CLI_VALUE(0, "shard", "I/N", cli_shard, shard, "only every Nth run, starting with the Ith"),
	CLI_VALUE(0, "derive", "NAME=EXPR", cli_definition, derive,
              "add a scalar made from others, such as ppl=exp(loss) (repeatable)"),
	CLI_VALUE(0, "from", "KIND", cli_choice, from,
              "in a directory, read event files, a tracker's runs, or all", .choices = tfev_from_names),
	CLI_SYSTEM_STATS(system_stats),
	CLI_FLAG(0, "fold", fold, "join each trial's sub-runs, such as train and validation, into one run"),
	CLI_VALUE(0, "fold-depth", "N", cli_size, fold_depth,
              "the same, with the first N parts of a name as the trial"),
	{0},
};

const struct cli_option cli_query_options[] = {
	{.group = cli_selector_options},
	CLI_FLAG(0, "skim", skim, "pass over large records that hold nothing selected, unchecked"),
	{0},
};

const struct cli_option cli_grouping_options[] = {
	CLI_VALUE(0, "by", "HPARAMS", cli_words, by, "group the trials by these hparams, such as lr,batch"),
	CLI_VALUE(0, "group-by", "REGEX", cli_text, group_by,
              "group the runs by the match, or its first group, in their names"),
	{0},
};
#undef ARGS

#define ARGS struct tfev_sheet_options
const struct cli_option cli_sheet_options[] = {
	CLI_FLAG(0, "no-header", no_header, "leave out the header row"),
	CLI_FLAG(0, "verbatim", verbatim, "in CSV, put no ' before text that looks like a formula"),
	{0},
};
#undef ARGS

#define ARGS struct tfev_write_options
const struct cli_option cli_write_options[] = {
	CLI_VALUE('o', "output", "RUN", cli_text, path, "the run directory, or - for stdout (default: $TFEV_RUN)",
              .completion = CLI_FILES),
	CLI_VALUE(0, "step", "N", cli_integer, step, "the step (default: one more than the last)"),
	CLI_VALUE(0, "time", "TIME", cli_time, time, "the wall time: a date, Unix time or age (default: now)"),
	CLI_VALUE(0, "prefix", "P", cli_text, prefix, "put P before every tag"),
	CLI_DRY_RUN(dry_run),
	CLI_FLAG(0, "no-sync", no_sync, "do not wait for the disk"),
	{0},
};

enum tfev_status cli_take_answer(struct cli *cli, struct tfev_verdict *verdict, enum tfev_status status,
                                 struct tfev_error *err)
{
	cli->answer_is_no = tfev_verdict_is_no(verdict);

	/* A report is green only if the exit status is 0. */
	if (status == TFEV_OK && cli->env.damaged && verdict->failed == 0)
		return tfev_verdict_remarked_damage(verdict, err);
	return status;
}

enum tfev_status cli_conclude(struct cli *cli, struct tfev_findings *findings, enum tfev_status status,
                              struct tfev_error *err)
{
	return tfev_findings_finish(findings, cli_take_answer(cli, &findings->verdict, status, err), err);
}

enum tfev_status cli_check_binary_output(const struct cli *cli, const char *path, struct tfev_error *err)
{
	if (tfev_is_dash(path) && cli->out.terminal)
		return tfev_fail(err, TFEV_USAGE, "an event file is binary; redirect stdout, or give -o a directory");
	return TFEV_OK;
}

enum tfev_status cli_settle_output(struct cli *cli, struct tfev_write_options *options,
                                   struct tfev_error *err)
{
	const char *usual = getenv("TFEV_RUN");

	options->out = &cli->out;
	if (!options->path && usual && *usual)
		options->path = usual;
	if (!options->path && !options->dry_run)
		return tfev_fail(err, TFEV_USAGE, "name the run to write to with -o RUN, or set TFEV_RUN");
	return options->path ? tfev_check_run_path(options->path, err) : TFEV_OK;
}

enum tfev_status cli_open_writer(struct cli *cli, struct tfev_write_options *options,
                                 struct tfev_writer *writer, struct tfev_error *err)
{
	*writer = (struct tfev_writer){0};
	TFEV_TRY(cli_settle_output(cli, options, err));
	TFEV_TRY(tfev_writer_open(writer, options, &cli->env, err));
	return options->dry_run ? TFEV_OK : cli_check_binary_output(cli, options->path, err);
}

enum tfev_status cli_close_writer(struct tfev_writer *writer, enum tfev_status status, struct tfev_error *err)
{
	if (status == TFEV_OK)
		status = tfev_writer_commit(writer, err);
	if (status == TFEV_OK && writer->options->dry_run)
		status = tfev_show_written(writer, writer->options->out, err);
	tfev_writer_close(writer);
	return status;
}
