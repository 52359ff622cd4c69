/* The sections of a report. Private to lib/view. */
#ifndef TFEV_VIEW_REPORT_PARTS_H
#define TFEV_VIEW_REPORT_PARTS_H

#include "chart/chart_set.h"
#include "judge/verdict.h"

/* A verdict that becomes the rows of a table, with the failures first. Free both buffers afterwards. */
struct tfev_report_checks {
	struct tfev_verdict verdict;
	struct tfev_buf failures, passes;
};

void tfev_report_checks_start(struct tfev_report_checks *checks);

void tfev_report_add_checks(struct tfev_buf *page, const struct tfev_report_checks *checks);
TFEV_MUST_USE enum tfev_status tfev_report_add_runs(struct tfev_buf *page, const struct tfev_chart_set *set,
                                                    struct tfev_error *err);

/* Scalars or histograms, grouped by what their tags have before the first slash. */
TFEV_MUST_USE enum tfev_status tfev_report_add_charts(struct tfev_buf *page, const struct tfev_chart_set *set,
                                                      enum tfev_kind kind, struct tfev_error *err);

/* Images or text. */
void tfev_report_add_latest_values(struct tfev_buf *page, const struct tfev_chart_set *set,
                                   enum tfev_kind kind);

#endif
