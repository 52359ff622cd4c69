/* What lies within the frame of an SVG chart: lines, bands and markers. */
#include "chart/path.h"
#include "chart/svg_parts.h"

#define MARKER_SPACING 80 /* Pixels between the markers of one line, */
#define MOST_MARKERS 8    /* or more, if the line would get more than these. */
#define GOLDEN_RATIO 0.618034

static void move(void *context, struct tfev_vertex shares, bool starts_path)
{
	const struct tfev_drawing *drawing = context;

	tfev_buf_byte(drawing->out, starts_path ? 'M' : ' ');
	tfev_svg_add_pixel(drawing->out,
	                   (struct tfev_vertex){tfev_svg_x(drawing, shares.x), tfev_svg_y(drawing, shares.y)});
}

/* A line of no length would hardly show. */
static void add_ring(void *context)
{
	tfev_buf_text(((const struct tfev_drawing *)context)->out, "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0");
}

static void draw_line(struct tfev_pen pen, const char *role, const struct tfev_trace *trace, bool has_marker)
{
	const struct tfev_drawing *drawing = pen.context;

	pen.mark_lone_point = has_marker && trace->count == 1 ? NULL : add_ring;
	tfev_svg_start_path(drawing->out, role, trace);
	tfev_pen_draw_line(&pen, trace);
	tfev_buf_text(drawing->out, "\"/>\n");
}

static void draw_bands(struct tfev_pen pen, const struct tfev_trace *trace)
{
	const struct tfev_drawing *drawing = pen.context;

	/* The band of a single point has no area, so its outline is drawn. */
	for (size_t depth = 0; depth < trace->level_count / 2; depth++) {
		tfev_svg_start_path(drawing->out, trace->count == 1 ? "band lone" : "band", trace);
		tfev_pen_draw_band(&pen, trace, depth);
		tfev_buf_text(drawing->out, "\"/>\n");
	}
}

/* The middle of a bin's stretch of the line, if that lies within the frame. */
static bool find_marker_place(const struct tfev_drawing *drawing, const struct tfev_bin *bin,
                              struct tfev_vertex *pixel)
{
	if (!bin->has_points || !tfev_is_within_axis(tfev_axis_place(&drawing->y, bin->lowest.y)) ||
	    !tfev_is_within_axis(tfev_axis_place(&drawing->y, bin->highest.y)))
		return false;

	struct tfev_vertex lowest = tfev_svg_place(drawing, bin->lowest);
	struct tfev_vertex highest = tfev_svg_place(drawing, bin->highest);

	*pixel = (struct tfev_vertex){(lowest.x + highest.x) / 2, (lowest.y + highest.y) / 2};
	return true;
}

/* Each line starts its markers at another place, so that those of lines that coincide still show. A line that
 * has no point at any of its places gets a marker on its last one. */
static void draw_markers(const struct tfev_drawing *drawing, const struct tfev_trace *trace, size_t index)
{
	const struct tfev_bin *bins = tfev_trace_line(trace);
	size_t wanted = TFEV_MIN((size_t)(drawing->right - drawing->left) / MARKER_SPACING + 1, MOST_MARKERS);
	double phase = fmod(0.5 + GOLDEN_RATIO * (double)index, 1);
	struct tfev_vertex pixels[MOST_MARKERS];
	size_t count = 0;

	for (size_t i = 0; i < trace->bin_count && count < wanted; i++)
		if (tfev_bin_share(trace, i) >= ((double)count + phase) / (double)wanted &&
		    find_marker_place(drawing, &bins[i], &pixels[count]))
			count++;
	for (size_t i = trace->bin_count; count == 0 && i-- > 0;)
		count += find_marker_place(drawing, &bins[i], pixels);
	tfev_svg_add_markers(drawing->out, trace, pixels, count);
}

static void draw_nonfinite(const struct tfev_drawing *drawing, const struct tfev_trace *trace)
{
	const struct tfev_bin *bins = tfev_trace_line(trace);
	double previous = -INFINITY;

	tfev_buf_text(drawing->out, "<path class=\"nan");
	tfev_svg_add_owner_class(drawing->out, trace->owner);
	tfev_buf_text(drawing->out, "\" d=\"");
	for (size_t i = 0; i < trace->bin_count; i++) {
		double x = tfev_svg_x(drawing, tfev_bin_share(trace, i));

		if (bins[i].has_nonfinite && x >= previous + 4) {
			tfev_buf_printf(drawing->out, "M%.0f %dl6 6m0-6l-6 6", x - 3, drawing->bottom - 3);
			previous = x;
		}
	}
	tfev_buf_text(drawing->out, "\"><title>NaN or infinite</title></path>\n");
}

void tfev_svg_draw_traces(const struct tfev_drawing *drawing)
{
	const struct tfev_chart *chart = drawing->chart;
	struct tfev_trace *const *traces = chart->traces.items;
	struct tfev_drawing target = *drawing;
	struct tfev_pen pen = {
		.chart = chart, .x = &drawing->x, .y = &drawing->y, .move = move, .context = &target};
	size_t listed = TFEV_MIN(chart->traces.count, TFEV_LOOKS);

	for (size_t i = 0; i < chart->baselines.count; i++)
		draw_line(pen, "baseline", chart->baselines.items[i], false);
	for (size_t i = listed; i < chart->traces.count; i++)
		draw_line(pen, "unlisted", traces[i], false);

	/* Backwards, so that the first in the legend is on top. */
	for (size_t i = listed; i-- > 0;)
		draw_bands(pen, traces[i]);
	for (size_t i = listed; i-- > 0;)
		draw_line(pen, "line", traces[i], tfev_svg_has_markers(chart));
	for (size_t i = listed; tfev_svg_has_markers(chart) && i-- > 0;)
		draw_markers(drawing, traces[i], i);
	for (size_t i = 0; i < chart->traces.count; i++)
		if (traces[i]->nonfinite)
			draw_nonfinite(drawing, traces[i]);
}
