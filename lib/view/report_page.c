#include "view/report_page.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/escape.h"
#include "chart/svg.h"
#include "view/findings.h"
#include "view/report_parts.h"

#define MOST_BINS 100000 /* Each gives two vertices of about 12 bytes. */

static const struct section {
	enum tfev_kind kind;
	bool has_charts;
	const char *title;
} sections[] = {
	{TFEV_SCALAR, true, "Scalars"}, {TFEV_PR_CURVE, true, "PR curves"}, {TFEV_HISTOGRAM, true, "Histograms"},
	{TFEV_IMAGE, false, "Images"},  {TFEV_AUDIO, false, "Audio"},       {TFEV_TEXT, false, "Text"},
};

static struct tfev_optional_number optional_of(struct tfev_number number)
{
	return (struct tfev_optional_number){number.type != TFEV_NO_NUMBER, tfev_number_real(number)};
}

static enum tfev_status describe_failure(struct tfev_report_page *page, const struct tfev_finding *finding,
                                         struct tfev_str *text, struct tfev_error *err)
{
	struct tfev_buf words = {0};

	if (!tfev_str_is(finding->run, ".")) {
		tfev_buf_add(&words, finding->run);
		tfev_buf_text(&words, ": ");
	}
	tfev_buf_add(&words, finding->rule);
	tfev_buf_text(&words, ": ");
	tfev_finding_describe(&words, finding);
	return tfev_arena_take(&page->arena, &words, text, err);
}

/* A failure is marked at each of its steps, and a pass only by its limit. */
static enum tfev_status mark_finding(struct tfev_report_page *page, const struct tfev_finding *finding,
                                     const struct tfev_chart_mark **first, struct tfev_error *err)
{
	const struct tfev_finding_marks *wanted = &finding->marks;

	if (finding->tag.size == 0 || (finding->passed && (!wanted->limit.type || wanted->limit_is_local)))
		return TFEV_OK;

	struct tfev_chart_mark *marks =
		tfev_arena_alloc(&page->arena, 1 + wanted->later_step_count, sizeof *marks);

	*first = marks;
	if (!marks)
		return tfev_no_memory(err);
	marks->value = optional_of(wanted->value);
	marks->limit = optional_of(wanted->limit);
	marks->limit_is_local = wanted->limit_is_local;
	if (!finding->passed) {
		marks->has_failed = true;
		marks->step =
			(struct tfev_optional_integer){finding->step.type != TFEV_NO_NUMBER, finding->step.integer};
		TFEV_TRY(describe_failure(page, finding, &marks->text, err));
	}

	for (size_t i = 0; i < wanted->later_step_count; i++)
		marks[1 + i] = (struct tfev_chart_mark){
			.text = marks->text, .has_failed = true, .step = {true, wanted->later_steps[i]}};
	for (size_t i = 0; i <= wanted->later_step_count; i++)
		TFEV_TRY(tfev_chart_set_mark(&page->set, finding->run, finding->tag, &marks[i], err));
	return TFEV_OK;
}

enum tfev_status tfev_report_page_gather(struct tfev_report_page *page, struct tfev_env *env,
                                         struct tfev_error *err)
{
	page->set = (struct tfev_chart_set){.options = page->chart,
	                                    .kinds = tfev_query_kinds_among(page->query, TFEV_SUMMARY_KINDS),
	                                    .columns = tfev_svg_columns(TFEV_SVG_WIDTH),
	                                    .most_bins = MOST_BINS,
	                                    .baseline = page->logs->has_baseline ? &page->logs->baseline : NULL};

	for (size_t i = 0; i < page->findings->count; i++) {
		const struct tfev_chart_mark *first = NULL;

		TFEV_TRY(mark_finding(page, &page->findings->items[i], &first, err));
		TFEV_TRY(TFEV_APPEND(page->marks, first, err));
	}
	TFEV_TRY(tfev_chart_set_fill(&page->set, &page->logs->log, page->query, env, err));
	page->is_damaged = env->damaged;
	page->has_charts = true;
	return TFEV_OK;
}

/* The charts that mark a failure are shown with the checks instead. */
static bool has_section(const struct tfev_chart_set *set, enum tfev_kind kind)
{
	for (size_t i = 0; i < set->charts.count; i++)
		if (tfev_chart_at(set, i)->kind == kind && !tfev_chart_has_failures(tfev_chart_at(set, i)))
			return true;
	for (size_t i = 0; i < set->latest_values.count; i++)
		if (set->latest_values.items[i]->kind == kind)
			return true;
	return false;
}

const char *tfev_report_media_noun(uint64_t count)
{
	return count == 1 ? "image, sound or text" : "images, sounds or texts";
}

static void add_title(struct tfev_buf *out, const struct tfev_report_page *page)
{
	const struct tfev_words *logs = &page->query->logs;

	tfev_escape_xml(out, tfev_str(page->title ? page->title : logs->items[0]));
	if (!page->title && logs->count > 1)
		tfev_buf_printf(out, " and %zu more", logs->count - 1);
}

static void add_head(struct tfev_buf *out, const struct tfev_report_page *page)
{
	/* The policy is a second guard, behind the escaping of every name. */
	tfev_buf_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	                   "img-src data:; media-src data:; style-src 'unsafe-inline'\">\n"
	                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	                   "<link rel=\"icon\" href=\"data:,\">\n<title>");
	add_title(out, page);
	tfev_buf_text(out, "</title>\n<style>\n");
	tfev_report_add_css(out, page);
	tfev_buf_text(out, "</style>\n</head>\n<body>\n<h1>");
	add_title(out, page);
	tfev_buf_text(out, "</h1>\n");
}

static void add_overview(struct tfev_buf *out, const struct tfev_report_page *page)
{
	const struct tfev_chart_set *set = &page->set;
	uint64_t points = 0;

	for (size_t i = 0; i < set->runs.count; i++)
		points += set->runs.items[i].points;
	tfev_buf_text(out, "<p>");
	if (page->has_charts)
		tfev_buf_printf(out, "%zu run%s, %" PRIu64 " point%s, %s. ", set->runs.count,
		                tfev_plural(set->runs.count), points, tfev_plural(points),
		                tfev_show_bytes(page->logs->log.bytes).text);
	tfev_buf_printf(out, "Made by tfev " TFEV_VERSION " on %s.</p>\n", tfev_show_time(tfev_now()).text);

	if (page->is_damaged || set->baseline_is_damaged)
		tfev_buf_printf(
			out,
			"<p class=\"bad\">The %s is damaged, so points may be missing; tfev verify says where.</p>\n",
			page->is_damaged ? "log" : "baseline");
	if (page->logs->log.unread.count)
		tfev_buf_text(out, "<p class=\"bad\">Part of the log cannot be read, so runs may be missing; tfev "
		                   "verify says which.</p>\n");
	if (set->latest_left_out)
		tfev_buf_printf(out, "<p>To keep it small, the page leaves out %" PRIu64 " %s.</p>\n",
		                set->latest_left_out, tfev_report_media_noun(set->latest_left_out));
}

static void add_navigation(struct tfev_buf *out, const struct tfev_report_page *page)
{
	tfev_buf_printf(out, "<nav>%s<a href=\"#runs\">Runs</a>",
	                page->findings->count ? "<a href=\"#checks\">Checks</a>" : "");
	for (const struct section *section = sections; section < sections + TFEV_COUNT(sections); section++)
		if (has_section(&page->set, section->kind))
			tfev_buf_printf(out, "<a href=\"#%s\">%s</a>", tfev_kind_names[section->kind], section->title);
	tfev_buf_text(out, "</nav>\n");
}

static enum tfev_status add_sections(struct tfev_buf *out, const struct tfev_chart_set *set,
                                     struct tfev_error *err)
{
	TFEV_TRY(tfev_report_add_runs(out, set, err));
	for (const struct section *section = sections; section < sections + TFEV_COUNT(sections); section++) {
		if (!has_section(set, section->kind))
			continue;
		tfev_buf_printf(out, "<h2 id=\"%s\">%s</h2>\n", tfev_kind_names[section->kind], section->title);
		if (section->has_charts)
			TFEV_TRY(tfev_report_add_charts(out, set, section->kind, err));
		else
			tfev_report_add_latest_values(out, set, section->kind);
	}
	return TFEV_OK;
}

enum tfev_status tfev_report_page_render(const struct tfev_report_page *page, struct tfev_buf *out,
                                         struct tfev_error *err)
{
	add_head(out, page);
	add_overview(out, page);
	if (page->has_charts)
		add_navigation(out, page);
	if (tfev_report_has_switches(page))
		tfev_report_add_switches(out, &page->set);
	tfev_report_add_checks(out, page);
	if (page->has_charts)
		TFEV_TRY(add_sections(out, &page->set, err));
	tfev_buf_text(out, "</body>\n</html>\n");
	return tfev_buf_status(out, err);
}

void tfev_report_page_free(struct tfev_report_page *page)
{
	tfev_chart_set_free(&page->set);
	free(page->marks.items);
	tfev_arena_free(&page->arena);
}
