/* A sheet in Prometheus's text format, fit for the textfile collector. The names of metrics and labels are
 * fixed, and text from a log is only ever the value of a label, so that no tag can make a name invalid. All
 * samples of a metric must stand together, so they wait in memory. Private to view/sheet.c. */
#ifndef TFEV_VIEW_PROMETHEUS_H
#define TFEV_VIEW_PROMETHEUS_H

#include "view/sheet.h"

TFEV_MUST_USE enum tfev_status tfev_prometheus_start(struct tfev_sheet *sheet, struct tfev_error *err);
void tfev_prometheus_add(struct tfev_sheet *sheet, struct tfev_cell cell);
TFEV_MUST_USE enum tfev_status tfev_prometheus_complete(struct tfev_sheet *sheet, struct tfev_error *err);
void tfev_prometheus_free(struct tfev_sheet *sheet);

#endif
