#include "judge/verify.h"

#include "base/utf8.h"
#include "judge/lint.h"

struct verifier {
	const struct tfev_verify_options *options;
	struct tfev_verdict *verdict;
	struct tfev_env *env;
	struct tfev_lint lint;
	uint64_t failed_before_run;
};

struct series_state {
	bool seen;
	struct tfev_lint_series lint;
};

static enum tfev_status check_tag(struct verifier *verifier, const struct tfev_point *point,
                                  struct tfev_error *err)
{
	struct tfev_finding finding = tfev_finding_at(point, "bad-tag", "`tfev repair` respells the tag");

	if (tfev_utf8_valid(point->series->tag))
		return TFEV_OK;
	return tfev_verdict_fail(verifier->verdict, finding, err,
	                         "the tag is not UTF-8, which stops TensorBoard from loading");
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct verifier *verifier = context;
	struct series_state *state = point->series->state;

	if (!state->seen)
		TFEV_TRY(check_tag(verifier, point, err));
	state->seen = true;
	return verifier->options->lint && !point->file->is_derived
	           ? tfev_lint_point(&verifier->lint, &state->lint, point, err)
	           : TFEV_OK;
}

static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct verifier *verifier = context;

	if (!damage->unfinished || !verifier->options->live)
		return tfev_verdict_damage(verifier->verdict, run, file, damage, err);
	tfev_remark_damage(verifier->env, file, damage);
	return TFEV_OK;
}

static enum tfev_status end_file(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                 struct tfev_error *err)
{
	struct verifier *verifier = context;

	return verifier->options->lint ? tfev_lint_file(&verifier->lint, run, file, err) : TFEV_OK;
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct verifier *verifier = context;

	for (size_t i = 0; i < list->count && verifier->options->lint; i++) {
		const struct series_state *state = list->items[i]->state;

		TFEV_TRY(tfev_lint_series(&verifier->lint, &state->lint, run, list->items[i], err));
	}

	bool clean = verifier->verdict->failed == verifier->failed_before_run;

	verifier->failed_before_run = verifier->verdict->failed;
	return clean ? tfev_verdict_pass(verifier->verdict,
	                                 (struct tfev_finding){.run = run->name, .rule = TFEV_STR("integrity")},
	                                 err)
	             : TFEV_OK;
}

enum tfev_status tfev_verify(const struct tfev_verify_options *options, struct tfev_verdict *verdict,
                             struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = see_point,
	                                            .end_file = end_file,
	                                            .end_run = end_run,
	                                            .damage = see_damage,
	                                            .state_size = sizeof(struct series_state),
	                                            .sees_unselected = true};
	struct verifier verifier = {
		.options = options, .verdict = verdict, .env = env, .lint = {.verdict = verdict}};
	bool refuses_overlap = options->query.overlap == TFEV_OVERLAP_ERROR;
	struct tfev_scan scan = {
		.query = &options->query,
		.kinds = tfev_query_kinds(&options->query, TFEV_ALL_KINDS),
		.overlap = options->lint && !refuses_overlap ? TFEV_OVERLAP_RESUME : options->query.overlap,
		.visitor = &visitor,
		.context = &verifier,
		.env = env,
		.needs_every_file = true,
		.counts_silently = true,
	};
	struct tfev_log log;
	enum tfev_status status = tfev_log_open(
		&log, &options->query, tfev_scan_log_flags(&scan) | TFEV_LOG_CALLER_TELLS_UNREAD, env, err);

	if (status == TFEV_OK)
		status = tfev_verdict_unread(verdict, &log, err);
	verifier.failed_before_run = verdict->failed;
	if (status == TFEV_OK)
		status = tfev_scan_log(&scan, &log, err);
	tfev_log_free(&log);

	tfev_content_free(&verifier.lint.content);
	tfev_map_free(&verifier.lint.unnamed);
	return status;
}
