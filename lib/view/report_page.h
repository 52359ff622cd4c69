/* The HTML page of report, and of check and diff under --save html. It needs nothing else: no script, and no
 * request. */
#ifndef TFEV_VIEW_REPORT_PAGE_H
#define TFEV_VIEW_REPORT_PAGE_H

#include "chart/chart_set.h"
#include "read/baseline.h"
#include "view/finding_list.h"

/* A page uses so many failures at most, and as many passes. Its tables list fewer, but its charts mark all.
 */
#define TFEV_REPORT_FINDINGS 10000

/* Set the members down to `logs`, which are borrowed; the rest start zeroed. */
struct tfev_report_page {
	const char *title; /* If NULL, the query's LOG. */
	const struct tfev_query *query;
	const struct tfev_chart_options *chart;
	const struct tfev_finding_list *findings;
	const struct tfev_open_logs *logs;

	bool has_charts; /* The log has been read for the charts. */
	bool is_damaged;
	struct tfev_chart_set set;
	TFEV_VEC(const struct tfev_chart_mark *) marks; /* For each finding, its first mark or NULL. */
	struct tfev_arena arena;
};

/* Reads the logs for the charts, and marks the findings on them. Without this, a page has only the findings.
 */
TFEV_MUST_USE enum tfev_status tfev_report_page_gather(struct tfev_report_page *page, struct tfev_env *env,
                                                       struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_report_page_render(const struct tfev_report_page *page,
                                                       struct tfev_buf *out, struct tfev_error *err);

/* What a count of images, sounds and texts is a count of. */
const char *tfev_report_media_noun(uint64_t count);

void tfev_report_page_free(struct tfev_report_page *page);

#endif
