/* Charts as SVG. Values show on hover through CSS alone, so nothing needs a script. */
#ifndef TFEV_CHART_SVG_H
#define TFEV_CHART_SVG_H

#include "chart/chart_set.h"

#define TFEV_SVG_WIDTH 420 /* Pixels, unless the style says otherwise. */

struct tfev_svg_style {
	size_t width;
	size_t height;     /* With the legend. If 0, the frame has its usual shape. */
	const char *title; /* In place of the tag, unless NULL. */
	size_t spots;      /* From tfev_svg_spots. */
};

struct tfev_svg_theme {
	const char *page, *ink, *faint, *grid, *bad, *good;
	const char *baseline, *unlisted; /* The colours of lines that stay in the background. */
	const char *lines[TFEV_COLORS];
};

extern const struct tfev_svg_theme tfev_svg_light, tfev_svg_dark;

/* The rules that charts need, but for their colours. Whatever belongs to the owner with the number N has the
 * class "oN", and whatever has the Nth colour the class "cN". */
extern const char tfev_svg_css[];

/* Adds the rules for the colours. They use no variables, which only browsers understand. */
void tfev_svg_add_theme(struct tfev_buf *css, const struct tfev_svg_theme *theme);

/* A character that looks like a marker, for a key outside any chart. */
const char *tfev_svg_marker_character(size_t marker);

/* The bins that a trace needs in a chart of this width. */
size_t tfev_svg_columns(size_t width);

/* How many spots each chart may have before a document of all grows too large. A spot is a strip of a chart
 * that shows a tip with its values when the mouse is over it. */
size_t tfev_svg_spots(const struct tfev_chart_set *set);

/* Adds the elements of a chart, for an svg or g element that the caller makes, and returns their height. That
 * exceeds the style's only if the legend needs it. `as_bars` draws the last step of a histogram as bars, in
 * place of bands over all steps. */
size_t tfev_svg_draw(const struct tfev_chart *chart, bool as_bars, const struct tfev_svg_style *style,
                     struct tfev_buf *out);

/* Adds a title of this height, for a picture of several charts. */
#define TFEV_SVG_HEADING_HEIGHT 30
void tfev_svg_add_heading(struct tfev_buf *out, const char *title, size_t width);

#endif
