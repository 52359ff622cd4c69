/* Chooses what a chart's vertical axis covers. Private to lib/chart. */
#ifndef TFEV_CHART_Y_RANGE_H
#define TFEV_CHART_Y_RANGE_H

#include "chart/chart.h"

/* Sets chart->y, once all points are drawn. It covers the ends that the user gave; or else every line but
 * those that would flatten the others, and the marks that lie near. */
TFEV_MUST_USE enum tfev_status tfev_chart_choose_y_range(struct tfev_chart *chart, struct tfev_error *err);

#endif
