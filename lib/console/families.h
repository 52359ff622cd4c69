/* Groups shapes into families, and measures how their numbers behave. A family stands for one print
 * statement: its shapes differ in such things as a field that only some lines have. A quantity is one of the
 * numbers that the statement prints. The later stages of the finder write their decisions into these structs.
 */
#ifndef TFEV_CONSOLE_FAMILIES_H
#define TFEV_CONSOLE_FAMILIES_H

#include "console/pattern.h"
#include "console/shapes.h"
#include "table/options.h"

struct tfev_quantity {
	const struct tfev_line_field *field; /* In the first shape that has it. */
	struct tfev_family *family;
	bool may_be_value;
	bool precedes_values; /* No metric comes before it in the line. */

	struct tfev_behaviour {
		size_t count, rises, falls;
		size_t even_rises; /* By as much as the rise before. */
		size_t odd_falls;  /* To somewhere other than the start. */
		size_t setbacks;   /* The falls of a resumed job. */
		double first, last, last_rise, lowest, highest;
		bool has_fraction;
	} seen;

	enum tfev_part_kind use; /* TFEV_PART_TEXT until it is decided. */
	struct tfev_str tag;
};

struct tfev_family {
	const struct tfev_line_shape *shape; /* The first. */
	struct tfev_str phase;
	bool is_under_heading; /* Only its section tells it from another family. */
	bool is_bare;          /* Its names are from console/bare_numbers.h. */
	TFEV_VEC(struct tfev_quantity *) quantities;

	struct tfev_family_lines {
		size_t lines;
		size_t distinct;    /* Lines that do not just repeat the one before. */
		size_t first, last; /* Indexes into the sampled lines. */
	} seen;

	/* From console/counters.h and console/stepper.h. Each may be NULL. */
	struct tfev_quantity *step, *epoch, *progress;
	bool shares_step; /* Its step is the one that other lines go by. */

	/* From console/choose.h. */
	struct tfev_quantity *run;
	unsigned flags; /* For its patterns. */
	bool is_read;

	/* Patterns have been made of it, and points may have been written, so no decision can change. */
	bool is_settled;
};

/* Set `options` and `shapes`; the rest starts zeroed. */
struct tfev_families {
	const struct tfev_table_options *options;
	struct tfev_shapes *shapes;
	bool is_final; /* The log has ended. Until then, what is in doubt waits. */

	TFEV_VEC(struct tfev_family *) all; /* Those that have lines. */
	TFEV_VEC(bool) is_news; /* For each sampled line: it does not just repeat its family's last. */

	struct tfev_family *lead;    /* The family that most looks like the training's own report; or NULL. */
	struct tfev_family *stepper; /* The family whose counter is the log's step; or NULL. */
	bool has_epochs, epochs_rise;

	/* Private. */
	struct tfev_map by_key, quantities;
	struct tfev_buf key;
};

/* Puts each shape that has no pattern yet into its family, and measures all families anew. */
TFEV_MUST_USE enum tfev_status tfev_families_gather(struct tfev_families *families, struct tfev_error *err);

/* Whether more lines may come: in a pipe, or in a file that will be read again. */
static inline bool tfev_log_may_go_on(const struct tfev_families *families)
{
	return !families->is_final || families->options->may_grow;
}

/* Whether all of a family's lines come before the lead's first, as banners and configuration do. */
static inline bool tfev_precedes_training(const struct tfev_families *families,
                                          const struct tfev_family *family)
{
	return families->lead && family->seen.last < families->lead->seen.first;
}

/* Whether all of a family's lines come after the lead's last, as a closing evaluation does. */
static inline bool tfev_follows_training(const struct tfev_families *families,
                                         const struct tfev_family *family)
{
	return families->lead && family->seen.first > families->lead->seen.last;
}

/* NULL for a line that has no shape. */
static inline struct tfev_family *tfev_family_of_line(const struct tfev_families *families, size_t line)
{
	const struct tfev_line_shape *shape = families->shapes->lines.items[line].shape;

	return shape ? shape->family : NULL;
}

/* Gives false if the sampled line does not have the quantity, which may be NULL. */
bool tfev_value_in_line(const struct tfev_families *families, size_t line,
                        const struct tfev_quantity *quantity, double *value);

static inline size_t tfev_quantity_changes(const struct tfev_quantity *quantity)
{
	return quantity->seen.rises + quantity->seen.falls;
}

static inline bool tfev_quantity_varies(const struct tfev_quantity *quantity)
{
	return tfev_quantity_changes(quantity) > 0;
}

/* Whether a counter starts again, as the batches of an epoch do. */
static inline bool tfev_quantity_restarts(const struct tfev_quantity *quantity)
{
	return quantity->seen.falls > quantity->seen.setbacks;
}

/* The 100 of "5/100" for the 5; or NULL. */
struct tfev_quantity *tfev_total_of(const struct tfev_quantity *count);

/* Whether the count has a total, and its last value is at most `margin` short of that. */
bool tfev_is_near_total(const struct tfev_quantity *count, double margin);

/* Such as "timestamp: 1706659200" or "time_ms: 1706659200000". */
bool tfev_quantity_is_unix_time(const struct tfev_quantity *quantity);

/* Whether the quantity is named, and is none of its family's counters. */
bool tfev_quantity_is_value(const struct tfev_quantity *quantity);

bool tfev_family_has_values(const struct tfev_family *family);

/* Whether a value has a name before it that passes the test, such as tfev_names_score. */
bool tfev_family_names(const struct tfev_family *family, bool (*test)(struct tfev_str name));

bool tfev_has_score_with_decimals(const struct tfev_family *family);

/* A counter is trusted if it has the name of one, or keeps pace with the step of the log. */
static inline bool tfev_has_trusted_counter(const struct tfev_family *family)
{
	return family->epoch || (family->step && (family->step->field->counter || family->shares_step));
}

void tfev_families_free(struct tfev_families *families);

#endif
