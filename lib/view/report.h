/* One HTML page that needs nothing else: no script, and no request. */
#ifndef TFEV_VIEW_REPORT_H
#define TFEV_VIEW_REPORT_H

#include "base/sink.h"
#include "chart/chart_set.h"

struct tfev_report_options {
	struct tfev_query query;
	struct tfev_chart_options chart;
	const char *path, *title;

	/* As for check. The page shows their results, which do not change the outcome. */
	struct tfev_words expressions, rule_files;
	const char *baseline;
};

TFEV_MUST_USE enum tfev_status tfev_report(const struct tfev_report_options *options, struct tfev_sink *out,
                                           struct tfev_env *env, struct tfev_error *err);

#endif
