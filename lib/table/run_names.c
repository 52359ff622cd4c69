/* Runs that stand side by side, in columns called "RUN - TAG". */
#include "table/runs.h"

#define SEPARATOR " - "

/* At the last separator, since people name runs more freely than metrics. */
static bool split_name(struct tfev_str name, struct tfev_str *run, struct tfev_str *tag)
{
	for (size_t size = name.size; size > 0; size--) {
		*run = tfev_str_head(name, size);
		*tag = tfev_str_skip(name, size);
		if (tfev_str_take(tag, SEPARATOR) && tag->size)
			return true;
	}
	return false;
}

/* Such options speak of the columns under their whole names. */
static bool options_keep_names(const struct tfev_table_options *options)
{
	for (size_t i = 0; i < options->keys.count; i++)
		if (strstr(options->keys.items[i], SEPARATOR))
			return true;
	for (size_t i = 0; i < options->excludes.count; i++)
		if (strstr(options->excludes.items[i], SEPARATOR))
			return true;
	return options->name || options->run_column;
}

/* "Loss - train" beside "Loss - val" names no run. The proof is a tag that two runs have, or the lower bound
 * that an export adds to each curve. */
static enum tfev_status names_show_runs(const struct tfev_table *table, struct tfev_map *tags, bool *shown,
                                        struct tfev_error *err)
{
	for (size_t i = 0; i < table->columns.all.count && !*shown; i++) {
		struct tfev_str run, tag;

		if (!split_name(tfev_column_at(table, i)->name, &run, &tag))
			continue;
		*shown = tfev_map_find(tags, tag) || tfev_str_ends(tag, "__MIN");
		if (!tfev_map_put(tags, tag, 1))
			return tfev_no_memory(err);
	}
	return TFEV_OK;
}

enum tfev_status tfev_runs_split_names(struct tfev_table *table, struct tfev_error *err)
{
	struct tfev_map tags = {0};
	struct tfev_str run, tag;

	if (table->syntax.form != TFEV_DELIMITED || table->syntax.head.dialect.is_dump || table->plan.run_count ||
	    table->plan.tag || options_keep_names(table->options))
		return TFEV_OK;

	enum tfev_status status = names_show_runs(table, &tags, &table->plan.names_hold_runs, err);

	tfev_map_free(&tags);
	for (size_t i = 0; i < table->columns.all.count && table->plan.names_hold_runs; i++) {
		struct tfev_column *column = tfev_column_at(table, i);

		if (split_name(column->name, &run, &tag)) {
			column->run = run;
			column->tag = tag;
		}
	}
	return status;
}
