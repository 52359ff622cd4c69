/* The table of a report's runs, with their hparams. */
#include "base/clock.h"
#include "base/escape.h"
#include "view/details.h"
#include "view/grid.h"
#include "view/report_parts.h"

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

void tfev_report_add_run_cell(struct tfev_buf *out, const struct tfev_chart_set *set, struct tfev_str name,
                              const struct tfev_owner *owner)
{
	tfev_buf_text(out, "<td class=\"run\" title=\"");
	tfev_escape_xml(out, name);
	tfev_buf_text(out, "\">");
	tfev_report_add_key(out, set, owner);
	tfev_escape_xml(out, tfev_shared_words_drop(&set->shared_by_runs, name));
	tfev_buf_text(out, "</td>");
}

static void add_shared_words(struct tfev_buf *out, const struct tfev_shared_words *shared)
{
	if (shared->start.size + shared->end.size == 0)
		return;
	tfev_buf_text(out, "<p>The names are short for <span class=\"code\">");
	tfev_escape_xml(out, shared->start);
	tfev_buf_text(out, "…");
	tfev_escape_xml(out, shared->end);
	tfev_buf_text(out, "</span>.</p>\n");
}

struct run_table {
	struct tfev_buf *out;
	const struct tfev_chart_set *set;
	size_t row;
};

static enum tfev_status add_header(void *context, const struct tfev_cell *cells, size_t count,
                                   struct tfev_error *err)
{
	struct run_table *table = context;

	tfev_buf_text(table->out, "<tr>");
	for (size_t i = 0; i < count; i++)
		add_element(table->out, "th", cells[i].text);
	tfev_buf_text(table->out, "</tr>\n");
	return TFEV_OK;
}

static enum tfev_status add_row(void *context, const struct tfev_cell *cells, size_t count,
                                struct tfev_error *err)
{
	struct run_table *table = context;

	tfev_buf_text(table->out, "<tr>");
	tfev_report_add_run_cell(table->out, table->set, cells[0].text,
	                         table->set->runs.items[table->row++].owner);
	for (size_t i = 1; i < count; i++)
		add_cell(table->out, "td", cells[i]);
	tfev_buf_text(table->out, "</tr>\n");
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
static void add_common_hparams(struct tfev_buf *out, const struct tfev_grid *grid,
                               const struct tfev_chart_set *set)
{
	const struct tfev_run_summary *run = set->runs.items;
	size_t count = 0;

	for (size_t i = 0; i < grid->columns.count; i++)
		count += !tfev_grid_column_at(grid, i)->is_shown;
	if (count == 0)
		return;
	while (run->hparams.count == 0)
		run++;

	tfev_buf_printf(out, "<details%s><summary>Hyperparameters%s <span>%zu</span></summary><dl>\n",
	                count <= FEW_HPARAMS ? " open" : "", set->runs.count > 1 ? " that do not differ" : "",
	                count);
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct tfev_grid_column *column = tfev_grid_column_at(grid, i);

		if (column->is_shown)
			continue;
		tfev_buf_text(out, "<div>");
		add_element(out, "dt", column->name);
		add_cell(out, "dd", tfev_hparam_cell(tfev_map_find(&run->hparams, column->name)));
		tfev_buf_text(out, "</div>\n");
	}
	tfev_buf_text(out, "</dl></details>\n");
}

enum tfev_status tfev_report_add_runs(struct tfev_buf *out, const struct tfev_chart_set *set,
                                      struct tfev_error *err)
{
	struct run_table table = {.out = out, .set = set};
	struct tfev_grid grid = {0};
	enum tfev_status status = fill_grid(&grid, set, err);

	tfev_buf_text(out, "<h2 id=\"runs\">Runs</h2>\n");
	add_shared_words(out, &set->shared_by_runs);
	tfev_buf_text(out, "<div class=\"table\"><table>\n");
	if (status == TFEV_OK)
		status = tfev_grid_walk(&grid, add_header, add_row, &table, err);
	tfev_buf_text(out, "</table></div>\n");
	if (status == TFEV_OK)
		add_common_hparams(out, &grid, set);
	tfev_grid_free(&grid);
	return status;
}
