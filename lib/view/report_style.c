/* The style sheet of a report, and the boxes that hide and show runs through it. */
#include "base/escape.h"
#include "chart/svg.h"
#include "view/report_parts.h"

#define MOST_SWITCHES 500

static const char page_css[] =
	"body{background:var(--page);color:var(--ink);font:15px/1.45 system-ui,sans-serif;max-width:1720px;\n"
	"margin:0 auto;padding:1rem min(1.5rem,3vw) 3rem}\n"
	"h1{font-size:1.5rem;line-height:1.25;margin:.5rem 0;overflow-wrap:anywhere}\n"
	"h2{font-size:1.2rem;margin:1.6rem 0 .75rem;padding-bottom:.3rem;border-bottom:1px solid var(--grid)}\n"
	"h2 span{font-size:.9rem;margin-left:.5rem}p,dt,th,summary span,figcaption span{color:var(--faint)}\n"
	"p{margin:.3rem 0}nav{display:flex;flex-wrap:wrap;gap:0 1rem}nav a{color:inherit}\n"
	".bad{color:var(--bad);font-weight:600}.good{color:var(--good)}td a{color:inherit}\n"
	"form{position:sticky;top:0;z-index:1;display:flex;flex-wrap:wrap;gap:.1rem 1rem;align-items:baseline;\n"
	"max-height:5.4rem;overflow:auto;margin-top:.6rem;padding:.4rem "
	"0;font-size:.85rem;background:var(--page)}\n"
	"label{cursor:pointer;overflow-wrap:anywhere}input{font:inherit;accent-color:var(--faint);margin:0 .3rem "
	"0 0}\n"
	".key::before{content:attr(data-marker);margin-right:.3rem}[id]{scroll-margin-top:6.5rem}\n"
	"svg:target{outline:2px solid "
	"var(--faint)}.cards.failing{margin-top:1rem}.failing>svg{border-color:var(--bad)}\n"
	"audio{display:block;width:100%;margin-top:.3rem}\n"
	".table{overflow:auto;width:fit-content;max-width:100%;max-height:22rem}\n"
	"table{border-collapse:collapse;font-size:.9rem}\n"
	"th,td{text-align:left;vertical-align:baseline;padding:.3rem 1.2rem .3rem 0;white-space:nowrap;\n"
	"border-bottom:1px solid var(--grid)}th{position:sticky;top:0;background:var(--page)}\n"
	"td.wide,td.code{white-space:normal;min-width:9rem}td.wide{min-width:18rem}td.run{font-weight:600}\n"
	".code,pre{font:.82rem/1.45 ui-monospace,monospace}\n"
	"summary{cursor:pointer;font-weight:600;margin:1rem 0 .5rem;overflow-wrap:anywhere}\n"
	"summary span{font-weight:400}\n"
	"dl{columns:22rem;font-size:.9rem;margin:0;overflow-wrap:anywhere}dd{margin:0;max-width:100%}\n"
	"dl div{display:flex;flex-wrap:wrap;gap:0 .6rem;break-inside:avoid}\n"
	".cards{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,360px),1fr));gap:12px}\n"
	".cards>svg{height:100%;width:100%;box-sizing:border-box}\n"
	".cards>*{border:1px solid var(--grid);border-radius:6px;margin:0;min-width:0}\n"
	".cards.image{grid-template-columns:repeat(auto-fill,minmax(min(100%,240px),1fr))}\n"
	".cards.text{grid-template-columns:repeat(auto-fill,minmax(min(100%,520px),1fr))}\n"
	"figure{padding:.5rem .7rem}figcaption{font-size:.85rem;margin-bottom:.4rem;overflow-wrap:anywhere}\n"
	"figcaption span{display:block}img{max-width:100%;max-height:40rem;\n"
	"margin:0 4px 4px 0;vertical-align:top}\n"
	"img.tiny{width:128px;max-height:256px;object-fit:contain;image-rendering:pixelated}\n"
	"pre{margin:0;max-height:24rem;overflow:auto;white-space:pre-wrap;overflow-wrap:anywhere}\n";

static void add_theme(struct tfev_buf *out, const struct tfev_svg_theme *theme)
{
	tfev_buf_printf(out, ":root{--page:%s;--ink:%s;--faint:%s;--grid:%s;--bad:%s;--good:%s}\n", theme->page,
	                theme->ink, theme->faint, theme->grid, theme->bad, theme->good);
	tfev_svg_add_theme(out, theme);
}

/* Groups, if there are any, or else the runs that have something to show. */
static bool has_switch(const struct tfev_chart_set *set, size_t number)
{
	return set->band ? number < set->groups.count : set->runs.items[number].points > 0;
}

bool tfev_report_has_switches(const struct tfev_report_page *page)
{
	size_t count = 0;

	for (size_t i = 0; page->has_charts && i < page->set.owners.count; i++)
		count += has_switch(&page->set, i);
	return count > 1 && count <= MOST_SWITCHES;
}

void tfev_report_add_css(struct tfev_buf *out, const struct tfev_report_page *page)
{
	tfev_buf_printf(out, ":root{color-scheme:light dark}\n%s%s", tfev_svg_css, page_css);
	add_theme(out, &tfev_svg_light);
	tfev_buf_text(out, "@media screen and (prefers-color-scheme:dark){\n");
	add_theme(out, &tfev_svg_dark);
	tfev_buf_text(out, "}\n");
	if (!tfev_report_has_switches(page))
		return;

	/* While the mouse is over a box, the other owners' lines fade. */
	tfev_buf_text(out, "body:has(label:hover :checked) :is(.line,.marker,.band,.baseline)"
	                   "{stroke-opacity:.12;fill-opacity:.12}\n");
	for (size_t i = 0; i < page->set.owners.count; i++)
		if (has_switch(&page->set, i))
			tfev_buf_printf(out,
			                "body:has(#o%zu:not(:checked)) .o%zu{display:none}"
			                "body:has(#o%zu:hover) path.o%zu{stroke-opacity:1;fill-opacity:1}\n",
			                i, i, i, i);
}

void tfev_report_add_key(struct tfev_buf *out, const struct tfev_chart_set *set,
                         const struct tfev_owner *owner)
{
	if (owner && owner->has_lines && set->looks_follow_owners && set->runs.count > 1)
		tfev_buf_printf(out, "<span class=\"key c%zu\" data-marker=\"%s\"></span>", owner->rank % TFEV_COLORS,
		                tfev_svg_marker_character(owner->rank));
}

void tfev_report_add_switches(struct tfev_buf *out, const struct tfev_chart_set *set)
{
	tfev_buf_text(out, "<form>\n<input type=\"reset\" value=\"Show all\">\n");
	for (size_t i = 0; i < set->owners.count; i++) {
		if (!has_switch(set, i))
			continue;
		tfev_buf_printf(out, "<label><input type=\"checkbox\" id=\"o%zu\" checked>", i);
		tfev_report_add_key(out, set, &set->owners.items[i]);
		tfev_escape_xml(out, set->owners.items[i].label);
		tfev_buf_text(out, "</label>\n");
	}
	tfev_buf_text(out, "</form>\n");
}
