/* Finds the table in a JSON document that is one object:
 *
 *     {"log_history": [{"step": 1, "loss": 0.5}, ...]}      rows under a key
 *     {"epoch": [0, 1], "loss": [0.5, 0.4]}                 an object of lists
 *     {"loss": {"0": 0.5, "1": 0.4}}                        the same, keyed by number
 *     {"loss": [[TIME, STEP, 0.5], ...]}                    triples or pairs under each tag
 *     {"columns": ["step", "loss"], "data": [[1, 0.5]]}     names and rows apart
 *     {"start_step": 0, "step_interval": 5, "values": [0.5]}  steps as a range */
#ifndef TFEV_TABLE_DOCUMENT_H
#define TFEV_TABLE_DOCUMENT_H

#include "table/json_rows.h"

struct tfev_document_list {
	const cJSON *node;
	enum {
		TFEV_LIST_OF_VALUES,
		TFEV_LIST_OF_ROWS,
		TFEV_LIST_OF_TUPLES,
		TFEV_LIST_OF_BUCKETS /* A histogram, which is never the table. */
	} shape;
	int length;
	struct tfev_str path;
	const cJSON *owner; /* The nearest object around it that has a list or a range of steps, or NULL. */
	size_t owner_size;  /* The bytes of `path` that lead to the owner. */
	bool has_steps;     /* The list holds steps, or its rows do. */
	bool is_used;
	const struct tfev_document_list *steps; /* The owner's steps, if their length differs. */

	/* While rows are being made. */
	const cJSON *next;
	struct tfev_document_list *neighbour; /* The next list of values with the same owner. */
};

/* Zeroed, it is empty. */
struct tfev_document {
	cJSON *root;
	TFEV_VEC(struct tfev_document_list) lists;
	const cJSON *column_names, *row_names; /* row_names is set only if no column has steps. */
	size_t loose_numbers;                  /* Numbers outside any list. */
	size_t used_count;
	struct tfev_arena arena;
};

/* Takes over a parsed object. Afterwards used_count is 0 if the object is best read as a single row. */
TFEV_MUST_USE enum tfev_status tfev_document_open(struct tfev_document *document, cJSON *root,
                                                  struct tfev_error *err);

/* Calls a function with one row at a time. Their `line` counts the rows of a list. The options are those of
 * struct tfev_rows. */
typedef enum tfev_status tfev_rows_fn(void *context, struct tfev_rows *rows, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_document_each_row(struct tfev_document *document,
                                                      const struct tfev_table_options *options,
                                                      tfev_rows_fn *each, void *context,
                                                      struct tfev_error *err);

void tfev_document_free(struct tfev_document *document);

/* Whether a list holds [TIME, STEP, VALUE] or [STEP, VALUE], and not the rows of some matrix. */
bool tfev_document_holds_points(const cJSON *list);

/* Whether an object has a step, or a list of them; and whether it has a range. */
bool tfev_document_has_step(const cJSON *object, bool as_list);
bool tfev_document_range(const cJSON *object, int64_t *start, int64_t *interval);

#endif
