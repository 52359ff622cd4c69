/* What rules add to an SVG chart: their limits, and rings around the failing points. */
#include "base/escape.h"
#include "chart/labels.h"
#include "chart/svg_parts.h"

#define MOST_LIMITS 6   /* More lines across the frame would hide the curves. */
#define LABEL_HEIGHT 12 /* Pixels. */
#define LOCAL_LIMIT 14  /* Pixels to either side of the step. */

/* The pixel rows of the limits that have been drawn. */
struct drawn_limits {
	double rows[MOST_LIMITS];
	size_t count;
};

static double distance_to_nearest(const struct drawn_limits *drawn, double row)
{
	double distance = INFINITY;

	for (size_t i = 0; i < drawn->count; i++)
		distance = fmin(distance, fabs(drawn->rows[i] - row));
	return distance;
}

static bool find_row_of_limit(const struct tfev_drawing *drawing, const struct tfev_chart_mark *mark,
                              double *row)
{
	if (!mark->limit.given || !tfev_chart_can_show(drawing->chart, mark->limit.value) ||
	    !tfev_is_within_axis(tfev_axis_place(&drawing->y, mark->limit.value)))
		return false;
	*row = tfev_svg_y(drawing, tfev_axis_share(&drawing->y, mark->limit.value));
	return true;
}

/* Runs usually share a limit, which is then drawn once. */
static void draw_limit(const struct tfev_drawing *drawing, const struct tfev_chart_mark *mark,
                       struct drawn_limits *drawn)
{
	const char *state = mark->has_failed ? " broken" : "";
	double row;

	if (mark->limit_is_local || drawn->count == MOST_LIMITS || !find_row_of_limit(drawing, mark, &row) ||
	    distance_to_nearest(drawn, row) < 0.5)
		return;
	tfev_buf_printf(drawing->out, "<path class=\"limit%s\" d=\"M%d %.1fH%d\"/>", state, drawing->left, row,
	                drawing->right);
	if (distance_to_nearest(drawn, row) >= LABEL_HEIGHT)
		tfev_buf_printf(drawing->out, "<text class=\"limit-label%s\" x=\"%d\" y=\"%.0f\">limit %s</text>\n",
		                state, drawing->left + 4,
		                row < drawing->top + LABEL_HEIGHT ? row + LABEL_HEIGHT : row - 4,
		                tfev_show_briefly(mark->limit.value).text);
	drawn->rows[drawn->count++] = row;
}

void tfev_svg_draw_limits(const struct tfev_drawing *drawing)
{
	const struct tfev_chart *chart = drawing->chart;
	struct drawn_limits drawn = {0};

	for (size_t i = 0; i < chart->marks.count; i++)
		if (chart->marks.items[i]->has_failed)
			draw_limit(drawing, chart->marks.items[i], &drawn);
	for (size_t i = 0; i < chart->marks.count; i++)
		if (!chart->marks.items[i]->has_failed)
			draw_limit(drawing, chart->marks.items[i], &drawn);
}

/* A value that has no place on the axis is ringed at the bottom, around the cross that stands for it. */
static void draw_failure(const struct tfev_drawing *drawing, const struct tfev_chart_mark *mark)
{
	struct tfev_buf *out = drawing->out;
	struct tfev_vertex pixel = tfev_svg_place(drawing, mark->point);
	double row;

	if (!tfev_chart_can_show(drawing->chart, mark->point.y))
		pixel.y = drawing->bottom;
	if (mark->limit_is_local && find_row_of_limit(drawing, mark, &row)) {
		tfev_buf_text(out, "<path class=\"limit broken");
		tfev_svg_add_owner_class(out, mark->owner);
		tfev_buf_printf(out, "\" d=\"M%.1f %.1fh%d\"/>", pixel.x - LOCAL_LIMIT, row, 2 * LOCAL_LIMIT);
	}
	tfev_buf_text(out, "<circle class=\"failure");
	tfev_svg_add_owner_class(out, mark->owner);
	tfev_buf_printf(out, "\" cx=\"%.1f\" cy=\"%.1f\" r=\"6\" pointer-events=\"all\"><title>", pixel.x,
	                pixel.y);
	tfev_escape_xml(out, mark->text);
	tfev_buf_text(out, "</title></circle>\n");
}

void tfev_svg_draw_failures(const struct tfev_drawing *drawing)
{
	for (size_t i = 0; i < drawing->chart->marks.count; i++) {
		const struct tfev_chart_mark *mark = drawing->chart->marks.items[i];

		if (mark->has_failed && mark->has_point)
			draw_failure(drawing, mark);
	}
}
