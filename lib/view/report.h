/* A log and the results of some rules as one HTML page. */
#ifndef TFEV_VIEW_REPORT_H
#define TFEV_VIEW_REPORT_H

#include "base/sink.h"
#include "chart/chart_set.h"
#include "judge/check.h"

struct tfev_report_options {
	/* The page shows the results of its rules, which do not change the outcome. Its query's tags and kinds
	 * choose the charts, and hide nothing from a rule. */
	struct tfev_check_options check;

	struct tfev_chart_options chart;
	const char *path, *title;
};

TFEV_MUST_USE enum tfev_status tfev_report(const struct tfev_report_options *options, struct tfev_sink *out,
                                           struct tfev_env *env, struct tfev_error *err);

#endif
