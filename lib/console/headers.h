/* Names for the numbers of tables that stand among other lines:
 *
 *     Epoch  loss   mAP50          | rollout/       |      |
 *       1/8  4.949  0.232          |    ep_rew_mean | 41.8 |
 *
 * On the left is a header with a row. On the right is a box, with a section and a row. */
#ifndef TFEV_CONSOLE_HEADERS_H
#define TFEV_CONSOLE_HEADERS_H

#include "base/map.h"
#include "console/cells.h"

/* Zeroed, it is ready for the first line. */
struct tfev_headers {
	/* What the last line was. */
	enum tfev_table_line {
		TFEV_NOT_IN_TABLE,
		TFEV_RULE, /* Such as "-----". */
		TFEV_ROW,
		TFEV_FIRST_ROW, /* Its header was the line before it, rules aside, or the last sure header. */
		TFEV_BOX_ROW,
		TFEV_BOX_SECTION,
	} kind;
	bool is_sure_header;     /* It names the next rows even if a warning or a bar comes between. */
	bool is_far_from_header; /* For a first row: its header was the last sure one. */
	struct tfev_str section; /* Names the row's header or the box's section. May be empty. */
	TFEV_VEC(struct tfev_str) cell_names; /* For a row, an entry for each token. */

	/* Private. */
	struct tfev_map known; /* From the names in a header, or a box's section, to a struct tfev_header. */
	struct tfev_header *latest[TFEV_WIDEST_HEADER]; /* By the number of cells. */
	struct tfev_str box_section;
	struct tfev_buf previous_line, sure_header, text;
	bool sure_header_has_rows;
	struct tfev_tokens tokens;        /* Of a line that may be a header. */
	struct tfev_header *found;        /* For the last row. */
	size_t above[TFEV_WIDEST_HEADER]; /* For each cell of that row, the index of its name. */
};

/* Looks at the next line. `section` lasts as long as the struct, and `cell_names` until the next call. */
TFEV_MUST_USE enum tfev_status tfev_headers_see(struct tfev_headers *headers, struct tfev_str line,
                                                const struct tfev_tokens *tokens, struct tfev_error *err);

void tfev_headers_free(struct tfev_headers *headers);

#endif
