#include "judge/verdict.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct tfev_finding tfev_finding_at(const struct tfev_point *point, const char *rule, const char *fix)
{
	uint64_t begin = tfev_point_offset(point);
	struct tfev_finding finding = {
		.run = point->run->name,
		.rule = tfev_str(rule),
		.tag = tfev_item_is_value(point->item) ? point->series->tag : (struct tfev_str){0},
		.file = tfev_str(point->file->path),
		.step = tfev_integer(point->item->step),
		.fix = fix,
	};

	if (!point->file->converted) {
		finding.begin = tfev_unsigned(begin);
		finding.end = tfev_unsigned(begin + point->item->record.size);
	}
	return finding;
}

enum tfev_status tfev_verdict_pass(struct tfev_verdict *verdict, struct tfev_finding finding,
                                   struct tfev_error *err)
{
	finding.passed = true;
	verdict->passed++;
	return verdict->take(verdict, &finding, err);
}

enum tfev_status tfev_verdict_pass_because(struct tfev_verdict *verdict, struct tfev_finding finding,
                                           struct tfev_error *err, const char *format, ...)
{
	char evidence[256];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(evidence, sizeof evidence, format, arguments);
	va_end(arguments);

	finding.evidence = evidence;
	return tfev_verdict_pass(verdict, finding, err);
}

enum tfev_status tfev_verdict_fail(struct tfev_verdict *verdict, struct tfev_finding finding,
                                   struct tfev_error *err, const char *format, ...)
{
	char message[sizeof err->message];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(message, sizeof message, format, arguments);
	va_end(arguments);

	finding.message = message;
	verdict->failed++;
	return verdict->take(verdict, &finding, err);
}

enum tfev_status tfev_verdict_left_out(struct tfev_verdict *verdict, const struct tfev_log *log,
                                       bool gaps_or_nans, struct tfev_error *err)
{
	for (size_t i = 0; i < log->left_out.count; i++) {
		const struct tfev_left_out *values = &log->left_out.items[i];
		struct tfev_finding finding = {.run = values->run,
		                               .rule = gaps_or_nans ? TFEV_STR("finite") : TFEV_STR("unreadable"),
		                               .tag = values->tag};

		if (values->is_gap_or_nan == gaps_or_nans)
			TFEV_TRY(
				tfev_verdict_fail(verdict, finding, err, "%s; --exclude leaves the tag out", values->cause));
	}
	return TFEV_OK;
}

enum tfev_status tfev_verdict_unread(struct tfev_verdict *verdict, const struct tfev_log *log,
                                     struct tfev_error *err)
{
	struct tfev_finding no_run = {.rule = TFEV_STR("runs")};

	for (size_t i = 0; i < log->unread.count; i++) {
		const struct tfev_unread *unread = &log->unread.items[i];
		struct tfev_finding finding = {.run = unread->run,
		                               .rule = TFEV_STR("unreadable"),
		                               .file = tfev_str(unread->path),
		                               .fix = "restore or remove it, or select the other runs with --run"};

		if (unread->is_damage) {
			finding.rule = TFEV_STR("damage");
			finding.fix = "fetch the archive again; `tfev repair` keeps every intact record";
		}
		TFEV_TRY(tfev_verdict_fail(verdict, finding, err, "%s", unread->cause));
	}
	TFEV_TRY(tfev_verdict_left_out(verdict, log, false, err));
	for (size_t i = 0; i < log->half_edited.count; i++) {
		const struct tfev_unread *edited = &log->half_edited.items[i];
		struct tfev_finding finding = {.run = edited->run,
		                               .rule = TFEV_STR("half-edited"),
		                               .file = tfev_str(edited->path),
		                               .fix = TFEV_HALF_EDITED_FIX};

		TFEV_TRY(tfev_verdict_fail(verdict, finding, err, "%s", edited->cause));
	}
	for (size_t i = 0; i < log->underived.count; i++)
		TFEV_TRY(tfev_verdict_fail(verdict, (struct tfev_finding){.rule = TFEV_STR("derive")}, err, "%s",
		                           log->underived.items[i]));
	if (log->runs_matched == 0)
		return tfev_verdict_fail(verdict, no_run, err, "no run is selected");
	for (size_t i = 0; i < log->unmatched_globs.count; i++)
		TFEV_TRY(
			tfev_verdict_fail(verdict, no_run, err, "no run matches \"%s\"", log->unmatched_globs.items[i]));
	return TFEV_OK;
}

enum tfev_status tfev_verdict_remarked_damage(struct tfev_verdict *verdict, struct tfev_error *err)
{
	return tfev_verdict_fail(verdict, (struct tfev_finding){.rule = TFEV_STR("damage")}, err,
	                         "damaged bytes were skipped, as the messages on stderr say");
}

static const char *fix_for(const struct tfev_damage *damage)
{
	if (damage->unfinished)
		return "none is needed if the job is running or was killed; `tfev repair` drops the record";
	return damage->format ? damage->format->fix : "`tfev repair` keeps every intact record";
}

enum tfev_status tfev_verdict_damage(struct tfev_verdict *verdict, const struct tfev_run *run,
                                     const struct tfev_file *file, const struct tfev_damage *damage,
                                     struct tfev_error *err)
{
	uint64_t size = damage->end - damage->begin;
	struct tfev_finding finding = {
		.run = run->name,
		.rule = damage->unfinished ? TFEV_STR("unfinished") : TFEV_STR("damage"),
		.file = tfev_str(file->path),
		.fix = fix_for(damage),
	};

	if (damage->line)
		return tfev_verdict_fail(verdict, finding, err, "line %" PRIu64 ": %s", damage->line, damage->cause);
	finding.begin = tfev_unsigned(damage->begin);
	finding.end = tfev_unsigned(damage->end);
	return tfev_verdict_fail(verdict, finding, err, "%s (%" PRIu64 " byte%s)",
	                         damage->unfinished ? "unfinished last record" : damage->cause, size,
	                         tfev_plural(size));
}
