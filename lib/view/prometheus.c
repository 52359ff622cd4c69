#include "view/prometheus.h"

#include "base/escape.h"
#include "base/unique.h"

enum metric {
	SCALAR,
	SCALAR_STEP,
	SCALAR_TIME,
	RESULT,
	RESULT_INFO,
	METRIC_COUNT
};

static const struct {
	const char *name, *help;
	const char *column; /* In a sheet of points. */
} metrics[METRIC_COUNT] = {
	[SCALAR] = {"tfev_scalar", "The last value of a scalar.", "value"},
	[SCALAR_STEP] = {"tfev_scalar_step", "The step of that value.", "step"},
	[SCALAR_TIME] = {"tfev_scalar_timestamp_seconds", "The wall time of that value.", "wall_time"},
	[RESULT] = {"tfev_compare", "A number in the table of tfev compare.", NULL},
	[RESULT_INFO] = {"tfev_compare_info", "A text in the table of tfev compare.", NULL},
};

struct tfev_prometheus {
	struct tfev_buf samples[METRIC_COUNT];
	struct tfev_buf labels; /* The labels of the row, without the last quote. */
	struct tfev_map rows;   /* The labels of all rows so far. */
	struct tfev_map names;  /* The names of the columns, in their order, as values of a label. */
};

static void add_label_value(struct tfev_buf *out, const struct tfev_sheet *sheet, struct tfev_str text)
{
	struct tfev_buf visible = {0};

	(sheet->out->terminal ? tfev_escape_terminal : tfev_escape_stray_bytes)(&visible, text);
	out->failed |= visible.failed;
	for (size_t i = 0; i < visible.size; i++) {
		char c = visible.data[i];

		tfev_buf_repeat(out, '\\', c == '\\' || c == '"' || c == '\n');
		tfev_buf_byte(out, (char)(c == '\n' ? 'n' : c));
	}
	tfev_buf_free(&visible);
}

enum tfev_status tfev_prometheus_start(struct tfev_sheet *sheet, struct tfev_error *err)
{
	struct tfev_prometheus *prometheus = sheet->prometheus = calloc(1, sizeof *sheet->prometheus);

	if (!prometheus)
		return tfev_no_memory(err);
	for (size_t i = 0; i < sheet->columns.count; i++) {
		prometheus->labels.size = 0;
		add_label_value(&prometheus->labels, sheet, sheet->columns.items[i].name);
		tfev_make_unique(&prometheus->names, &prometheus->labels);
	}
	return tfev_buf_status(&prometheus->labels, err);
}

/* A row of points is known by its run and tag, and a row of `compare` by its run or group. */
static size_t count_labels(const struct tfev_sheet *sheet)
{
	return sheet->is_of_points ? 2 : 1;
}

/* The collector refuses a whole file for two samples with the same labels, as a LOG named twice gives. */
static void add_label(struct tfev_sheet *sheet, struct tfev_str text)
{
	struct tfev_buf *labels = &sheet->prometheus->labels;

	if (sheet->column == 0)
		labels->size = 0;
	tfev_buf_printf(labels, "%s%s=\"", sheet->column ? "\"," : "",
	                sheet->columns.items[sheet->column].name.data);
	add_label_value(labels, sheet, text);
	if (sheet->column + 1 == count_labels(sheet))
		tfev_make_unique(&sheet->prometheus->rows, labels);
}

static enum metric metric_of(const struct tfev_sheet *sheet, struct tfev_cell cell)
{
	for (enum metric metric = 0; sheet->is_of_points && metrics[metric].column; metric++)
		if (tfev_str_is(sheet->columns.items[sheet->column].name, metrics[metric].column))
			return metric;
	return cell.type >= TFEV_CELL_NUMBER ? RESULT : RESULT_INFO;
}

static void add_number(struct tfev_buf *out, struct tfev_number number)
{
	double real = tfev_number_real(number);

	if (isfinite(real))
		tfev_buf_number(out, number);
	else
		tfev_buf_text(out, isnan(real) ? "NaN" : real > 0 ? "+Inf" : "-Inf");
}

static void add_sample(const struct tfev_sheet *sheet, struct tfev_cell cell)
{
	struct tfev_prometheus *prometheus = sheet->prometheus;
	enum metric metric = metric_of(sheet, cell);
	struct tfev_buf *out = &prometheus->samples[metric];

	tfev_buf_printf(out, "%s{", metrics[metric].name);
	tfev_buf_join(out, &prometheus->labels);
	if (!metrics[metric].column) {
		tfev_buf_text(out, "\",column=\"");
		tfev_buf_add(out, prometheus->names.items[sheet->column].key);
	}
	if (metric == RESULT_INFO) {
		tfev_buf_text(out, "\",value=\"");
		add_label_value(out, sheet, cell.text);
	}
	tfev_buf_text(out, "\"} ");
	add_number(out, metric == RESULT_INFO ? tfev_integer(1) : cell.number);
	tfev_buf_byte(out, '\n');
}

void tfev_prometheus_add(struct tfev_sheet *sheet, struct tfev_cell cell)
{
	if (sheet->column < count_labels(sheet))
		add_label(sheet, cell.text);
	else if (tfev_cell_type(cell) != TFEV_COLUMN_UNKNOWN)
		add_sample(sheet, cell);
}

enum tfev_status tfev_prometheus_complete(struct tfev_sheet *sheet, struct tfev_error *err)
{
	const struct tfev_buf *samples = sheet->prometheus->samples;

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		TFEV_TRY(tfev_buf_status(&samples[metric], err));
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (samples[metric].size == 0)
			continue;
		tfev_buf_printf(&sheet->out->buf, "# HELP %s %s\n# TYPE %s gauge\n", metrics[metric].name,
		                metrics[metric].help, metrics[metric].name);
		TFEV_TRY(tfev_sink_write(sheet->out, tfev_buf_str(&samples[metric]), err));
	}
	return TFEV_OK;
}

void tfev_prometheus_free(struct tfev_sheet *sheet)
{
	struct tfev_prometheus *prometheus = sheet->prometheus;

	if (!prometheus)
		return;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		tfev_buf_free(&prometheus->samples[metric]);
	tfev_buf_free(&prometheus->labels);
	tfev_map_free(&prometheus->rows);
	tfev_map_free(&prometheus->names);
	free(prometheus);
}
