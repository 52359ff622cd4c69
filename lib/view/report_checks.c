/* The section of a report that gives the verdict. */
#include <inttypes.h>

#include "base/escape.h"
#include "view/findings.h"
#include "view/report_parts.h"

#define MOST_ROWS 500 /* The most rows of failures, and the most of passes. */
#define FEW_PASSES 12 /* More would push the charts down, so they start folded. */

static const struct tfev_chart *chart_of(const struct tfev_report_page *page, size_t finding)
{
	const struct tfev_chart_mark *mark =
		page->has_charts && finding < page->marks.count ? page->marks.items[finding] : NULL;

	return mark ? mark->chart : NULL;
}

static void add_row(struct tfev_buf *out, const struct tfev_report_page *page, size_t index)
{
	const struct tfev_finding *finding = &page->findings->items[index];
	const struct tfev_chart *chart = chart_of(page, index);
	struct tfev_buf details = {0};

	tfev_buf_text(out,
	              finding->passed ? "<tr><td class=\"good\">pass</td>" : "<tr><td class=\"bad\">FAIL</td>");
	tfev_report_add_run_cell(out, &page->set, finding->run, NULL);

	tfev_buf_text(out, "<td class=\"code\">");
	if (chart)
		tfev_buf_printf(out, "<a href=\"#chart%zu\">", chart->number);
	tfev_escape_xml(out, finding->rule);
	tfev_buf_text(out, chart ? "</a></td><td class=\"wide\">" : "</td><td class=\"wide\">");

	tfev_finding_describe(&details, finding);
	tfev_escape_xml(out, tfev_buf_str(&details));
	tfev_buf_text(out, "</td></tr>\n");
	out->failed |= details.failed;
	tfev_buf_free(&details);
}

static void add_table(struct tfev_buf *out, const struct tfev_report_page *page, bool of_passes,
                      uint64_t total)
{
	size_t rows = 0;

	tfev_buf_text(out, "<div class=\"table\"><table>\n"
	                   "<tr><th>result</th><th>run</th><th>rule</th><th>details</th></tr>\n");
	for (size_t i = 0; i < page->findings->count && rows < MOST_ROWS; i++) {
		if (page->findings->items[i].passed == of_passes) {
			add_row(out, page, i);
			rows++;
		}
	}
	tfev_buf_text(out, "</table></div>\n");
	if (total > rows)
		tfev_buf_printf(out, "<p>These are the first %zu; the other formats of tfev check list all.</p>\n",
		                rows);
}

void tfev_report_add_checks(struct tfev_buf *out, const struct tfev_report_page *page)
{
	uint64_t failed = page->findings->verdict.failed;
	uint64_t passed = page->findings->verdict.passed;

	if (failed + passed == 0)
		return;
	tfev_buf_printf(
		out, "<h2 id=\"checks\">Checks <span class=\"%s\">%" PRIu64 " of %" PRIu64 " %s</span></h2>\n",
		failed ? "bad" : "good", failed ? failed : passed, failed + passed, failed ? "failed" : "passed");
	if (failed)
		add_table(out, page, false, failed);
	if (page->has_charts)
		tfev_report_add_failing_charts(out, &page->set);
	if (passed) {
		tfev_buf_printf(out, "<details%s><summary>Passed <span>%" PRIu64 "</span></summary>\n",
		                !failed && passed <= FEW_PASSES ? " open" : "", passed);
		add_table(out, page, true, passed);
		tfev_buf_text(out, "</details>\n");
	}
}
