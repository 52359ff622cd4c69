#include "chart/path.h"

struct walk {
	const struct tfev_pen *pen;
	bool is_outline; /* An outline follows the edge of the frame where a line would break. */
	bool has_previous;
	struct tfev_vertex previous; /* As places on the axes, which may lie beyond the frame. */
	size_t drawn;                /* The vertices of the current path. */
};

/* 1 above the frame, -1 below it, and 0 within. */
static int side_of(struct tfev_vertex place)
{
	return tfev_is_within_axis(place.y) ? 0 : place.y > 0 ? 1 : -1;
}

static void draw_to(struct walk *walk, struct tfev_vertex place)
{
	place.y = place.y > 0 ? TFEV_MIN(place.y, 1) : 0;
	walk->pen->move(walk->pen->context, place, walk->drawn++ == 0);
}

static void end_path(struct walk *walk)
{
	if (walk->drawn == 1 && walk->pen->mark_lone_point)
		walk->pen->mark_lone_point(walk->pen->context);
	walk->drawn = 0;
}

/* Where the straight line between two places crosses one edge of the frame. */
static struct tfev_vertex crossing(struct tfev_vertex from, struct tfev_vertex to, int side)
{
	double edge = side > 0;

	return (struct tfev_vertex){from.x + (to.x - from.x) * (edge - from.y) / (to.y - from.y), edge};
}

static void go_to(struct walk *walk, struct tfev_vertex vertex)
{
	struct tfev_vertex to = {tfev_axis_share(walk->pen->x, vertex.x),
	                         tfev_axis_place(walk->pen->y, vertex.y)};
	int new_side = side_of(to);
	int old_side = walk->has_previous ? side_of(walk->previous) : new_side;

	if (old_side != new_side && old_side)
		draw_to(walk, crossing(walk->previous, to, old_side));
	if (old_side != new_side && new_side)
		draw_to(walk, crossing(walk->previous, to, new_side));

	if (new_side == 0 || walk->is_outline)
		draw_to(walk, to);
	else
		end_path(walk);
	walk->previous = to;
	walk->has_previous = true;
}

/* Visits a bin's extremes from left to right. */
static void go_through(struct walk *walk, const struct tfev_bin *bin)
{
	/* Precision falls where recall stands still. */
	bool falls = bin->highest.x == bin->lowest.x ? walk->pen->chart->kind == TFEV_PR_CURVE
	                                             : bin->highest.x < bin->lowest.x;

	go_to(walk, falls ? bin->highest : bin->lowest);
	if (bin->lowest.x != bin->highest.x || bin->lowest.y != bin->highest.y)
		go_to(walk, falls ? bin->lowest : bin->highest);
}

void tfev_pen_draw_line(const struct tfev_pen *pen, const struct tfev_trace *trace)
{
	const struct tfev_bin *bins = tfev_trace_line(trace);
	struct walk walk = {.pen = pen};

	for (const struct tfev_bin *bin = bins; bin < bins + trace->bin_count; bin++) {
		if (bin->has_points)
			go_through(&walk, bin);
		if (tfev_bin_is_gap(bin)) {
			end_path(&walk);
			walk.has_previous = false;
		}
	}
	end_path(&walk);
}

void tfev_pen_draw_band(const struct tfev_pen *pen, const struct tfev_trace *trace, size_t depth)
{
	const struct tfev_bin *lower = tfev_trace_level(trace, depth);
	const struct tfev_bin *upper = tfev_trace_level(trace, trace->level_count - 1 - depth);

	for (size_t first = 0, end = 0; first < trace->bin_count; first = end + 1) {
		struct walk walk = {.pen = pen, .is_outline = true};

		for (end = first; end < trace->bin_count && !tfev_bin_is_gap(&upper[end]); end++)
			if (upper[end].has_points)
				go_to(&walk, upper[end].highest);
		for (size_t i = end; i-- > first;)
			if (lower[i].has_points)
				go_to(&walk, lower[i].lowest);
	}
}
