/* Finds what is valid in a log and yet makes TensorBoard show the wrong thing. It watches a scan that applies
 * TFEV_OVERLAP_RESUME and also shows the unselected points. */
#ifndef TFEV_JUDGE_LINT_H
#define TFEV_JUDGE_LINT_H

#include "judge/verdict.h"

/* Set the verdict; the rest start zeroed. Free `content` and `unnamed` afterwards. */
struct tfev_lint {
	struct tfev_verdict *verdict;
	struct tfev_content content;
	struct tfev_map unnamed; /* The run's tags whose first value names no plugin. */

	struct tfev_lint_times {
		const struct tfev_file *file; /* NULL until it has a summary. */
		double first, last;
	} current, earlier; /* The file being read, and the run's earlier file that was written to last. */
	bool file_has_bad_time;
	const struct tfev_run *shared_run; /* The latest run in which two files were written at the same time. */

	struct tfev_lint_run {
		bool has_started;                   /* The run has had a START marker. */
		const struct tfev_series *furthest; /* Has the shown point with the highest step. May be NULL. */
		int64_t furthest_step;
	} run;
};

/* Zeroed at first. */
struct tfev_lint_series {
	uint64_t count, hidden;
	int64_t first_hidden;
	bool value_reported;
};

TFEV_MUST_USE enum tfev_status tfev_lint_point(struct tfev_lint *lint, struct tfev_lint_series *state,
                                               const struct tfev_point *point, struct tfev_error *err);

/* At the end of each file, and for each series at the end of its run. */
TFEV_MUST_USE enum tfev_status tfev_lint_file(struct tfev_lint *lint, const struct tfev_run *run,
                                              const struct tfev_file *file, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_lint_series(struct tfev_lint *lint, const struct tfev_lint_series *state,
                                                const struct tfev_run *run, const struct tfev_series *series,
                                                struct tfev_error *err);

#endif
