#include "view/report.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/phase.h"
#include "chart/svg.h"
#include "judge/check.h"
#include "view/report_parts.h"
#include "view/save.h"

#define MOST_BINS 100000 /* Each gives two vertices of about 12 bytes. */

static const char page_css[] =
	"body{background:var(--page);color:var(--ink);font:15px/1.45 system-ui,sans-serif;max-width:1720px;\n"
	"margin:0 auto;padding:1rem min(1.5rem,3vw) 3rem}\n"
	"h1{font-size:1.5rem;line-height:1.25;margin:.5rem 0;overflow-wrap:anywhere}\n"
	"h2{font-size:1.2rem;margin:1.6rem 0 .75rem;padding-bottom:.3rem;border-bottom:1px solid var(--grid)}\n"
	"h2 span{font-size:.9rem;margin-left:.5rem}p,dt,th,summary span,figcaption span{color:var(--faint)}\n"
	"p{margin:.3rem 0}nav{display:flex;flex-wrap:wrap;gap:0 1rem}nav a{color:inherit}\n"
	".bad{color:var(--bad);font-weight:600}\n"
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

static const struct {
	enum tfev_kind kind;
	const char *title;
} sections[] = {
	{TFEV_SCALAR, "Scalars"}, {TFEV_HISTOGRAM, "Histograms"}, {TFEV_IMAGE, "Images"}, {TFEV_TEXT, "Text"}};

struct reporter {
	const struct tfev_report_options *options;
	struct tfev_env *env;
	struct tfev_log log;
	struct tfev_chart_set set;
	struct tfev_report_checks checks;
	struct tfev_buf page;
};

static bool has_kind(const struct tfev_chart_set *set, enum tfev_kind kind)
{
	for (size_t i = 0; i < set->charts.count; i++)
		if (((const struct tfev_chart *)set->charts.items[i].value)->kind == kind)
			return true;
	for (size_t i = 0; i < set->latest_values.count; i++)
		if (set->latest_values.items[i]->kind == kind)
			return true;
	return false;
}

static const char *images_or_texts(uint64_t count)
{
	return count == 1 ? "image or text" : "images or texts";
}

static void add_title(struct reporter *reporter)
{
	const struct tfev_words *logs = &reporter->options->query.logs;

	tfev_escape_xml(&reporter->page,
	                tfev_str(reporter->options->title ? reporter->options->title : logs->items[0]));
	if (!reporter->options->title && logs->count > 1)
		tfev_buf_printf(&reporter->page, " and %zu more", logs->count - 1);
}

static void add_head(struct reporter *reporter)
{
	struct tfev_buf *page = &reporter->page;

	/* The policy is a second guard, behind the escaping of every name. */
	tfev_buf_text(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
	                    "data:; style-src 'unsafe-inline'\">\n"
	                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	                    "<link rel=\"icon\" href=\"data:,\">\n<title>");
	add_title(reporter);
	tfev_buf_printf(page, "</title>\n<style>\n%s%s</style>\n</head>\n<body>\n<h1>", tfev_svg_css, page_css);
	add_title(reporter);
	tfev_buf_text(page, "</h1>\n");
}

static void add_overview(struct reporter *reporter)
{
	const struct tfev_chart_set *set = &reporter->set;
	struct tfev_buf *page = &reporter->page;
	uint64_t points = 0;

	for (size_t i = 0; i < set->runs.count; i++)
		points += set->runs.items[i].points;
	tfev_buf_printf(page, "<p>%zu run%s, %" PRIu64 " point%s, %s. Made by tfev " TFEV_VERSION " on %s.</p>\n",
	                set->runs.count, tfev_plural(set->runs.count), points, tfev_plural(points),
	                tfev_show_bytes(reporter->log.bytes).text, tfev_show_time(tfev_now()).text);
	if (reporter->env->damaged)
		tfev_buf_text(
			page,
			"<p class=\"bad\">The log is damaged, so points may be missing; tfev verify says where.</p>\n");
	if (reporter->log.unread.count)
		tfev_buf_text(page, "<p class=\"bad\">Part of the log cannot be read, so runs may be missing; tfev "
		                    "verify says which.</p>\n");
	if (set->latest_left_out)
		tfev_buf_printf(page, "<p>To keep it small, the page leaves out %" PRIu64 " %s.</p>\n",
		                set->latest_left_out, images_or_texts(set->latest_left_out));

	tfev_buf_printf(page, "<nav>%s<a href=\"#runs\">Runs</a>",
	                reporter->checks.verdict.passed + reporter->checks.verdict.failed
	                    ? "<a href=\"#checks\">Checks</a>"
	                    : "");
	for (size_t i = 0; i < TFEV_COUNT(sections); i++)
		if (has_kind(set, sections[i].kind))
			tfev_buf_printf(page, "<a href=\"#%s\">%s</a>", tfev_kind_names[sections[i].kind],
			                sections[i].title);
	tfev_buf_text(page, "</nav>\n");
}

static enum tfev_status add_sections(struct reporter *reporter, struct tfev_error *err)
{
	for (size_t i = 0; i < TFEV_COUNT(sections); i++) {
		enum tfev_kind kind = sections[i].kind;

		if (!has_kind(&reporter->set, kind))
			continue;
		tfev_buf_printf(&reporter->page, "<h2 id=\"%s\">%s</h2>\n", tfev_kind_names[kind], sections[i].title);
		if (kind == TFEV_IMAGE || kind == TFEV_TEXT)
			tfev_report_add_latest_values(&reporter->page, &reporter->set, kind);
		else
			TFEV_TRY(tfev_report_add_charts(&reporter->page, &reporter->set, kind, err));
	}
	return TFEV_OK;
}

static enum tfev_status run_checks(struct reporter *reporter, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_report_options *options = reporter->options;
	struct tfev_check_options check = {.query = options->query,
	                                   .expressions = options->expressions,
	                                   .rule_files = options->rule_files,
	                                   .baseline = options->baseline};

	/* The tags and kinds choose the charts, and do not hide anything from a rule. */
	check.query.tags = check.query.excludes = (struct tfev_words){0};
	check.query.kinds = 0;
	return tfev_check_log(&check, &reporter->log, &reporter->checks.verdict, env, err);
}

static enum tfev_status read_log(struct reporter *reporter, struct tfev_error *err)
{
	const struct tfev_report_options *options = reporter->options;
	bool has_checks = options->expressions.count || options->rule_files.count || options->baseline;
	struct tfev_phase checking = tfev_phase(reporter->env, 0, 1, 3);
	struct tfev_phase drawing = tfev_phase(reporter->env, has_checks, 2, 2U + has_checks);

	checking.env.remark = NULL; /* The chart set makes the same remarks. */
	TFEV_TRY(tfev_log_open(&reporter->log, &options->query, TFEV_LOG_REREAD, reporter->env, err));
	if (has_checks)
		TFEV_TRY(run_checks(reporter, &checking.env, err));
	TFEV_TRY(tfev_chart_set_fill(&reporter->set, &reporter->log, &options->query, &drawing.env, err));

	/* Only the checks read the baseline. */
	if (checking.env.damaged && !reporter->env->damaged && options->baseline)
		tfev_remark(reporter->env, TFEV_DAMAGE, "%s: the baseline is damaged; `tfev verify` says where",
		            options->baseline);
	return TFEV_OK;
}

/* A slip of the hand should not replace a rules file or a table with a page. */
static enum tfev_status check_path(const char *path, struct tfev_error *err)
{
	struct stat info;

	TFEV_TRY(tfev_check_document_path(path, err));
	if (tfev_is_dash(path) || tfev_str_ends(tfev_str(path), ".html") ||
	    tfev_str_ends(tfev_str(path), ".htm") || lstat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
	    info.st_size == 0)
		return TFEV_OK;
	return tfev_fail(err, TFEV_USAGE,
	                 "%s: the file exists, and report replaces only one whose name ends in .html", path);
}

static enum tfev_status report(struct reporter *reporter, struct tfev_sink *out, struct tfev_error *err)
{
	const struct tfev_report_options *options = reporter->options;

	TFEV_TRY(check_path(options->path, err));
	TFEV_TRY(read_log(reporter, err));

	add_head(reporter);
	add_overview(reporter);
	tfev_report_add_checks(&reporter->page, &reporter->checks);
	TFEV_TRY(tfev_report_add_runs(&reporter->page, &reporter->set, err));
	TFEV_TRY(add_sections(reporter, err));
	tfev_buf_text(&reporter->page, "</body>\n</html>\n");
	return tfev_save_document(options->path, &reporter->page, out, err);
}

static void add_notes(const struct reporter *reporter)
{
	uint64_t failed = reporter->checks.verdict.failed;
	uint64_t left_out = reporter->set.latest_left_out;

	if (failed)
		tfev_note(reporter->env,
		          "the page lists %" PRIu64 " failed check%s; `tfev check` gives an exit status for that",
		          failed, tfev_plural(failed));
	if (left_out)
		tfev_note(reporter->env, "left out %" PRIu64 " %s to keep the page small; pick some with --tag",
		          left_out, images_or_texts(left_out));
}

enum tfev_status tfev_report(const struct tfev_report_options *options, struct tfev_sink *out,
                             struct tfev_env *env, struct tfev_error *err)
{
	struct reporter reporter = {.options = options,
	                            .env = env,
	                            .set = {.options = &options->chart,
	                                    .kinds = tfev_query_kinds_among(&options->query, TFEV_SUMMARY_KINDS),
	                                    .columns = TFEV_SVG_COLUMNS,
	                                    .most_bins = MOST_BINS}};

	tfev_report_checks_start(&reporter.checks);

	enum tfev_status status = report(&reporter, out, err);

	if (status == TFEV_OK)
		add_notes(&reporter);
	tfev_chart_set_free(&reporter.set);
	tfev_log_free(&reporter.log);
	tfev_buf_free(&reporter.checks.failures);
	tfev_buf_free(&reporter.checks.passes);
	tfev_buf_free(&reporter.page);
	return status;
}
