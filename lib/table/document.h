/* Finds the table in a JSON document that is one object:
 *
 *     {"log_history": [{"step": 1, "loss": 0.5}, ...]}      rows under a key
 *     {"epoch": [0, 1], "loss": [0.5, 0.4]}                 an object of lists
 *     {"loss": {"0": 0.5, "1": 0.4}}                        the same, keyed by number
 *     {"loss": [[TIME, STEP, 0.5], ...]}                    triples or pairs under each tag
 *     {"columns": ["step", "loss"], "data": [[1, 0.5]]}     names and rows apart */
#ifndef TFEV_TABLE_DOCUMENT_H
#define TFEV_TABLE_DOCUMENT_H

#include "table/json_rows.h"

struct tfev_document_list {
	const cJSON *node;
	enum {
		TFEV_LIST_OF_VALUES,
		TFEV_LIST_OF_ROWS,
		TFEV_LIST_OF_TUPLES
	} shape;
	struct tfev_str path;
	size_t owner_size; /* Of the start of the path that leads to the nearest object with a list of steps. */
	bool has_steps;    /* It is a list of steps, or its rows have them. */
	bool is_used;
	const struct tfev_document_list *steps; /* Its list of steps, if that has another length. */
	const cJSON *next;                      /* While rows are being made. */
};

/* Zeroed, it is empty. */
struct tfev_document {
	cJSON *root;
	TFEV_VEC(struct tfev_document_list) lists;
	const cJSON *column_names;
	size_t loose_numbers; /* Outside any list. */
	size_t used_count;
	struct tfev_arena arena;
};

/* Takes over a parsed object. Afterwards used_count is 0 if the object is best read as a single row. */
TFEV_MUST_USE enum tfev_status tfev_document_open(struct tfev_document *document, cJSON *root,
                                                  struct tfev_error *err);

/* Calls a function with one row at a time. Their `line` counts the rows of a list. */
typedef enum tfev_status tfev_rows_fn(void *context, struct tfev_rows *rows, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_document_each_row(struct tfev_document *document, tfev_rows_fn *each,
                                                      void *context, struct tfev_error *err);

void tfev_document_free(struct tfev_document *document);

#endif
