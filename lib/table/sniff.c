#include "table/sniff.h"

#include "base/parse.h"
#include "table/names.h"
#include "table/sample.h"
#include "table/sideways.h"

#define SCORED_CELLS 64 /* The cells of each row that count in choosing the delimiter. */

/* The most common number of cells; of equally common ones, that of the later rows. */
static size_t usual_width(const struct tfev_rows *rows)
{
	size_t width = 0;
	size_t most = 0;

	for (size_t i = 0; i < rows->rows.count; i++) {
		size_t count = 0;

		for (size_t j = 0; j < rows->rows.count; j++)
			count += rows->rows.items[j].count == rows->rows.items[i].count;
		if (count > most || (count == most && !rows->rows.items[i].ends_input)) {
			most = count;
			width = rows->rows.items[i].count;
		}
	}
	return width;
}

static enum tfev_status split_sample(struct tfev_table_sample *sample, char delimiter, struct tfev_error *err)
{
	sample->head->dialect.delimiter = delimiter;
	tfev_rows_clear(&sample->rows);
	TFEV_TRY(tfev_csv_parse(&sample->head->dialect, sample->text, 1, TFEV_SAMPLE_ROWS, &sample->rows, err));
	sample->head->width = usual_width(&sample->rows);
	return TFEV_OK;
}

/* Spaces turn up anywhere, but another delimiter is proven by a name above each cell of the first data. */
static bool is_proven(const struct tfev_table_sample *sample)
{
	size_t width = sample->head->width;

	if (width < 2 || tfev_dialect_is_aligned(&sample->head->dialect))
		return false;
	for (size_t i = 1; i < sample->rows.rows.count; i++)
		if (tfev_sample_row(sample, i)->count == width &&
		    tfev_sample_count_first(sample, i, SCORED_CELLS).values)
			return tfev_sample_row(sample, i - 1)->count == width &&
			       tfev_sample_count_first(sample, i - 1, SCORED_CELLS).values == 0;
	return false;
}

/* The right delimiter gives cells that are values, in rows of one width. Going by their bytes, nothing is
 * gained by cutting a date in two. */
static double score_split(const struct tfev_table_sample *sample)
{
	const struct tfev_csv_head *head = sample->head;
	double score = is_proven(sample) ? (double)sample->rows.rows.count : 0;

	if (head->width < 2 && head->dialect.delimiter != TFEV_NO_DELIMITER)
		return -1;
	for (size_t i = 0; i < sample->rows.rows.count; i++) {
		struct tfev_cell_counts counts = tfev_sample_count_first(sample, i, SCORED_CELLS);

		/* A date on a line of its own says nothing of how the columns are parted. */
		if (counts.values && (head->width == 1 || tfev_sample_row(sample, i)->count > 1))
			score += (double)counts.value_bytes / (double)(counts.value_bytes + counts.word_bytes);
		if (tfev_sample_row(sample, i)->count == head->width && (head->width > 1 || counts.words <= (i == 0)))
			score += 0.1;
	}
	return score;
}

static enum tfev_status choose_delimiter(struct tfev_table_sample *sample, char *delimiter,
                                         struct tfev_error *err)
{
	static const char candidates[] = {'\t', ';', ',', '|', TFEV_GAPS, TFEV_SPACES, TFEV_NO_DELIMITER};
	double best = -1;

	for (size_t i = 0; i < TFEV_COUNT(candidates); i++) {
		TFEV_TRY(split_sample(sample, candidates[i], err));

		double score = score_split(sample);

		/* Such a report parts long names by a single space. */
		if (candidates[i] == TFEV_SPACES && *delimiter == TFEV_GAPS && tfev_sample_has_titled_header(sample))
			*delimiter = TFEV_SPACES;
		if (score > best + 1e-6) {
			best = score;
			*delimiter = candidates[i];
		}
	}
	return TFEV_OK;
}

static enum tfev_status parse_as_printed(const struct tfev_table_sample *sample,
                                         tfev_printed_row_fn *parse_row, struct tfev_rows *printed,
                                         struct tfev_error *err)
{
	for (size_t i = 0; i < sample->rows.rows.count; i++) {
		TFEV_TRY(tfev_rows_begin(printed, tfev_sample_row(sample, i)->text, 1, err));
		TFEV_TRY(parse_row(printed, err));
	}
	return TFEV_OK;
}

/* Whether most lines have numbers with their own names, and no fewer of them than a table would find. */
static bool reads_better_as_printed(const struct tfev_table_sample *sample, const struct tfev_rows *printed)
{
	size_t lines_with_names = 0;
	size_t numbers_in_cells = 0;
	bool has_values = false;

	for (size_t i = 0; i < printed->rows.count; i++)
		lines_with_names += printed->rows.items[i].count > 0;
	for (size_t i = 0; i < sample->rows.entries.count; i++)
		numbers_in_cells += sample->rows.entries.items[i].is_number;
	for (size_t i = 0; i < printed->entries.count && !has_values; i++)
		has_values = tfev_step_rank(printed->entries.items[i].key) == TFEV_NO_RANK;
	return has_values && 2 * lines_with_names >= printed->rows.count &&
	       numbers_in_cells <= printed->entries.count;
}

static enum tfev_status see_if_printed(const struct tfev_table_sample *sample, tfev_printed_row_fn *parse_row,
                                       struct tfev_error *err)
{
	struct tfev_rows printed = {0};

	if (is_proven(sample) || tfev_sample_has_flush_header(sample))
		return TFEV_OK;

	enum tfev_status status = parse_as_printed(sample, parse_row, &printed, err);

	sample->head->is_printed = status == TFEV_OK && reads_better_as_printed(sample, &printed);
	tfev_rows_free(&printed);
	return status;
}

/* Stable-Baselines' Monitor counts its column "t" from such a time. */
static void read_start_time(struct tfev_str text, struct tfev_optional_number *time)
{
	static const char key[] = "\"t_start\":";
	struct tfev_str line;

	if (!tfev_str_split(&text, '\n', &line) || !tfev_str_starts(line, "#"))
		return;

	const char *found = memmem(line.data, line.size, key, strlen(key));

	if (found) {
		struct tfev_str rest = tfev_str_trim(tfev_str_between(found + strlen(key), line.data + line.size));

		time->given = tfev_scan_double(rest.data, rest.data + rest.size, &time->value) != NULL;
	}
}

static char dump_delimiter(struct tfev_str text)
{
	if (tfev_str_starts(text, "run,tag,step,wall_time,") || tfev_str_starts(text, "run,step,"))
		return ',';
	if (tfev_str_starts(text, "run\ttag\tstep\twall_time\t") || tfev_str_starts(text, "run\tstep\t"))
		return '\t';
	return 0;
}

static enum tfev_status sniff(struct tfev_table_sample *sample, char delimiter,
                              const struct tfev_table_options *options, struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;
	struct tfev_optional_integer header_line = options->header_line;
	char dumped = dump_delimiter(sample->text);
	bool is_guessed = !delimiter && !dumped;

	head->dialect.is_dump = dumped && (!delimiter || delimiter == dumped);
	head->dialect.has_comments = !head->dialect.is_dump;
	if (head->dialect.is_dump) {
		delimiter = dumped;
		header_line = header_line.given ? header_line : (struct tfev_optional_integer){true, 1};
	}
	if (is_guessed)
		TFEV_TRY(choose_delimiter(sample, &delimiter, err));
	TFEV_TRY(split_sample(sample, delimiter, err));
	read_start_time(sample->text, &head->start_time);
	if (is_guessed && !header_line.given && options->parse_printed_row)
		TFEV_TRY(see_if_printed(sample, options->parse_printed_row, err));
	if (head->is_printed) {
		head->width = 0;
		return TFEV_OK;
	}
	TFEV_TRY(tfev_sample_find_header(sample, header_line, err));
	if (!head->is_stamped || delimiter != TFEV_GAPS)
		return TFEV_OK;

	/* Such reports part long names by a single space, and their later sections have other names. */
	head->names.entries.count = 0;
	TFEV_TRY(split_sample(sample, TFEV_SPACES, err));
	return tfev_sample_find_header(sample, header_line, err);
}

/* What follows a table's closing Markdown fence says nothing of its layout. */
static struct tfev_str before_closing_fence(struct tfev_str text)
{
	struct tfev_str rest = text;
	struct tfev_str line;
	size_t fences = 0;

	while (tfev_str_split(&rest, '\n', &line))
		if (tfev_is_fence(line) && ++fences == 2)
			return tfev_str_between(text.data, line.data);
	return text;
}

/* Options that speak of the columns take the table as it stands. */
static bool may_be_sideways(const struct tfev_table_options *options)
{
	return !options->holds_arrays && !options->header_line.given && !options->columns &&
	       !options->step_column && !options->run_column && !options->step_is_given;
}

void tfev_csv_head_free(struct tfev_csv_head *head)
{
	tfev_rows_free(&head->names);
	tfev_rows_free(&head->steps);
	*head = (struct tfev_csv_head){0};
}

enum tfev_status tfev_csv_sniff(struct tfev_str text, char delimiter,
                                const struct tfev_table_options *options, struct tfev_csv_head *head,
                                struct tfev_error *err)
{
	struct tfev_table_sample sample = {.text = before_closing_fence(text), .head = head};

	*head = (struct tfev_csv_head){0};

	enum tfev_status status = sniff(&sample, delimiter, options, err);

	head->has_full_sample = sample.rows.rows.count >= TFEV_SAMPLE_ROWS;
	tfev_rows_free(&sample.rows);
	return status == TFEV_OK && may_be_sideways(options) ? tfev_sideways_detect(text, head, err) : status;
}
