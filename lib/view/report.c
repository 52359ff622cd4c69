#include "view/report.h"

#include <inttypes.h>

#include "base/phase.h"
#include "view/report_page.h"
#include "view/save.h"

struct reporter {
	const struct tfev_report_options *options;
	struct tfev_env *env;
	struct tfev_open_logs logs;
	struct tfev_finding_list findings;
	struct tfev_report_page page;
	struct tfev_buf html;
};

static enum tfev_status run_checks(struct reporter *reporter, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_check_options check = reporter->options->check;

	check.query.tags = check.query.excludes = (struct tfev_words){0};
	check.query.kinds = 0;
	check.query.kept_open = &reporter->logs;
	check.baseline_is_optional = true;
	return tfev_check_log(&check, &reporter->logs.log, &reporter->findings.verdict, env, err);
}

static enum tfev_status read_logs(struct reporter *reporter, struct tfev_error *err)
{
	const struct tfev_check_options *check = &reporter->options->check;
	struct tfev_env *env = reporter->env;
	bool has_checks = tfev_check_has_rules(check);
	struct tfev_phase checking = tfev_phase(env, 0, 1, 3);
	struct tfev_phase drawing = tfev_phase(env, has_checks, 2, 2U + has_checks);

	checking.env.remark = NULL; /* The chart set makes the same remarks. */
	TFEV_TRY(
		tfev_log_open(&reporter->logs.log, &check->query, TFEV_LOG_REREAD | TFEV_LOG_TRIALS_ONLY, env, err));
	if (check->baseline)
		TFEV_TRY(tfev_baseline_open(&reporter->logs, &check->query, check->baseline, env, err));
	if (has_checks)
		TFEV_TRY(run_checks(reporter, &checking.env, err));
	TFEV_TRY(tfev_report_page_gather(&reporter->page, &drawing.env, err));

	/* The baseline is read in silence. */
	if ((checking.env.damaged || reporter->page.set.baseline_is_damaged) && !env->damaged && check->baseline)
		tfev_remark(env, TFEV_DAMAGE, "%s: the baseline is damaged; `tfev verify` says where",
		            check->baseline);

	/* A report is green only if the exit status is 0. */
	if (has_checks && env->damaged && reporter->findings.verdict.failed == 0)
		return tfev_verdict_remarked_damage(&reporter->findings.verdict, err);
	return TFEV_OK;
}

static enum tfev_status report(struct reporter *reporter, struct tfev_sink *out, struct tfev_error *err)
{
	const struct tfev_report_options *options = reporter->options;

	TFEV_TRY(tfev_check_page_path(options->path, err));
	TFEV_TRY(tfev_chart_options_check(&options->chart, err));
	TFEV_TRY(read_logs(reporter, err));
	TFEV_TRY(tfev_report_page_render(&reporter->page, &reporter->html, err));
	return tfev_save_document(options->path, &reporter->html, out, err);
}

static void add_notes(const struct reporter *reporter)
{
	uint64_t failed = reporter->findings.verdict.failed;
	uint64_t left_out = reporter->page.set.latest_left_out;

	if (failed)
		tfev_note(reporter->env,
		          "the page lists %" PRIu64
		          " failed check%s; `tfev check --save html=FILE` gives an exit status for that",
		          failed, tfev_plural(failed));
	if (left_out)
		tfev_note(reporter->env, "left out %" PRIu64 " %s to keep the page small; pick some with --tag",
		          left_out, tfev_report_media_noun(left_out));
}

enum tfev_status tfev_report(const struct tfev_report_options *options, struct tfev_sink *out,
                             struct tfev_env *env, struct tfev_error *err)
{
	struct reporter reporter = {.options = options,
	                            .env = env,
	                            .page = {.title = options->title,
	                                     .query = &options->check.query,
	                                     .chart = &options->chart,
	                                     .findings = &reporter.findings,
	                                     .logs = &reporter.logs}};

	tfev_finding_list_start(&reporter.findings, TFEV_REPORT_FINDINGS);

	enum tfev_status status = report(&reporter, out, err);

	if (status == TFEV_OK)
		add_notes(&reporter);
	tfev_report_page_free(&reporter.page);
	tfev_open_logs_free(&reporter.logs);
	tfev_finding_list_free(&reporter.findings);
	tfev_buf_free(&reporter.html);
	return status;
}
