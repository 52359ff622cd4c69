/* Cuts a printed line into the cells of a table, for console/headers.h. */
#ifndef TFEV_CONSOLE_CELLS_H
#define TFEV_CONSOLE_CELLS_H

#include "console/tokens.h"

#define TFEV_WIDEST_HEADER 128 /* Cells. */

struct tfev_line_cells {
	const struct tfev_tokens *tokens;
	struct tfev_line_cell {
		size_t first, end; /* Tokens. */
		size_t walls;      /* How many stand before it. */
	} items[TFEV_WIDEST_HEADER];
	size_t count; /* 0 if there are too many. An empty cell is not listed. */
	bool has_walls;
};

/* The token after a logger's prefix, such as "2026-01-31 14:05:09 - INFO - trainer -" or "[14:05:09]"; or 0.
 */
size_t tfev_end_of_prefix(const struct tfev_tokens *tokens);

/* Cells end at walls if there are any, and otherwise at gaps outside lists. A logger's prefix is in no cell,
 * and a progress bar ends the last. */
void tfev_line_cells_split(struct tfev_line_cells *cells, const struct tfev_tokens *tokens,
                           enum tfev_gap least_gap);

struct tfev_str tfev_line_cell_text(const struct tfev_line_cells *cells, size_t index);

/* "0.5", "1/8", "3 ms", "0.5 ± 0.1" or "[0.5, 0.6]". */
bool tfev_line_cell_is_number(const struct tfev_line_cells *cells, size_t index);

bool tfev_line_cell_is_name(const struct tfev_line_cells *cells, size_t index);

/* Whether most cells are numbers. */
bool tfev_line_cells_are_row(const struct tfev_line_cells *cells);

/* Finds for each cell of a row the index of the name above it, or gives false. If the row has empty cells,
 * each of the others must stand between the same walls as its name, or be flush with it. */
bool tfev_line_cells_match(const struct tfev_line_cells *names, const struct tfev_line_cells *row,
                           size_t above[TFEV_WIDEST_HEADER]);

#endif
