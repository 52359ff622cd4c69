#include "view/findings.h"

#include <inttypes.h>

#include "base/escape.h"

/* GitHub drops the whole summary of a step if it exceeds 1 MiB. This leaves room for the step's other text.
 */
#define MOST_MARKDOWN_BYTES 1000000
#define LONGEST_MARKDOWN_CELL (8 * TFEV_KIB)

static const struct {
	const char *title, *columns;
} judges[] = {
	[TFEV_OF_VERIFY] = {"tfev verify", "run:text file:text begin:integer end:integer rule:text tag:text "
                                       "step:integer message:text fix:text"},
	[TFEV_OF_CHECK] =
		{"tfev check",
         "status:text run:text rule:text tag:text step:integer value:real limit:real message:text"},
	[TFEV_OF_DIFF] = {"tfev diff", "status:text run:text rule:text tag:text step:integer value:real "
                                   "baseline:real largest:real largest_step:integer message:text"},
};

static void describe_pass(struct tfev_buf *out, const struct tfev_finding *finding)
{
	tfev_buf_add(out, finding->tag);
	if (finding->evidence)
		tfev_buf_printf(out, "%s%s", finding->tag.size ? ": " : "", finding->evidence);
}

void tfev_finding_describe(struct tfev_buf *out, const struct tfev_finding *finding)
{
	size_t start = out->size;

	if (finding->passed) {
		describe_pass(out, finding);
		return;
	}
	if (finding->file.size) {
		tfev_buf_add(out, finding->file);
		tfev_buf_text(out, ": ");
		start = out->size;
	}
	if (finding->begin.type)
		tfev_buf_printf(out, "byte %" PRIu64 " to %" PRIu64 ", ", finding->begin.natural,
		                finding->end.natural);
	if (finding->tag.size && !finding->message_names_tag) {
		tfev_buf_text(out, "tag \"");
		tfev_buf_add(out, finding->tag);
		tfev_buf_text(out, "\", ");
	}
	if (finding->step.type)
		tfev_buf_printf(out, "step %" PRId64 ", ", finding->step.integer);
	if (out->size > start && !out->failed)
		out->data[out->size - 2] = ':';
	tfev_buf_text(out, finding->message);
}

/* description_of and name_of leave their text in findings->line, until the next call of either. */
static struct tfev_str description_of(struct tfev_findings *findings, const struct tfev_finding *finding)
{
	findings->line.size = 0;
	tfev_finding_describe(&findings->line, finding);
	return tfev_buf_str(&findings->line);
}

static struct tfev_str name_of(struct tfev_findings *findings, const struct tfev_finding *finding)
{
	findings->line.size = 0;
	if (finding->run.size && !tfev_str_is(finding->run, ".")) {
		tfev_buf_add(&findings->line, finding->run);
		tfev_buf_text(&findings->line, ": ");
	}
	tfev_buf_add(&findings->line, finding->rule);
	if (finding->passed && finding->tag.size) {
		tfev_buf_text(&findings->line, ": ");
		tfev_buf_add(&findings->line, finding->tag);
	}
	return tfev_buf_str(&findings->line);
}

static void add_text(struct tfev_findings *findings, const struct tfev_finding *finding, struct tfev_buf *out)
{
	if (finding->passed)
		return;
	tfev_buf_text(out, findings->sheet.out->color ? "\033[1;31mFAIL\033[0m " : "FAIL ");
	tfev_escape_terminal(out, name_of(findings, finding));
	tfev_buf_text(out, ": ");
	tfev_escape_terminal(out, description_of(findings, finding));
	tfev_buf_byte(out, '\n');
	if (finding->fix)
		tfev_buf_printf(out, "     fix: %s\n", finding->fix);
}

/* Adds text on one line, with each of the `special` characters spelled as the format requires. */
static void add_quoted(struct tfev_buf *out, struct tfev_str text, const char *special,
                       enum tfev_format format)
{
	struct tfev_buf visible = {0};

	tfev_escape_terminal(&visible, text);
	out->failed |= visible.failed;
	for (size_t i = 0; i < visible.size; i++) {
		char c = visible.data[i];

		if (!strchr(special, c))
			tfev_buf_byte(out, c);
		else if (format == TFEV_FORMAT_TAP)
			tfev_buf_printf(out, "\\%c", c);
		else
			tfev_buf_printf(out, "%%%02X", (unsigned)c);
	}
	tfev_buf_free(&visible);
}

static void add_github(struct tfev_findings *findings, const struct tfev_finding *finding,
                       struct tfev_buf *out)
{
	if (finding->passed)
		return;
	tfev_buf_text(out, "::error title=");
	add_quoted(out, name_of(findings, finding), "%:,", TFEV_FORMAT_GITHUB);
	tfev_buf_text(out, "::");
	add_quoted(out, description_of(findings, finding), "%", TFEV_FORMAT_GITHUB);
	tfev_buf_byte(out, '\n');
}

static void add_tap(struct tfev_findings *findings, const struct tfev_finding *finding, struct tfev_buf *out)
{
	uint64_t number = findings->verdict.passed + findings->verdict.failed;

	tfev_buf_printf(out, "%s%s %" PRIu64 " - ", number == 1 ? "TAP version 13\n" : "",
	                finding->passed ? "ok" : "not ok", number);
	add_quoted(out, name_of(findings, finding), "#\\", TFEV_FORMAT_TAP);
	tfev_buf_byte(out, '\n');
	if (finding->passed)
		return;
	tfev_buf_text(out, "  ---\n  message: ");
	tfev_escape_json(out, description_of(findings, finding));
	tfev_buf_text(out, "\n  ...\n");
}

/* CI systems keep one test of each class and name, so a pass could hide a failure. This adds " (2)" and so on
 * to a name that has been used. The class and the name are in `out` from `start` on. */
static void make_name_unique(struct tfev_map *names, struct tfev_buf *out, size_t start)
{
	while (!out->failed) {
		uint64_t *uses = tfev_map_put(names, tfev_str_skip(tfev_buf_str(out), start), sizeof *uses);

		out->failed |= !uses;
		if (!uses || ++*uses == 1)
			return;
		tfev_buf_printf(out, " (%" PRIu64 ")", *uses);
	}
}

static void add_junit(struct tfev_findings *findings, const struct tfev_finding *finding,
                      struct tfev_buf *out)
{
	tfev_buf_text(out, "    <testcase classname=\"");

	size_t start = out->size;

	tfev_escape_xml(out, finding->run);
	tfev_buf_text(out, "\" name=\"");
	tfev_escape_xml(out, finding->rule);
	tfev_buf_text(out, finding->tag.size ? ": " : "");
	tfev_escape_xml(out, finding->tag);
	make_name_unique(&findings->names, out, start);
	if (finding->passed) {
		tfev_buf_text(out, "\"/>\n");
		return;
	}
	tfev_buf_text(out, "\">\n      <failure message=\"");
	tfev_escape_xml(out, description_of(findings, finding));
	tfev_buf_text(out, "\">");
	tfev_escape_xml(out, tfev_buf_str(&findings->line));
	tfev_buf_text(out, "</failure>\n    </testcase>\n");
}

static void add_markdown_cell(struct tfev_buf *out, struct tfev_str text)
{
	tfev_buf_byte(out, ' ');
	tfev_escape_markdown(out, tfev_str_head(text, TFEV_MIN(text.size, LONGEST_MARKDOWN_CELL)));
	tfev_buf_text(out, text.size > LONGEST_MARKDOWN_CELL ? "... |" : " |");
}

static void add_markdown(struct tfev_findings *findings, const struct tfev_finding *finding,
                         struct tfev_buf *out)
{
	size_t start = out->size;

	tfev_buf_text(out, finding->passed ? "| pass |" : "| **FAIL** |");
	add_markdown_cell(out, finding->run);
	add_markdown_cell(out, finding->rule);
	add_markdown_cell(out, description_of(findings, finding));
	tfev_buf_byte(out, '\n');
	if (out->failed)
		return;

	struct tfev_str row = tfev_str_skip(tfev_buf_str(out), start);

	if (!finding->passed && findings->failure_rows.size + row.size <= MOST_MARKDOWN_BYTES) {
		tfev_buf_add(&findings->failure_rows, row);
		findings->failure_row_count++;
	}
	findings->is_too_long |= out->size > MOST_MARKDOWN_BYTES;
	if (findings->is_too_long)
		out->size = 0;
}

static struct tfev_cell text_or_nothing(struct tfev_str text)
{
	return text.size ? tfev_text_cell(text) : (struct tfev_cell){0};
}

static enum tfev_status add_row(struct tfev_findings *findings, const struct tfev_finding *finding,
                                struct tfev_error *err)
{
	struct tfev_sheet *sheet = &findings->sheet;

	if (findings->judge == TFEV_OF_VERIFY) {
		struct tfev_cell cells[] = {
			tfev_text_cell(finding->run),           text_or_nothing(finding->file),
			tfev_number_cell(finding->begin),       tfev_number_cell(finding->end),
			tfev_text_cell(finding->rule),          text_or_nothing(finding->tag),
			tfev_number_cell(finding->step),        text_or_nothing(tfev_str(finding->message)),
			text_or_nothing(tfev_str(finding->fix))};

		return finding->passed ? TFEV_OK : tfev_sheet_row(sheet, cells, TFEV_COUNT(cells), err);
	}

	tfev_sheet_add(sheet, tfev_text_cell(finding->passed ? TFEV_STR("pass") : TFEV_STR("fail")));
	tfev_sheet_add(sheet, text_or_nothing(finding->run));
	tfev_sheet_add(sheet, tfev_text_cell(finding->rule));
	tfev_sheet_add(sheet, text_or_nothing(finding->tag));
	tfev_sheet_add(sheet, tfev_number_cell(finding->step));
	tfev_sheet_add(sheet, tfev_number_cell(finding->value));
	tfev_sheet_add(sheet, tfev_number_cell(finding->limit));
	if (findings->judge == TFEV_OF_DIFF) {
		tfev_sheet_add(sheet, tfev_number_cell(finding->largest));
		tfev_sheet_add(sheet, tfev_number_cell(finding->largest_step));
	}
	tfev_sheet_add(sheet, text_or_nothing(finding->file.size ? description_of(findings, finding)
	                                                         : tfev_str(finding->message)));
	TFEV_TRY(tfev_buf_status(&findings->line, err));
	return tfev_sheet_end_row(sheet, err);
}

static bool is_sheet(enum tfev_format format)
{
	return format < TFEV_FORMAT_MARKDOWN;
}

static enum tfev_status take(struct tfev_verdict *verdict, const struct tfev_finding *finding,
                             struct tfev_error *err)
{
	struct tfev_findings *findings = TFEV_CONTAINER(verdict, struct tfev_findings, verdict);
	enum tfev_format format = findings->sheet.options.format;
	struct tfev_sink *out = findings->sheet.out;

	if (findings->copies)
		TFEV_TRY(tfev_finding_list_add(findings->copies, finding, err));
	if (is_sheet(format))
		return add_row(findings, finding, err);

	if (format == TFEV_FORMAT_JUNIT)
		add_junit(findings, finding, &findings->held);
	else if (format == TFEV_FORMAT_MARKDOWN)
		add_markdown(findings, finding, &findings->held);
	else if (format == TFEV_FORMAT_TAP)
		add_tap(findings, finding, &out->buf);
	else if (format == TFEV_FORMAT_GITHUB)
		add_github(findings, finding, &out->buf);
	else
		add_text(findings, finding, &out->buf);
	TFEV_TRY(tfev_buf_status(&findings->line, err));
	return tfev_sink_drain(out, err);
}

void tfev_findings_start(struct tfev_findings *findings, enum tfev_judge judge, struct tfev_sink *out,
                         struct tfev_sheet_options options)
{
	*findings = (struct tfev_findings){.verdict.take = take, .judge = judge};
	tfev_sheet_start(&findings->sheet, out, options, TFEV_FORMAT_TEXT);
	if (is_sheet(findings->sheet.options.format))
		tfev_sheet_columns(&findings->sheet, judges[judge].columns);
}

static void add_markdown_rows(const struct tfev_findings *findings, struct tfev_buf *out)
{
	uint64_t passes = findings->verdict.passed;
	uint64_t failures = findings->verdict.failed - findings->failure_row_count;

	tfev_buf_join(out, &findings->held);
	if (!findings->is_too_long)
		return;
	tfev_buf_join(out, &findings->failure_rows);
	tfev_buf_printf(out,
	                "\nTo stay under 1 MiB, this table leaves out %" PRIu64 " pass%s and %" PRIu64
	                " failure%s; the other formats have them all.\n",
	                passes, passes == 1 ? "" : "es", failures, tfev_plural(failures));
}

static void add_totals(const struct tfev_findings *findings, struct tfev_buf *out)
{
	enum tfev_format format = findings->sheet.options.format;
	const char *title = judges[findings->judge].title;
	uint64_t failed = findings->verdict.failed;
	uint64_t total = failed + findings->verdict.passed;

	if (format == TFEV_FORMAT_TAP) {
		tfev_buf_printf(out, "1..%" PRIu64 "\n", total);
	} else if (format == TFEV_FORMAT_JUNIT) {
		tfev_buf_printf(out,
		                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		                "  <testsuite name=\"%s\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\">\n",
		                title, total, failed);
		tfev_buf_join(out, &findings->held);
		tfev_buf_text(out, "  </testsuite>\n</testsuites>\n");
	} else if (format == TFEV_FORMAT_MARKDOWN) {
		tfev_buf_printf(out,
		                "### %s: %" PRIu64 " of %" PRIu64
		                " %s\n\n| Result | Run | Rule | Details |\n|---|---|---|---|\n",
		                title, failed ? failed : total, total, failed ? "failed" : "passed");
		add_markdown_rows(findings, out);
	}
}

/* Whoever reads text sees the message on stderr too. Wrong usage gives no report at all, but in GitHub's
 * format that is how a pass looks. */
static bool reports_error(enum tfev_format format, enum tfev_status status)
{
	return status == TFEV_USAGE ? format == TFEV_FORMAT_GITHUB : format != TFEV_FORMAT_TEXT;
}

enum tfev_status tfev_findings_finish(struct tfev_findings *findings, enum tfev_status status,
                                      struct tfev_error *err)
{
	enum tfev_format format = findings->sheet.options.format;
	struct tfev_finding failure = {.rule = TFEV_STR("error")};
	struct tfev_error ignored;
	bool is_complete = status == TFEV_OK;

	if (status != TFEV_OK && reports_error(format, status))
		is_complete = tfev_verdict_fail(&findings->verdict, failure, &ignored, "%s", err->message) == TFEV_OK;

	if (is_sheet(format))
		status = tfev_sheet_finish(&findings->sheet, status, err);
	else if (is_complete)
		add_totals(findings, &findings->sheet.out->buf);
	tfev_map_free(&findings->names);
	tfev_buf_free(&findings->failure_rows);
	tfev_buf_free(&findings->line);
	tfev_buf_free(&findings->held);
	return status;
}
