/* Some consecutive records of a file, decoded: the unit of work that a scan hands from stage to stage.
 *
 * Decoding needs nothing but the bytes, so any thread can do it. It gives a row for each point, and puts the
 * rows into groups by tag. read/run_scan.h then finds each group's series and decides what is selected,
 * mostly for a whole group at once. Last, the selected rows are gathered into a batch for each series. */
#ifndef TFEV_READ_CHUNK_H
#define TFEV_READ_CHUNK_H

#include "event/record_pattern.h"
#include "read/point.h"

/* The selected points that a chunk has of one series. There is at least one. */
struct tfev_series_batch {
	struct tfev_series *series;
	struct tfev_batch points;      /* The visitor may change them. */
	double *x;                     /* Their places on --x (read/x_series.h); NULL without that. */
	uint64_t bytes;                /* Their share of the records. */
	struct tfev_extremes extremes; /* Not filled by the scan; room for the result of a visitor's `reduce`. */
};

/* The rows with one tag, form and plugin. A known group outlasts its chunk, since the next one has the same
 * tags.
 */
struct tfev_chunk_group {
	struct tfev_record_pattern *pattern; /* May be NULL. */
	struct tfev_chunk_group *successor;  /* The group of the row that followed last time. */
	struct tfev_step_span steps;         /* In this chunk. */
	struct tfev_item example; /* Has only the tag, the plugin, the form and the type of the number. */

	/* Set by read/run_scan.c. */
	const struct tfev_run *run;      /* The run that `series` belongs to. */
	struct tfev_series *series;      /* NULL for the group of records that are no events. */
	struct tfev_chunk_group *leader; /* The chunk's first group of that series, which is usually this one. */
	bool is_decided;                 /* All its rows have `fate`. Otherwise each row has its own. */
	enum tfev_fate fate;

	struct tfev_series_batch *batch; /* Where its rows are gathered, or NULL. */
};

struct tfev_chunk_row {
	struct tfev_sample sample;
	struct tfev_chunk_group *group;
	uint32_t position;    /* The index of its item, or else the offset of its record in the span. */
	uint16_t record_size; /* If it was read by a pattern, and so has no item in the chunk; otherwise 0. */
	uint8_t fate;
};

/* Zeroed, it is ready for use, and it can be used again and again. */
struct tfev_chunk {
	const struct tfev_run *run;
	const struct tfev_file *file;
	struct tfev_span span;
	TFEV_VEC(struct tfev_chunk_row) rows;       /* In file order, selected or not. */
	TFEV_VEC(struct tfev_series_batch) batches; /* In order of their first points. */
	struct tfev_buf output; /* Empty at first; room for what a visitor's `reduce` writes. */

	struct tfev_items items;
	TFEV_VEC(struct tfev_chunk_group *) groups; /* Those that have rows. */
	struct tfev_map known_groups;
	struct tfev_chunk_group *latest_group;            /* That of the latest row, if it is a known one. */
	TFEV_VEC(struct tfev_chunk_group *) extra_groups; /* For a row each, once no more groups can be known. */
	size_t extra_groups_used;
	struct tfev_arena arena;
	struct tfev_buf key, columns, x_column;

	/* An overlap under TFEV_OVERLAP_ERROR ends the rows early. The failure waits until they have been shown.
	 */
	struct tfev_error *failure;
};

/* Decodes the intact records at the start of a span, and leaves just those in chunk->span. `is_checked` says
 * that all are known to be intact. Fails only for lack of memory. */
TFEV_MUST_USE enum tfev_status tfev_chunk_decode(struct tfev_chunk *chunk, struct tfev_span span,
                                                 bool is_checked, struct tfev_error *err);

static inline enum tfev_fate tfev_row_fate(const struct tfev_chunk_row *row)
{
	return row->group->is_decided ? row->group->fate : (enum tfev_fate)row->fate;
}

static inline uint32_t tfev_row_bytes(const struct tfev_chunk *chunk, const struct tfev_chunk_row *row)
{
	return row->record_size ? row->record_size : chunk->items.items[row->position].bytes;
}

/* The row's item: the chunk's own, or one that is made in `room`. */
static TFEV_INLINE const struct tfev_item *
tfev_row_item(const struct tfev_chunk *chunk, const struct tfev_chunk_row *row, struct tfev_item *room)
{
	const struct tfev_chunk_group *group = row->group;

	if (row->record_size == 0)
		return &chunk->items.items[row->position];
	room->form = group->example.form;
	room->tag.size = group->example.tag.size;
	room->plugin.size = group->example.plugin.size;
	tfev_record_pattern_item(group->pattern->layout,
	                         (struct tfev_str){chunk->span.bytes.data + row->position, row->record_size},
	                         &row->sample, room);
	return room;
}

/* Makes the batches of the rows whose fate is `worst` or better. */
TFEV_MUST_USE enum tfev_status tfev_chunk_gather(struct tfev_chunk *chunk, enum tfev_fate worst,
                                                 struct tfev_error *err);

void tfev_chunk_free(struct tfev_chunk *chunk);

#endif
