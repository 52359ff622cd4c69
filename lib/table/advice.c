#include "table/advice.h"

#include <inttypes.h>

static bool steps_are_mostly_bad(const struct tfev_evidence *evidence)
{
	return 2 * (evidence->fractions + evidence->cells - evidence->numbers) > evidence->cells;
}

void tfev_advise(const struct tfev_table *table, uint64_t line, const struct tfev_column *column,
                 struct tfev_error *err)
{
	const struct tfev_row_counts *rows = &table->surveyed;
	bool is_delimited = table->syntax.form == TFEV_DELIMITED;
	char advice[sizeof err->hint];

	memcpy(advice, err->hint, sizeof advice);
	err->code = TFEV_CODE_NEEDS_OPTION;
	if (is_delimited && !column && (rows->misfits > rows->good || line == rows->first_line) &&
	    rows->misfits > 1)
		tfev_error_hint(err,
		                "%s rows do not fit; give the header's line with --header, the names with "
		                "--columns, or --delimiter",
		                rows->misfits > rows->good ? "most" : "several");
	else if (is_delimited && !table->columns.has_header && line == rows->first_line && rows->good > 1 &&
	         !*advice)
		tfev_error_hint(err, "if this line has the names, give --header %" PRIu64 "; if not, give --skip-bad",
		                line);
	else if (column && column == table->plan.time && !*advice)
		tfev_error_hint(err,
		                "--skip-bad goes on without the row; --time-col none keeps it, without the times");
	else if (column && column == table->plan.step && steps_are_mostly_bad(&column->evidence))
		tfev_error_hint(err, "--step-col picks another column, or with \"none\" counts the rows");
	else if (!*advice || (column && column == table->plan.step))
		tfev_error_hint(err, "%s%s--skip-bad goes on without it", advice, *advice ? "; " : "");
	else if (column && column->evidence.points && column->evidence.commas)
		tfev_error_hint(err, "%s; --skip-bad goes on without it", advice); /* No one mark fits every cell. */
}
