/* Prints what verify, check or diff found, for people and for CI systems. */
#ifndef TFEV_VIEW_FINDINGS_H
#define TFEV_VIEW_FINDINGS_H

#include "base/map.h"
#include "judge/verdict.h"
#include "view/finding_list.h"
#include "view/sheet.h"

/* The command that the findings come from, which decides the title and the columns. */
enum tfev_judge {
	TFEV_OF_VERIFY,
	TFEV_OF_CHECK,
	TFEV_OF_DIFF,
};

struct tfev_findings {
	struct tfev_verdict verdict; /* The verdict to hand to the judge. */

	struct tfev_finding_list *copies; /* Unless NULL, it gets each finding too. */

	enum tfev_judge judge;
	struct tfev_sheet sheet;
	struct tfev_buf line;  /* The name or description of the current finding. */
	struct tfev_buf held;  /* Output that waits for the totals, with which JUnit and Markdown begin. */
	struct tfev_map names; /* From each JUnit test's class and name to how often it has come, a uint64_t. */

	/* Markdown that would be too long has only failures, as many as fit. */
	bool is_too_long;
	struct tfev_buf failure_rows;
	uint64_t failure_row_count;
};

/* The usual format is text, which prints only failures. */
void tfev_findings_start(struct tfev_findings *findings, enum tfev_judge judge, struct tfev_sink *out,
                         struct tfev_sheet_options options);

/* As tfev_sheet_finish. Every format but text reports an error as a failure with the rule "error". */
TFEV_MUST_USE enum tfev_status tfev_findings_finish(struct tfev_findings *findings, enum tfev_status status,
                                                    struct tfev_error *err);

/* Adds "WHERE: MESSAGE" for a failure, and "TAG: EVIDENCE" for a pass, unescaped. */
void tfev_finding_describe(struct tfev_buf *out, const struct tfev_finding *finding);

#endif
