/* The colours, dashes and markers of SVG charts. */
#include "chart/svg_parts.h"

/* The colours of lines differ also for the three kinds of colour blindness, and each has a contrast of 3 or
 * more with the page. Red is left for failures. */
const struct tfev_svg_theme tfev_svg_light = {
	.page = "#fff",
	.ink = "#1f2328",
	.faint = "#59636e",
	.grid = "#e3e6ea",
	.bad = "#cf222e",
	.good = "#1a7f37",
	.baseline = "#59636e",
	.unlisted = "#c4c9cf",
	.lines = {"#3757e8", "#cd8316", "#00a968", "#672975", "#b482be", "#223908"},
};

const struct tfev_svg_theme tfev_svg_dark = {
	.page = "#0d1117",
	.ink = "#e6edf3",
	.faint = "#9aa4af",
	.grid = "#2a313a",
	.bad = "#ff7b72",
	.good = "#56d364",
	.baseline = "#b1bac4",
	.unlisted = "#484f58",
	.lines = {"#4c8dff", "#ff9418", "#24d4a0", "#a0507f", "#e5b8f0", "#f4f49a"},
};

/* Only what librsvg, Inkscape and the like understand decides how a chart looks at rest. */
const char tfev_svg_css[] =
	"svg text{font-family:system-ui,sans-serif;font-size:12px}svg .tag{font-size:13px;font-weight:600}\n"
	"svg .heading{font-size:15px;font-weight:600}svg .limit-label{font-size:11px}\n"
	"svg .y{text-anchor:end}svg .x,svg .axis-label,svg .heading{text-anchor:middle}\n"
	"svg .grid,svg .frame,svg .line,svg .baseline,svg .unlisted,svg .nan,svg .limit,svg .failure{fill:none}\n"
	"svg .line,svg .sample,svg .baseline,svg .unlisted{stroke-linejoin:round;stroke-linecap:round}\n"
	"svg .line,svg .sample,svg .baseline,svg .marker{stroke:currentColor}\n"
	"svg .line,svg .sample,svg .nan{stroke-width:1.5}\n"
	"svg .d1{stroke-dasharray:5 4}svg .d2{stroke-dasharray:.5 3.5}svg .d3{stroke-dasharray:7 4 .5 4}\n"
	"svg .baseline{stroke-width:4;opacity:.35}svg .limit{stroke-dasharray:4 3}svg .failure{stroke-width:2}\n"
	"svg .dot,svg .bar,svg .band,svg .marker{fill:currentColor}svg .band{opacity:.22}\n"
	"svg .lone{stroke:currentColor;stroke-width:12;stroke-dasharray:none}\n"
	"svg .marker{stroke-width:1.1;stroke-dasharray:none}svg .keys .solid{stroke:none}\n"
	"svg .spot>rect{pointer-events:all}svg .tip{pointer-events:none}svg .tip rect{opacity:.95}\n"
	"svg .spot:hover>rect{fill:#888;opacity:.12}svg .spot:hover .tip{display:inline}\n"
	"svg .tip .run{font-weight:600}\n";

void tfev_svg_add_theme(struct tfev_buf *css, const struct tfev_svg_theme *theme)
{
	for (size_t i = 0; i < TFEV_COLORS; i++)
		tfev_buf_printf(css, ".c%zu{color:%s}", i, theme->lines[i]);
	tfev_buf_printf(css, "\nsvg .grey{color:%s}svg .unlisted{stroke:%s}\n", theme->baseline, theme->unlisted);
	tfev_buf_printf(css, "svg text{fill:%s}svg .frame,svg .tip rect{stroke:%s}svg .grid{stroke:%s}\n",
	                theme->faint, theme->faint, theme->grid);
	tfev_buf_printf(css, "svg .tag,svg .heading,svg .axis-label,svg .run,svg .tip text{fill:%s}\n",
	                theme->ink);
	tfev_buf_printf(css, "svg .page,svg .hollow,svg .tip rect{fill:%s}svg .solid,svg .tip .dot{stroke:%s}\n",
	                theme->page, theme->page);
	tfev_buf_printf(css, "svg .limit{stroke:%s}svg .limit-label{fill:%s}\n", theme->good, theme->good);
	tfev_buf_printf(css,
	                "svg .nan,svg .failure,svg .limit.broken{stroke:%s}svg .limit-label.broken{fill:%s}\n",
	                theme->bad, theme->bad);
}

/* Each shape is a path that starts from its middle. */
#define CIRCLE "m-3.7 0a3.7 3.7 0 1 0 7.4 0a3.7 3.7 0 1 0-7.4 0z"
#define SQUARE "m-3.3-3.3h6.6v6.6h-6.6z"
#define TRIANGLE "m0-5l4.5 8h-9z"
#define DIAMOND "m0-5l4.4 5-4.4 5-4.4-5z"
#define WEDGE "m0 5l4.5-8h-9z"
#define CROSS "m-1.6-4.6h3.2v3h3v3.2h-3v3h-3.2v-3h-3v-3.2h3z"

static const struct marker {
	const char *role, *shape, *character;
} markers[TFEV_MARKERS] = {
	{"marker solid", CIRCLE, "●"},  {"marker solid", SQUARE, "■"},    {"marker solid", TRIANGLE, "▲"},
	{"marker solid", DIAMOND, "◆"}, {"marker solid", WEDGE, "▼"},     {"marker solid", CROSS, "✚"},
	{"marker hollow", SQUARE, "□"}, {"marker hollow", TRIANGLE, "△"}, {"marker hollow", DIAMOND, "◇"},
	{"marker hollow", WEDGE, "▽"},  {"marker hollow", CIRCLE, "○"},
};

const char *tfev_svg_marker_character(size_t marker)
{
	return markers[marker % TFEV_MARKERS].character;
}

static void add_class(struct tfev_buf *out, const char *start, size_t number)
{
	tfev_buf_text(out, start);
	tfev_buf_number(out, tfev_unsigned(number));
}

void tfev_svg_add_owner_class(struct tfev_buf *out, const struct tfev_owner *owner)
{
	if (owner)
		add_class(out, " o", owner->number);
}

void tfev_svg_start_path(struct tfev_buf *out, const char *role, const struct tfev_trace *trace)
{
	tfev_buf_text(out, "<path class=\"");
	tfev_buf_text(out, role);
	if (trace->look.is_grey)
		tfev_buf_text(out, " grey");
	else
		add_class(out, " c", trace->look.color % TFEV_COLORS);
	if (trace->look.dash)
		add_class(out, " d", trace->look.dash % TFEV_DASHES);
	tfev_svg_add_owner_class(out, trace->owner);
	tfev_buf_text(out, "\" d=\"");
}

void tfev_svg_add_markers(struct tfev_buf *out, const struct tfev_trace *trace,
                          const struct tfev_vertex *pixels, size_t count)
{
	const struct marker *marker = &markers[trace->look.marker % TFEV_MARKERS];

	tfev_svg_start_path(out, marker->role, trace);
	for (size_t i = 0; i < count; i++) {
		tfev_buf_byte(out, 'M');
		tfev_svg_add_pixel(out, pixels[i]);
		tfev_buf_text(out, marker->shape);
	}
	tfev_buf_text(out, "\"/>\n");
}
