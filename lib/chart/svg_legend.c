/* The legend below an SVG chart: for each line a sample of it, its name and its last value. */
#include "base/utf8.h"
#include "chart/labels.h"
#include "chart/svg_parts.h"

#define SAMPLE 20    /* Pixels of the line. */
#define SAMPLE_GAP 6 /* Pixels between the sample and the name. */
#define LETTER 7.3   /* Pixels. Entries have many digits, which are wider than letters. */
#define COLUMN_GAP 6 /* The fewest pixels between columns. */

struct legend {
	const struct tfev_chart *chart;
	size_t listed;  /* The lines that get an entry. */
	int indent;     /* Pixels for the sample, if entries have one. */
	size_t letters; /* The most that fit on a line. */
	struct tfev_buf *out;
	struct tfev_buf text; /* Scratch room for text that is measured before it is added. */
};

static size_t width_of_name(struct legend *legend, const struct tfev_trace *trace)
{
	legend->text.size = 0;

	size_t width = tfev_add_trace_name(&legend->text, legend->chart, trace, legend->letters, true);

	return width + (width > 0);
}

/* The text lasts until legend->text is used again. */
static struct tfev_str remark_of(struct legend *legend, const struct tfev_trace *trace)
{
	unsigned wording = TFEV_WORDING_UNICODE | (legend->chart->traces.count > 1 ? TFEV_WORDING_BRIEF : 0);

	legend->text.size = 0;
	tfev_trace_describe(legend->chart, trace, wording, &legend->text);
	return tfev_buf_str(&legend->text);
}

static int pixels_of_entry(struct legend *legend, const struct tfev_trace *trace)
{
	size_t name = width_of_name(legend, trace);

	return legend->indent + (int)(LETTER * (double)(name + tfev_utf8_width(remark_of(legend, trace))));
}

static void add_sample(const struct legend *legend, const char *role, const struct tfev_trace *trace, int x,
                       int y)
{
	tfev_svg_start_path(legend->out, role, trace);
	tfev_buf_printf(legend->out, "M%d %dh%d\"/>", x, y - 4, SAMPLE);
}

static void start_text(const struct legend *legend, const struct tfev_owner *owner, int x, int y)
{
	tfev_buf_text(legend->out, "<text class=\"legend");
	tfev_svg_add_owner_class(legend->out, owner);
	tfev_buf_printf(legend->out, "\" x=\"%d\" y=\"%d\">", x + legend->indent, y);
}

/* Adds a remark after `used` letters, wraps it at its commas, and returns the lines that the entry takes. */
static int add_wrapped(const struct legend *legend, struct tfev_str remark, size_t used, int x)
{
	struct tfev_str phrase;
	int lines = 1;

	while (tfev_str_split(&remark, ',', &phrase)) {
		size_t width = tfev_utf8_width(phrase) + (remark.data != NULL);
		bool wraps = used > 0 && used + width > legend->letters;

		if (wraps)
			tfev_buf_printf(legend->out, "%s<tspan x=\"%d\" dy=\"%d\">", lines++ > 1 ? "</tspan>" : "",
			                x + legend->indent, TFEV_SVG_LINE_HEIGHT);
		tfev_svg_add_name(legend->out, phrase, legend->letters);
		tfev_buf_text(legend->out, remark.data ? "," : "");
		used = (wraps ? 0 : used) + width;
	}
	tfev_buf_text(legend->out, lines > 1 ? "</tspan>" : "");
	return lines;
}

/* Returns the lines that the entry takes. */
static int add_entry(struct legend *legend, const struct tfev_trace *trace, int x, int y)
{
	struct tfev_vertex middle = {x + SAMPLE / 2.0, y - 4};

	if (legend->indent)
		add_sample(legend, "sample", trace, x, y);
	if (tfev_svg_has_markers(legend->chart))
		tfev_svg_add_markers(legend->out, trace, &middle, 1);
	start_text(legend, trace->owner, x, y);

	size_t name = tfev_svg_add_trace_name(legend->out, legend->chart, trace, legend->letters);
	int lines = add_wrapped(legend, remark_of(legend, trace), name, x);

	tfev_buf_text(legend->out, "</text>\n");
	return lines;
}

/* Entries go from left to right in columns of one width, and one that is too wide takes several columns. The
 * width suits most entries, so that one long remark does not make the whole legend a single column. */
static int choose_column_width(struct legend *legend, int room)
{
	int widths[TFEV_LOOKS];
	int best = room;

	for (size_t i = 0; i < legend->listed; i++)
		widths[i] = COLUMN_GAP + pixels_of_entry(legend, legend->chart->traces.items[i]);
	for (int columns = 2; columns <= (int)legend->listed; columns++) {
		size_t fitting = 0;

		for (size_t i = 0; i < legend->listed; i++)
			fitting += widths[i] <= room / columns;
		if (4 * fitting < 3 * legend->listed)
			break;
		best = room / columns;
	}
	return best;
}

/* Returns the y of the line after the entries. */
static int add_entries(struct legend *legend, int room)
{
	int column_width = choose_column_width(legend, room);
	int x = 0;
	int y = 0;

	for (size_t i = 0; i < legend->listed; i++) {
		const struct tfev_trace *trace = legend->chart->traces.items[i];
		int width = pixels_of_entry(legend, trace);

		if (x > 0 && (x + width > room || x + column_width > room)) {
			x = 0;
			y += TFEV_SVG_LINE_HEIGHT;
		}
		y += TFEV_SVG_LINE_HEIGHT * (add_entry(legend, trace, TFEV_SVG_EDGE + x, y) - 1);
		x += (width + COLUMN_GAP + column_width - 1) / column_width * column_width;
	}
	return y + TFEV_SVG_LINE_HEIGHT;
}

static int add_baseline(struct legend *legend, int y)
{
	const struct tfev_chart *chart = legend->chart;
	struct tfev_trace any = {.look.is_grey = true};
	int lines = 1;

	add_sample(legend, "baseline", &any, TFEV_SVG_EDGE, y);
	start_text(legend, NULL, TFEV_SVG_EDGE, y);
	tfev_buf_text(legend->out, "<tspan class=\"run\">baseline</tspan> ");
	if (chart->baselines.count == 1)
		lines = add_wrapped(legend, remark_of(legend, chart->baselines.items[0]), sizeof "baseline",
		                    TFEV_SVG_EDGE);
	tfev_buf_text(legend->out, "</text>\n");
	return y + lines * TFEV_SVG_LINE_HEIGHT;
}

static int add_unlisted(const struct legend *legend, int y)
{
	struct tfev_trace any = {.look.is_grey = true};

	add_sample(legend, "unlisted", &any, TFEV_SVG_EDGE, y);
	start_text(legend, NULL, TFEV_SVG_EDGE, y);
	tfev_buf_printf(legend->out, "and %zu more</text>\n", legend->chart->traces.count - legend->listed);
	return y + TFEV_SVG_LINE_HEIGHT;
}

int tfev_svg_add_legend(const struct tfev_chart *chart, int width, struct tfev_buf *out)
{
	int room = width - 2 * TFEV_SVG_EDGE;
	struct legend legend = {.chart = chart,
	                        .listed = TFEV_MIN(chart->traces.count, TFEV_LOOKS),
	                        .indent =
	                            chart->traces.count + chart->baselines.count > 1 ? SAMPLE + SAMPLE_GAP : 0,
	                        .out = out};

	legend.letters = (size_t)((room - legend.indent) / LETTER);

	int y = add_entries(&legend, room);

	if (legend.listed < chart->traces.count)
		y = add_unlisted(&legend, y);
	if (chart->baselines.count)
		y = add_baseline(&legend, y);
	out->failed |= legend.text.failed;
	tfev_buf_free(&legend.text);
	return y;
}
