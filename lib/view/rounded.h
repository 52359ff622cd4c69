/* Cells with fewer digits, for --digits, and a mean with its spread in one cell. */
#ifndef TFEV_VIEW_ROUNDED_H
#define TFEV_VIEW_ROUNDED_H

#include "view/sheet.h"

/* Adds a cell, with its number rounded to so many significant digits unless `digits` is 0. Integers, such as
 * steps and counts, stay whole. The formats for people keep trailing zeros, as in 0.900. */
void tfev_sheet_add_rounded(struct tfev_sheet *sheet, struct tfev_cell cell, size_t digits);

struct tfev_estimate {
	double mean, spread; /* A spread that is NaN is not shown. */
	size_t count;        /* Shown as "(n=3)", unless it is 0. */
};

/* Adds "0.898 ± 0.006", in a format for people. The spread ends at the mean's last digit, but is never
 * rounded to zero. If `digits` is 0, the mean has three, or as many as it takes to reach the spread. */
void tfev_sheet_add_estimate(struct tfev_sheet *sheet, struct tfev_estimate estimate, size_t digits);

#endif
