/* The figures of a report: charts, images and text. */
#include <inttypes.h>

#include "base/base64.h"
#include "base/escape.h"
#include "chart/svg.h"
#include "format/media.h"
#include "view/report_parts.h"

#define LONGEST_TEXT (64 * TFEV_KIB)

struct group {
	size_t with_prefix; /* How many charts have the prefix. A lone one joins those that have none. */
	TFEV_VEC(const struct tfev_chart *) charts;
};

static void add_chart(struct tfev_buf *page, const struct tfev_chart *chart, bool as_bars, size_t spots)
{
	tfev_buf_printf(page,
	                "<svg viewBox=\"0 0 %d %zu\" preserveAspectRatio=\"xMidYMin\" role=\"img\" aria-label=\"",
	                TFEV_SVG_WIDTH, tfev_svg_height(chart));
	tfev_escape_xml(page, chart->tag);
	tfev_buf_text(page, "\">\n");
	tfev_svg_draw(chart, as_bars, spots, page);
	tfev_buf_text(page, "</svg>\n");
}

static void add_group(struct tfev_buf *page, struct tfev_str name, const struct group *group, size_t spots)
{
	if (group->charts.count == 0)
		return;
	if (name.size) {
		tfev_buf_text(page, "<details open><summary>");
		tfev_escape_xml(page, name);
		tfev_buf_printf(page, " <span>%zu</span></summary>\n", group->charts.count);
	}
	tfev_buf_text(page, "<div class=\"cards\">\n");
	for (size_t i = 0; i < group->charts.count; i++) {
		const struct tfev_chart *chart = group->charts.items[i];

		if (chart->kind == TFEV_SCALAR || chart->x.low < chart->x.high)
			add_chart(page, chart, false, spots);
		if (chart->kind == TFEV_HISTOGRAM)
			add_chart(page, chart, true, spots);
	}
	tfev_buf_text(page, name.size ? "</div></details>\n" : "</div>\n");
}

static struct tfev_str prefix_of(struct tfev_str tag)
{
	struct tfev_str prefix = TFEV_STR("");

	if (tfev_str_has(tag, '/'))
		(void)tfev_str_split(&tag, '/', &prefix);
	return prefix;
}

static enum tfev_status sort_into_groups(const struct tfev_chart_set *set, enum tfev_kind kind,
                                         struct tfev_map *groups, struct tfev_error *err)
{
	struct group *others = tfev_map_put(groups, TFEV_STR(""), sizeof *others);

	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;
		struct group *group = tfev_map_put(groups, prefix_of(chart->tag), sizeof *group);

		if (!group || !others)
			return tfev_no_memory(err);
		group->with_prefix += chart->kind == kind;
	}
	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;
		struct group *own = tfev_map_find(groups, prefix_of(chart->tag));
		struct group *group = own->with_prefix > 1 ? own : others;

		if (chart->kind == kind)
			TFEV_TRY(TFEV_APPEND(group->charts, chart, err));
	}
	tfev_map_sort(groups);
	return TFEV_OK;
}

enum tfev_status tfev_report_add_charts(struct tfev_buf *page, const struct tfev_chart_set *set,
                                        enum tfev_kind kind, struct tfev_error *err)
{
	size_t spots = tfev_svg_spots(&set->charts);
	struct tfev_map groups = {0};
	enum tfev_status status = sort_into_groups(set, kind, &groups, err);

	for (size_t i = 0; i < groups.count; i++) {
		struct group *group = groups.items[i].value;

		if (status == TFEV_OK)
			add_group(page, groups.items[i].key, group, spots);
		free(group->charts.items);
	}
	tfev_map_free(&groups);
	return status;
}

static void add_images(struct tfev_buf *page, const struct tfev_latest_value *latest)
{
	for (size_t i = 0; i < latest->content.count; i++) {
		struct tfev_str bytes = latest->content.images[i].encoded;
		struct tfev_media media = tfev_media_identify(bytes);

		if (!media.mime_type) {
			tfev_buf_printf(page, "<p>A picture in the format \"%s\" is not shown.</p>", media.extension);
			continue;
		}
		tfev_buf_printf(page, "<img%s alt=\"",
		                TFEV_MAX(media.width, media.height) < 128 ? " class=\"tiny\"" : "");
		tfev_escape_xml(page, latest->tag);
		tfev_buf_printf(page, "\" src=\"data:%s;base64,", media.mime_type);
		tfev_base64_encode(page, bytes);
		tfev_buf_text(page, "\">\n");
	}
}

/* The part of a text that is shown. It ends between characters: bytes of the form 10xxxxxx continue one. */
static struct tfev_str start_of(struct tfev_str text)
{
	size_t size = TFEV_MIN(text.size, LONGEST_TEXT);

	while (size < text.size && size > LONGEST_TEXT - 3 && (text.data[size] & 0xC0) == 0x80)
		size--;
	return tfev_str_head(text, size);
}

/* Shows text as it was written, and not as the HTML that its Markdown might hold. */
static void add_text(struct tfev_buf *page, struct tfev_str text)
{
	struct tfev_str rest = start_of(text);
	struct tfev_str line;
	struct tfev_str piece;

	tfev_buf_text(page, "<pre>");
	while (tfev_str_split(&rest, '\n', &line)) {
		line.size -= tfev_str_ends(line, "\r");
		while (tfev_str_split(&line, '\t', &piece)) {
			tfev_escape_xml(page, piece);
			tfev_buf_text(page, line.data ? "\t" : "\n");
		}
	}
	tfev_buf_text(page, "</pre>");
	if (text.size > LONGEST_TEXT)
		tfev_buf_printf(page, "<p>This is the start of %s; tfev extract saves all of it.</p>",
		                tfev_show_bytes(text.size).text);
}

void tfev_report_add_latest_values(struct tfev_buf *page, const struct tfev_chart_set *set,
                                   enum tfev_kind kind)
{
	tfev_buf_printf(page, "<div class=\"cards %s\">\n", tfev_kind_names[kind]);
	for (size_t i = 0; i < set->latest_values.count; i++) {
		const struct tfev_latest_value *latest = set->latest_values.items[i];

		if (latest->kind != kind)
			continue;
		tfev_buf_text(page, "<figure><figcaption><b>");
		tfev_escape_xml(page, latest->tag);
		tfev_buf_text(page, "</b><span>");
		if (!tfev_str_is(latest->run, ".")) {
			tfev_escape_xml(page, latest->run);
			tfev_buf_text(page, ", ");
		}
		tfev_buf_printf(page, "step %" PRId64 "</span></figcaption>\n", latest->step);
		if (kind == TFEV_IMAGE)
			add_images(page, latest);
		else
			add_text(page, tfev_buf_str(&latest->content.text));
		tfev_buf_text(page, "</figure>\n");
	}
	tfev_buf_text(page, "</div>\n");
}
