#include "table/sniff.h"

#include <inttypes.h>

#include "base/date.h"
#include "base/parse.h"
#include "format/json.h"
#include "table/figure.h"
#include "table/names.h"

#define SAMPLE_ROWS 200
#define SCORED_CELLS 64 /* Of each row. */

struct sniffer {
	struct tfev_str sample;
	struct tfev_rows rows;
	struct tfev_csv_head *head;
};

struct census {
	size_t values, words; /* Numbers and dates; other text. */
};

static bool is_value(const struct tfev_entry *entry)
{
	struct tfev_date date;
	double time;

	if (entry->is_number)
		return true;

	struct tfev_figure figure = tfev_figure_read(entry->text);

	return tfev_figure_is_number(&figure) || tfev_date_parse(entry->text, &date) ||
	       tfev_parse_time_of_day(entry->text, &time);
}

static struct census count_cells(const struct sniffer *sniffer, const struct tfev_row *row, size_t most)
{
	const struct tfev_entry *entries = tfev_row_entries(&sniffer->rows, row);
	struct census census = {0};

	for (size_t i = 0; i < row->count && i < most; i++) {
		if (is_value(&entries[i]))
			census.values++;
		else
			census.words += !tfev_figure_read(entries[i].text).is_missing;
	}
	return census;
}

/* The most common number of cells; of equally common ones, that of the later rows. */
static size_t usual_width(const struct tfev_rows *rows)
{
	size_t width = 0;
	size_t most = 0;

	for (size_t i = 0; i < rows->rows.count; i++) {
		size_t count = 0;

		for (size_t j = 0; j < rows->rows.count; j++)
			count += rows->rows.items[j].count == rows->rows.items[i].count;
		if (count >= most && !(rows->rows.items[i].unterminated && count == most)) {
			most = count;
			width = rows->rows.items[i].count;
		}
	}
	return width;
}

static enum tfev_status split_sample(struct sniffer *sniffer, char delimiter, struct tfev_error *err)
{
	sniffer->head->dialect.delimiter = delimiter;
	tfev_rows_clear(&sniffer->rows);
	TFEV_TRY(tfev_csv_parse(&sniffer->head->dialect, sniffer->sample, 1, SAMPLE_ROWS, &sniffer->rows, err));
	sniffer->head->width = usual_width(&sniffer->rows);
	return TFEV_OK;
}

/* The right delimiter gives cells that are values, in rows of one width. */
static double score_split(const struct sniffer *sniffer)
{
	const struct tfev_csv_head *head = sniffer->head;
	double score = 0;

	if (head->width < 2 && head->dialect.delimiter != TFEV_NO_DELIMITER)
		return -1;
	for (size_t i = 0; i < sniffer->rows.rows.count; i++) {
		const struct tfev_row *row = &sniffer->rows.rows.items[i];
		struct census census = count_cells(sniffer, row, SCORED_CELLS);

		if (census.values)
			score += (double)census.values / (double)(census.values + census.words);
		score += row->count == head->width && (head->width > 1 || census.words <= (i == 0)) ? 0.1 : 0;
	}
	return score;
}

static enum tfev_status choose_delimiter(struct sniffer *sniffer, char *delimiter, struct tfev_error *err)
{
	static const char candidates[] = {'\t', ';', ',', '|', TFEV_GAPS, TFEV_SPACES, TFEV_NO_DELIMITER};
	double best = -1;

	for (size_t i = 0; i < TFEV_COUNT(candidates); i++) {
		TFEV_TRY(split_sample(sniffer, candidates[i], err));

		double score = score_split(sniffer);

		if (score > best + 1e-6) {
			best = score;
			*delimiter = candidates[i];
		}
	}
	return TFEV_OK;
}

/* Whether the row names a step, time or value column, and the next row has no word under that name. */
static bool names_known_column(const struct sniffer *sniffer, size_t index)
{
	const struct tfev_row *row = &sniffer->rows.rows.items[index];
	const struct tfev_entry *entries = tfev_row_entries(&sniffer->rows, row);
	const struct tfev_row *next = index + 1 < sniffer->rows.rows.count ? row + 1 : NULL;

	for (size_t i = 0; next && i < row->count && i < next->count; i++) {
		struct tfev_str name = entries[i].text;
		bool known = tfev_step_rank(name) < TFEV_NO_RANK || tfev_time_rank(name) < TFEV_NO_RANK ||
		             tfev_name_is(name, "value");

		if (known && is_value(&tfev_row_entries(&sniffer->rows, next)[i]))
			return true;
	}
	return false;
}

/* The header that pandas writes for a table without names: ",0,1,2". */
static bool counts_columns(const struct sniffer *sniffer, const struct tfev_row *row)
{
	const struct tfev_entry *entries = tfev_row_entries(&sniffer->rows, row);

	for (size_t i = 1; i < row->count; i++)
		if (!entries[i].is_number || entries[i].number != (double)(i - 1))
			return false;
	return row->count > 1 && entries[0].text.size == 0;
}

/* Whether the row fills too little of the table's width to be its header, as a title does. */
static bool is_thin(const struct sniffer *sniffer, const struct tfev_row *row, struct census census)
{
	size_t width = sniffer->head->width;
	size_t filled = census.values + census.words;

	return width > 1 && (2 * filled < width || (filled == 1 && row->count < width));
}

/* The index of the header row, or SIZE_MAX. It is the last row of names before the first full row of data. */
static size_t find_header(const struct sniffer *sniffer)
{
	size_t header = SIZE_MAX;
	size_t most_words = 0;

	for (size_t i = 0; i < sniffer->rows.rows.count; i++) {
		const struct tfev_row *row = &sniffer->rows.rows.items[i];
		struct census census = count_cells(sniffer, row, SIZE_MAX);
		bool thin = is_thin(sniffer, row, census);

		if ((census.words + census.values > 1 && names_known_column(sniffer, i) &&
		     (census.values == 0 || !thin)) ||
		    (i == 0 && counts_columns(sniffer, row)))
			return i;
		if (census.values == 0 && census.words > (sniffer->head->width > 1 ? most_words : 0) &&
		    !(thin && row->count < sniffer->head->width)) {
			header = i;
			most_words = census.words;
		}
		if (census.values && !thin && (census.words == 0 || header != SIZE_MAX || row->count > 2))
			break;
	}
	return header;
}

static size_t offset_of(const struct sniffer *sniffer, const char *at)
{
	return (size_t)(at - sniffer->sample.data);
}

static void take_header(struct sniffer *sniffer, size_t index)
{
	struct tfev_csv_head *head = sniffer->head;
	const struct tfev_row *row = &sniffer->rows.rows.items[index];
	char delimiter = head->dialect.delimiter;

	head->header = row->source;
	head->header_lacks_index = row->count + 1 == head->width &&
	                           (delimiter == TFEV_SPACES || delimiter == TFEV_GAPS) &&
	                           tfev_is_space(row->source.data[0]);
	head->titles = index;
	head->size = offset_of(sniffer, row->source.data + row->source.size);
}

/* As numpy.savetxt writes it: a comment, just above the data, with a name for each column. */
static enum tfev_status try_commented_header(struct sniffer *sniffer, struct tfev_error *err)
{
	struct tfev_csv_head *head = sniffer->head;
	struct tfev_str above = tfev_str_trim(tfev_str_head(sniffer->sample, head->size));
	struct tfev_str earlier;

	(void)tfev_str_split_last(above, '\n', &earlier, &above);
	if (!tfev_str_take(&above, "#") || tfev_looks_like_json(above))
		return TFEV_OK;
	tfev_rows_clear(&sniffer->rows);
	TFEV_TRY(tfev_csv_parse(&head->dialect, above, 1, 1, &sniffer->rows, err));

	const struct tfev_row *row = sniffer->rows.rows.items;

	if (sniffer->rows.rows.count && row->count == head->width &&
	    count_cells(sniffer, row, SIZE_MAX).values == 0 &&
	    (head->width > 1 || !tfev_str_has(tfev_str_trim(above), ' ')))
		head->header = above;
	return TFEV_OK;
}

static enum tfev_status take_no_header(struct sniffer *sniffer, struct tfev_error *err)
{
	struct tfev_csv_head *head = sniffer->head;
	const struct tfev_row *rows = sniffer->rows.rows.items;

	if (sniffer->rows.rows.count == 0)
		return TFEV_OK;
	for (; head->titles + 1 < sniffer->rows.rows.count; head->titles++) {
		struct census census = count_cells(sniffer, &rows[head->titles], SIZE_MAX);

		if (census.values || census.words == 0)
			break;
	}
	head->size = offset_of(sniffer, rows[head->titles].source.data);
	return try_commented_header(sniffer, err);
}

static enum tfev_status take_given_header(struct sniffer *sniffer, int64_t line, struct tfev_error *err)
{
	for (size_t i = 0; line && i < sniffer->rows.rows.count; i++) {
		if (sniffer->rows.rows.items[i].line == (uint64_t)line) {
			take_header(sniffer, i);
			return TFEV_OK;
		}
	}
	if (line)
		return tfev_fail(err, TFEV_INVALID, "--header: no row starts on line %" PRId64 ", among the first %d",
		                 line, SAMPLE_ROWS);
	return TFEV_OK;
}

/* Stable-Baselines' Monitor counts its column "t" from such a time. */
static void read_start_time(struct tfev_str sample, struct tfev_optional_number *time)
{
	static const char key[] = "\"t_start\":";
	struct tfev_str line;

	if (!tfev_str_split(&sample, '\n', &line) || !tfev_str_starts(line, "#"))
		return;

	const char *found = memmem(line.data, line.size, key, strlen(key));

	if (found) {
		struct tfev_str rest = tfev_str_trim(tfev_str_between(found + strlen(key), line.data + line.size));

		time->given = tfev_scan_double(rest.data, rest.data + rest.size, &time->value) != NULL;
	}
}

static char dump_delimiter(struct tfev_str sample)
{
	if (tfev_str_starts(sample, "run,tag,step,wall_time,") || tfev_str_starts(sample, "run,step,"))
		return ',';
	return tfev_str_starts(sample, "run\ttag\tstep\twall_time\t") || tfev_str_starts(sample, "run\tstep\t")
	           ? '\t'
	           : 0;
}

static enum tfev_status sniff(struct sniffer *sniffer, char delimiter,
                              struct tfev_optional_integer header_line, struct tfev_error *err)
{
	struct tfev_csv_head *head = sniffer->head;
	char dumped = dump_delimiter(sniffer->sample);

	head->dialect.is_dump = dumped && (!delimiter || delimiter == dumped);
	head->dialect.has_comments = !head->dialect.is_dump;
	if (head->dialect.is_dump)
		delimiter = dumped;
	if (!delimiter)
		TFEV_TRY(choose_delimiter(sniffer, &delimiter, err));
	TFEV_TRY(split_sample(sniffer, delimiter, err));
	read_start_time(sniffer->sample, &head->start_time);
	if (header_line.given || head->dialect.is_dump)
		return take_given_header(sniffer, header_line.given ? header_line.value : 1, err);

	size_t header = find_header(sniffer);

	if (header == SIZE_MAX)
		return take_no_header(sniffer, err);
	take_header(sniffer, header);

	/* A tag may start with #. */
	if (tfev_tag_rank(tfev_row_entries(&sniffer->rows, &sniffer->rows.rows.items[header])->text) <
	    TFEV_NO_RANK)
		head->dialect.hash_may_be_data = true;
	return TFEV_OK;
}

enum tfev_status tfev_csv_sniff(struct tfev_str sample, char delimiter,
                                struct tfev_optional_integer header_line, struct tfev_csv_head *head,
                                struct tfev_error *err)
{
	struct sniffer sniffer = {.sample = sample, .head = head};

	*head = (struct tfev_csv_head){0};

	enum tfev_status status = sniff(&sniffer, delimiter, header_line, err);

	tfev_rows_free(&sniffer.rows);
	return status;
}
