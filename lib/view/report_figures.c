/* The figures of a report: charts, images, audio and text. */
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

/* A chart of one owner is hidden with it. `is_first` is false for the second picture of a histogram. */
static void add_picture(struct tfev_buf *out, const struct tfev_chart *chart, bool as_bars, bool is_first,
                        size_t spots)
{
	struct tfev_svg_style style = {.width = TFEV_SVG_WIDTH, .spots = spots};
	struct tfev_buf elements = {0};
	size_t height = tfev_svg_draw(chart, as_bars, &style, &elements);

	tfev_buf_printf(out, "<svg viewBox=\"0 0 %d %zu\" preserveAspectRatio=\"xMidYMin\"", TFEV_SVG_WIDTH,
	                height);
	if (is_first)
		tfev_buf_printf(out, " id=\"chart%zu\"", chart->number);
	if (chart->owner_count == 1)
		tfev_buf_printf(out, " class=\"o%zu\"", chart->traces.items[0]->owner->number);
	tfev_buf_text(out, " role=\"img\" aria-label=\"");
	tfev_escape_xml(out, chart->tag);
	tfev_buf_text(out, "\">\n");
	tfev_buf_join(out, &elements);
	tfev_buf_text(out, "</svg>\n");
	tfev_buf_free(&elements);
}

static void add_chart(struct tfev_buf *out, const struct tfev_chart *chart, size_t spots)
{
	bool has_lines = chart->kind != TFEV_HISTOGRAM || chart->x.low < chart->x.high;

	if (has_lines)
		add_picture(out, chart, false, true, spots);
	if (chart->kind == TFEV_HISTOGRAM)
		add_picture(out, chart, true, !has_lines, spots);
}

void tfev_report_add_failing_charts(struct tfev_buf *out, const struct tfev_chart_set *set)
{
	size_t spots = tfev_svg_spots(set);
	size_t count = 0;

	for (size_t i = 0; i < set->charts.count; i++) {
		if (!tfev_chart_has_failures(tfev_chart_at(set, i)))
			continue;
		tfev_buf_text(out, count++ ? "" : "<div class=\"cards failing\">\n");
		add_chart(out, tfev_chart_at(set, i), spots);
	}
	tfev_buf_text(out, count ? "</div>\n" : "");
}

static void add_group(struct tfev_buf *out, struct tfev_str name, const struct group *group, size_t spots)
{
	if (group->charts.count == 0)
		return;
	if (name.size) {
		tfev_buf_text(out, "<details open><summary>");
		tfev_escape_xml(out, name);
		tfev_buf_printf(out, " <span>%zu</span></summary>\n", group->charts.count);
	}
	tfev_buf_text(out, "<div class=\"cards\">\n");
	for (size_t i = 0; i < group->charts.count; i++)
		add_chart(out, group->charts.items[i], spots);
	tfev_buf_text(out, name.size ? "</div></details>\n" : "</div>\n");
}

static bool belongs_in_section(const struct tfev_chart *chart, enum tfev_kind kind)
{
	return chart->kind == kind && !tfev_chart_has_failures(chart);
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
		const struct tfev_chart *chart = tfev_chart_at(set, i);
		struct group *group = tfev_map_put(groups, prefix_of(chart->tag), sizeof *group);

		if (!group || !others)
			return tfev_no_memory(err);
		group->with_prefix += belongs_in_section(chart, kind);
	}
	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = tfev_chart_at(set, i);
		struct group *own = tfev_map_find(groups, prefix_of(chart->tag));
		struct group *group = own->with_prefix > 1 ? own : others;

		if (belongs_in_section(chart, kind))
			TFEV_TRY(TFEV_APPEND(group->charts, chart, err));
	}
	tfev_map_sort(groups);
	return TFEV_OK;
}

enum tfev_status tfev_report_add_charts(struct tfev_buf *out, const struct tfev_chart_set *set,
                                        enum tfev_kind kind, struct tfev_error *err)
{
	size_t spots = tfev_svg_spots(set);
	struct tfev_map groups = {0};
	enum tfev_status status = sort_into_groups(set, kind, &groups, err);

	for (size_t i = 0; i < groups.count; i++) {
		struct group *group = groups.items[i].value;

		if (status == TFEV_OK)
			add_group(out, groups.items[i].key, group, spots);
		free(group->charts.items);
	}
	tfev_map_free(&groups);
	return status;
}

static void add_images(struct tfev_buf *out, const struct tfev_latest_value *latest)
{
	for (size_t i = 0; i < latest->content.count; i++) {
		struct tfev_str bytes = latest->content.images[i].encoded;
		struct tfev_media media = tfev_media_identify(bytes);

		if (!media.mime_type) {
			tfev_buf_printf(out, "<p>A picture in the format \"%s\" is not shown.</p>", media.extension);
			continue;
		}
		tfev_buf_printf(out, "<img%s alt=\"",
		                TFEV_MAX(media.width, media.height) < 128 ? " class=\"tiny\"" : "");
		tfev_escape_xml(out, latest->tag);
		tfev_buf_printf(out, "\" src=\"data:%s;base64,", media.mime_type);
		tfev_base64_encode(out, bytes);
		tfev_buf_text(out, "\">\n");
	}
}

static void add_clips(struct tfev_buf *out, const struct tfev_latest_value *latest)
{
	for (size_t i = 0; i < latest->content.count; i++) {
		struct tfev_str bytes = latest->content.clips[i].encoded;

		if (strcmp(tfev_media_identify(bytes).extension, "wav") != 0) {
			tfev_buf_text(out, "<p>A sound that is not WAV is left out; tfev extract saves it.</p>");
			continue;
		}
		tfev_buf_text(out, "<audio controls src=\"data:audio/wav;base64,");
		tfev_base64_encode(out, bytes);
		tfev_buf_text(out, "\"></audio>\n");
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
static void add_text(struct tfev_buf *out, struct tfev_str text)
{
	struct tfev_str rest = start_of(text);
	struct tfev_str line;
	struct tfev_str piece;

	tfev_buf_text(out, "<pre>");
	while (tfev_str_split(&rest, '\n', &line)) {
		line.size -= tfev_str_ends(line, "\r");
		while (tfev_str_split(&line, '\t', &piece)) {
			tfev_escape_xml(out, piece);
			tfev_buf_text(out, line.data ? "\t" : "\n");
		}
	}
	tfev_buf_text(out, "</pre>");
	if (text.size > LONGEST_TEXT)
		tfev_buf_printf(out, "<p>This is the start of %s; tfev extract saves all of it.</p>",
		                tfev_show_bytes(text.size).text);
}

void tfev_report_add_latest_values(struct tfev_buf *out, const struct tfev_chart_set *set,
                                   enum tfev_kind kind)
{
	tfev_buf_printf(out, "<div class=\"cards %s\">\n", tfev_kind_names[kind]);
	for (size_t i = 0; i < set->latest_values.count; i++) {
		const struct tfev_latest_value *latest = set->latest_values.items[i];

		if (latest->kind != kind)
			continue;
		tfev_buf_printf(out, "<figure class=\"o%zu\"><figcaption><b>", latest->run->own->number);
		tfev_escape_xml(out, latest->tag);
		tfev_buf_text(out, "</b><span>");
		if (!tfev_str_is(latest->run->name, ".")) {
			tfev_escape_xml(out, latest->run->own->label);
			tfev_buf_text(out, ", ");
		}
		tfev_buf_printf(out, "step %" PRId64 "</span></figcaption>\n", latest->step);
		if (kind == TFEV_IMAGE)
			add_images(out, latest);
		else if (kind == TFEV_AUDIO)
			add_clips(out, latest);
		else
			add_text(out, tfev_buf_str(&latest->content.text));
		tfev_buf_text(out, "</figure>\n");
	}
	tfev_buf_text(out, "</div>\n");
}
