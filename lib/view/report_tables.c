/* The tables of a report: the checks, and the runs with their hparams. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/escape.h"
#include "chart/svg.h"
#include "view/details.h"
#include "view/findings.h"
#include "view/grid.h"
#include "view/report_parts.h"

#define MOST_ROWS 500  /* The most rows of failures, and the most of passes. */
#define FEW_HPARAMS 18 /* More hparams would push the charts down, so they start folded. */

static void add_element(struct tfev_buf *out, const char *element, struct tfev_str text)
{
	tfev_buf_printf(out, "<%s>", element);
	tfev_escape_xml(out, text);
	tfev_buf_printf(out, "</%.2s>", element);
}

static void add_cell(struct tfev_buf *out, const char *element, struct tfev_cell cell)
{
	struct tfev_shown number =
		cell.type == TFEV_CELL_TIME ? tfev_show_time(cell.number.real) : tfev_show(cell.number);

	add_element(out, element, cell.text.size ? cell.text : tfev_str(number.text));
}

static enum tfev_status take_finding(struct tfev_verdict *verdict, const struct tfev_finding *finding,
                                     struct tfev_error *err)
{
	struct tfev_report_checks *checks = (struct tfev_report_checks *)verdict;
	struct tfev_buf *rows = finding->passed ? &checks->passes : &checks->failures;
	struct tfev_buf details = {0};

	if ((finding->passed ? verdict->passed : verdict->failed) > MOST_ROWS)
		return TFEV_OK;
	if (finding->passed) {
		tfev_buf_add(&details, finding->tag);
		tfev_buf_text(&details, finding->tag.size && finding->value.type ? ": " : "");
		tfev_buf_number(&details, finding->value);
	} else {
		tfev_finding_describe(&details, finding);
	}

	tfev_buf_text(rows,
	              finding->passed ? "<tr><td class=\"c2\">pass</td>" : "<tr><td class=\"bad\">FAIL</td>");
	add_element(rows, "td", finding->run);
	add_element(rows, "td class=\"code\"", finding->rule);
	add_element(rows, "td class=\"wide\"", tfev_buf_str(&details));
	tfev_buf_text(rows, "</tr>\n");
	rows->failed |= details.failed;
	tfev_buf_free(&details);
	return tfev_buf_status(rows, err);
}

void tfev_report_checks_start(struct tfev_report_checks *checks)
{
	*checks = (struct tfev_report_checks){.verdict.take = take_finding};
}

static void add_findings(struct tfev_buf *page, const struct tfev_buf *rows, uint64_t count)
{
	tfev_buf_text(page, "<div class=\"table\"><table>\n"
	                    "<tr><th>result</th><th>run</th><th>rule</th><th>details</th></tr>\n");
	tfev_buf_join(page, rows);
	tfev_buf_text(page, "</table></div>\n");
	if (count > MOST_ROWS)
		tfev_buf_printf(page, "<p>These are the first %d; tfev check lists all.</p>\n", MOST_ROWS);
}

void tfev_report_add_checks(struct tfev_buf *page, const struct tfev_report_checks *checks)
{
	uint64_t failed = checks->verdict.failed;
	uint64_t passed = checks->verdict.passed;

	if (failed + passed == 0)
		return;
	tfev_buf_printf(
		page, "<h2 id=\"checks\">Checks <span class=\"%s\">%" PRIu64 " of %" PRIu64 " %s</span></h2>\n",
		failed ? "bad" : "c2", failed ? failed : passed, failed + passed, failed ? "failed" : "passed");
	if (failed)
		add_findings(page, &checks->failures, failed);
	if (passed) {
		tfev_buf_printf(page, "<details><summary>Passed <span>%" PRIu64 "</span></summary>\n", passed);
		add_findings(page, &checks->passes, passed);
		tfev_buf_text(page, "</details>\n");
	}
}

struct run_table {
	struct tfev_buf *page;
	size_t row;
};

static enum tfev_status add_header(void *context, const struct tfev_cell *cells, size_t count,
                                   struct tfev_error *err)
{
	struct run_table *table = context;

	tfev_buf_text(table->page, "<tr>");
	for (size_t i = 0; i < count; i++)
		add_element(table->page, "th", cells[i].text);
	tfev_buf_text(table->page, "</tr>\n");
	return TFEV_OK;
}

static enum tfev_status add_row(void *context, const struct tfev_cell *cells, size_t count,
                                struct tfev_error *err)
{
	struct run_table *table = context;

	tfev_buf_printf(table->page, "<tr><td class=\"run c%zu\">", table->row++ % TFEV_SVG_COLORS);
	tfev_escape_xml(table->page, cells[0].text);
	tfev_buf_text(table->page, "</td>");
	for (size_t i = 1; i < count; i++)
		add_cell(table->page, "td", cells[i]);
	tfev_buf_text(table->page, "</tr>\n");
	return TFEV_OK;
}

static enum tfev_status fill_grid(struct tfev_grid *grid, const struct tfev_chart_set *set,
                                  struct tfev_error *err)
{
	for (size_t i = 0; i < set->runs.count; i++) {
		const struct tfev_run_summary *run = &set->runs.items[i];

		TFEV_TRY(tfev_grid_add_row(grid, run->name, err));
		TFEV_TRY(tfev_grid_add_hparams(grid, &run->hparams, err));
		TFEV_TRY(tfev_grid_add(grid, 1, TFEV_STR("points"), tfev_count_cell(run->points), err));
		if (run->points) {
			TFEV_TRY(tfev_grid_add(grid, 2, TFEV_STR("last step"),
			                       tfev_number_cell(tfev_integer(run->last_step)), err));
			TFEV_TRY(tfev_grid_add(grid, 3, TFEV_STR("last written"), tfev_time_cell(run->last_time), err));
		}
	}
	return tfev_grid_hide_common_hparams(grid, err);
}

/* The hparams that the table leaves out, since all runs with hparams agree on them. */
static void add_common_hparams(struct tfev_buf *page, const struct tfev_grid *grid,
                               const struct tfev_chart_set *set)
{
	const struct tfev_run_summary *run = set->runs.items;
	size_t count = 0;

	for (size_t i = 0; i < grid->columns.count; i++)
		count += !((const struct tfev_grid_column *)grid->columns.items[i].value)->is_shown;
	if (count == 0)
		return;
	while (run->hparams.count == 0)
		run++;

	tfev_buf_printf(page, "<details%s><summary>Hyperparameters%s <span>%zu</span></summary><dl>\n",
	                count <= FEW_HPARAMS ? " open" : "", set->runs.count > 1 ? " that do not differ" : "",
	                count);
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct tfev_grid_column *column = grid->columns.items[i].value;

		if (column->is_shown)
			continue;
		tfev_buf_text(page, "<div>");
		add_element(page, "dt", column->name);
		add_cell(page, "dd", tfev_hparam_cell(tfev_map_find(&run->hparams, column->name)));
		tfev_buf_text(page, "</div>\n");
	}
	tfev_buf_text(page, "</dl></details>\n");
}

enum tfev_status tfev_report_add_runs(struct tfev_buf *page, const struct tfev_chart_set *set,
                                      struct tfev_error *err)
{
	struct run_table table = {.page = page};
	struct tfev_grid grid = {0};
	enum tfev_status status = fill_grid(&grid, set, err);

	tfev_buf_text(page, "<h2 id=\"runs\">Runs</h2>\n<div class=\"table\"><table>\n");
	if (status == TFEV_OK)
		status = tfev_grid_walk(&grid, add_header, add_row, &table, err);
	tfev_buf_text(page, "</table></div>\n");
	if (status == TFEV_OK)
		add_common_hparams(page, &grid, set);
	tfev_grid_free(&grid);
	return status;
}
