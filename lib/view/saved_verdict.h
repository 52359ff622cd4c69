/* --save FORMAT=FILE: the verdict of check or diff in further formats, from the one judging. */
#ifndef TFEV_VIEW_SAVED_VERDICT_H
#define TFEV_VIEW_SAVED_VERDICT_H

#include "view/findings.h"
#include "view/report_page.h"

struct tfev_saved_file {
	enum tfev_format format; /* Unset for HTML. */
	const char *path;
	bool is_written;
};

/* Set the first four members; the rest start zeroed. */
struct tfev_saved_verdict {
	struct tfev_findings *shown; /* The findings that go to stdout. They must have been started. */
	struct tfev_query *query;    /* The judge's query. */
	const char *baseline;        /* May be NULL. */
	struct tfev_chart_options chart;

	TFEV_VEC(struct tfev_saved_file) files;
	struct tfev_finding_list findings;
	struct tfev_open_logs logs;
	struct tfev_report_page page;
};

/* Before the judging. Each of `requests` is FORMAT=FILE, with "html" or one of `formats`. No FILE may be a
 * LOG, the baseline or one of `rule_files`. Call tfev_saved_verdict_free even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_saved_verdict_start(struct tfev_saved_verdict *saved,
                                                        const struct tfev_words *requests,
                                                        const char *const *formats,
                                                        const struct tfev_words *rule_files,
                                                        struct tfev_error *err);

/* After a judging without an error. */
TFEV_MUST_USE enum tfev_status tfev_saved_verdict_write(struct tfev_saved_verdict *saved,
                                                        const struct tfev_env *env, struct tfev_error *err);

/* After any error, also one that came when the files were written already: makes it a failure in each, so
 * that none is green. A file that was written and cannot be written again is removed. */
void tfev_saved_verdict_write_error(struct tfev_saved_verdict *saved, const struct tfev_error *error);

void tfev_saved_verdict_free(struct tfev_saved_verdict *saved);

#endif
