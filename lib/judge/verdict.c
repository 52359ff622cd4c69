#include "judge/verdict.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct tfev_finding tfev_finding_at(const struct tfev_point *point, const char *rule, const char *fix)
{
	uint64_t begin = tfev_point_offset(point);

	return (struct tfev_finding){
		.run = point->run->name,
		.rule = tfev_str(rule),
		.tag = tfev_item_is_value(point->item) ? point->series->tag : (struct tfev_str){0},
		.file = tfev_str(point->file->path),
		.step = tfev_integer(point->item->step),
		.begin = tfev_unsigned(begin),
		.end = tfev_unsigned(begin + point->item->record.size),
		.fix = fix,
	};
}

enum tfev_status tfev_verdict_pass(struct tfev_verdict *verdict, struct tfev_finding finding,
                                   struct tfev_error *err)
{
	finding.passed = true;
	verdict->passed++;
	return verdict->take(verdict, &finding, err);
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

enum tfev_status tfev_verdict_no_run(struct tfev_verdict *verdict, struct tfev_error *err)
{
	return tfev_verdict_fail(verdict, (struct tfev_finding){.rule = TFEV_STR("runs")}, err,
	                         "no run is selected");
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
		.begin = tfev_unsigned(damage->begin),
		.end = tfev_unsigned(damage->end),
		.fix = damage->unfinished
	               ? "none is needed if the job is running or was killed; `tfev repair` drops the record"
	               : "`tfev repair` keeps every intact record",
	};

	return tfev_verdict_fail(verdict, finding, err, "%s (%" PRIu64 " byte%s)",
	                         damage->unfinished ? "unfinished last record" : damage->cause, size,
	                         tfev_plural(size));
}
