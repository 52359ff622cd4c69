/* The sections of a report. Private to lib/view. */
#ifndef TFEV_VIEW_REPORT_PARTS_H
#define TFEV_VIEW_REPORT_PARTS_H

#include "view/report_page.h"

/* The rules for the whole page, with those that hide a run when its box is cleared. */
void tfev_report_add_css(struct tfev_buf *out, const struct tfev_report_page *page);

/* Whether the page has a box for each run or group, to hide and show it. */
bool tfev_report_has_switches(const struct tfev_report_page *page);
void tfev_report_add_switches(struct tfev_buf *out, const struct tfev_chart_set *set);

/* The failures, the charts on which they lie, and the passes. */
void tfev_report_add_checks(struct tfev_buf *out, const struct tfev_report_page *page);

/* A table's cell with a run's name, less the words that all runs share. Unless `owner` is NULL, it begins
 * with the key to that owner's lines. */
void tfev_report_add_run_cell(struct tfev_buf *out, const struct tfev_chart_set *set, struct tfev_str name,
                              const struct tfev_owner *owner);

/* The marker of an owner's lines in their colour, if these are the same in all charts. */
void tfev_report_add_key(struct tfev_buf *out, const struct tfev_chart_set *set,
                         const struct tfev_owner *owner);

TFEV_MUST_USE enum tfev_status tfev_report_add_runs(struct tfev_buf *out, const struct tfev_chart_set *set,
                                                    struct tfev_error *err);

/* The charts that mark a failure. */
void tfev_report_add_failing_charts(struct tfev_buf *out, const struct tfev_chart_set *set);

/* The other charts of a kind, grouped by what their tags have before the first slash. */
TFEV_MUST_USE enum tfev_status tfev_report_add_charts(struct tfev_buf *out, const struct tfev_chart_set *set,
                                                      enum tfev_kind kind, struct tfev_error *err);

/* Images, audio or text. */
void tfev_report_add_latest_values(struct tfev_buf *out, const struct tfev_chart_set *set,
                                   enum tfev_kind kind);

#endif
