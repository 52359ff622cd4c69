/* What the reader of printed logs has to say at the end. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/limits.h"
#include "source/printed.h"

#define LONGEST_EXAMPLE 400 /* Bytes. */

/* Only the lines with patterns have braces outside comments, so that --patterns takes all of this back. */
static void describe_patterns(const struct tfev_printed_reader *reader, struct tfev_buf *out)
{
	const struct tfev_printed_points *points = &reader->points;

	tfev_buf_text(out, "# ");
	tfev_escape_terminal(out, tfev_str(reader->source->name));
	tfev_buf_text(out, ": printed lines\n\n");
	for (size_t i = 0; i < points->uses.count; i++) {
		const struct tfev_pattern_use *use = &points->uses.items[i];
		struct tfev_str example = tfev_str_head(use->example, TFEV_MIN(use->example.size, LONGEST_EXAMPLE));

		tfev_buf_printf(out, "# %" PRIu64 " line%s%s", use->lines, tfev_plural(use->lines),
		                use->lines ? ", such as: " : "");
		tfev_escape_terminal(out, example);
		tfev_buf_text(out, example.size < use->example.size ? "...\n" : "\n");
		tfev_buf_add(out, points->patterns->items[i]->text);
		tfev_buf_text(out, "\n\n");
	}
}

static void note_plan(const struct tfev_printed_reader *reader)
{
	const struct tfev_printed_points *points = &reader->points;
	struct tfev_buf steps = {0};

	tfev_finder_describe_steps(&reader->finder, &steps);
	tfev_note(reader->source->env,
	          "%s: read %" PRIu64 " of %" PRIu64
	          " lines as lines with named numbers; %s; --dry-run shows the patterns",
	          reader->source->name, points->lines_read, points->lines, tfev_buf_cstr(&steps));
	tfev_buf_free(&steps);
}

static void remark_on_points(const struct tfev_printed_reader *reader)
{
	const struct tfev_printed_points *points = &reader->points;
	const struct tfev_printed_store *store = &points->store;
	struct tfev_env *env = reader->source->env;
	const char *name = reader->source->name;

	if (store->repeated_points)
		tfev_note(env,
		          "%s: %" PRIu64
		          " value%s came at a step that had another already, and went to tags such as \"%.*s\"",
		          name, store->repeated_points, tfev_plural(store->repeated_points),
		          TFEV_FMT(store->first_repeats->tag));
	if (points->points_for_next_time && !reader->source->options->is_log)
		tfev_note(
			env,
			"%s: left %" PRIu64
			" value%s for next time, since the lines that follow may still change the step or the value",
			name, points->points_for_next_time, tfev_plural(points->points_for_next_time));
	if (points->clock.guessed_order)
		tfev_note(env, "%s: dates are taken to start with the month; --date-order dmy says otherwise", name);
	if (points->clock.guessed_date)
		tfev_note(env,
		          "%s: the timestamps have no date, so they are taken to end when the log was last written",
		          name);
	if (points->holes)
		tfev_remark(env, TFEV_WARNING, "%s: passed over NUL bytes, where lines may be missing", name);
	if (points->long_lines)
		tfev_remark(env, TFEV_WARNING, "%s: passed over %" PRIu64 " line%s past the limit of %zu KiB", name,
		            points->long_lines, tfev_plural(points->long_lines), TFEV_MAX_PRINTED_LINE / TFEV_KIB);
}

static void warn_of_unmatched_patterns(const struct tfev_printed_reader *reader)
{
	const struct tfev_printed_points *points = &reader->points;

	for (size_t i = 0; i < points->uses.count; i++)
		if (points->uses.items[i].lines == 0)
			tfev_remark(reader->source->env, TFEV_WARNING, "%s: no line matches the pattern \"%.*s\"",
			            reader->source->name, TFEV_FMT(points->patterns->items[i]->text));
}

static void show_tags(const void *store, struct tfev_tag_hints *hints)
{
	const struct tfev_map *runs = &((const struct tfev_printed_store *)store)->runs;

	for (size_t i = 0; i < runs->count; i++) {
		const struct tfev_printed_run *run = runs->items[i].value;

		for (size_t j = 0; j < run->series.count; j++)
			tfev_tag_hints_see(hints, run->series.items[j].key, TFEV_SCALAR, true);
	}
}

static enum tfev_status refuse_no_points(const struct tfev_printed_reader *reader, struct tfev_error *err)
{
	const struct tfev_source *source = reader->source;

	if (source->options->table.may_grow) {
		tfev_note(source->env, "%s: there are no numbers yet", source->name);
		return TFEV_OK;
	}
	if (reader->points.lines_read)
		return tfev_fail(err, TFEV_INVALID, "%s: there are no numbers to import%s", source->name,
		                 source->options->table.keys.count ? " that --key selects" : "");
	if (!reader->finds_patterns)
		return tfev_fail(err, TFEV_INVALID, "%s: no line matches a pattern", source->name);
	return tfev_fail_with_advice(
		err, "--pattern says what to take from printed lines, and --delimiter how to read a table",
		"%s: there are no numbers to import: found neither a table nor lines with metrics", source->name);
}

/* An option that names a field must not be passed over in silence. */
static enum tfev_status check_named_field(const struct tfev_printed_reader *reader, const char *option,
                                          const char *name, enum tfev_part_kind kind, struct tfev_error *err)
{
	const struct tfev_patterns *patterns = reader->points.patterns;

	if (!tfev_names_column(name) || patterns->count == 0)
		return TFEV_OK;
	for (size_t i = 0; i < patterns->count; i++)
		if (tfev_pattern_has(patterns->items[i], kind))
			return TFEV_OK;
	return tfev_fail_with_advice(err, "--pattern says what to take",
	                             "%s: no line with metrics has a field \"%s\" that %s could use",
	                             reader->source->name, name, option);
}

enum tfev_status tfev_printed_conclude(const struct tfev_printed_reader *reader, struct tfev_error *err)
{
	const struct tfev_source_options *options = reader->source->options;
	bool has_points = reader->points.store.points > 0;

	TFEV_TRY(check_named_field(reader, "--step-col", options->table.step_column, TFEV_PART_STEP, err));
	TFEV_TRY(check_named_field(reader, "--time-col", options->table.time_column, TFEV_PART_TIME, err));
	TFEV_TRY(check_named_field(reader, "--run-col", options->table.run_column, TFEV_PART_RUN, err));
	if (options->plan)
		describe_patterns(reader, options->plan);
	else if (reader->finds_patterns && has_points && !options->is_log)
		note_plan(reader);
	if (reader->finds_patterns)
		tfev_finder_remark(&reader->finder, reader->source->name, reader->source->env);
	remark_on_points(reader);
	if (!reader->finds_patterns && has_points && !options->table.may_grow)
		warn_of_unmatched_patterns(reader);
	TFEV_TRY(tfev_warn_of_unmatched_keys(&options->table, show_tags, &reader->points.store,
	                                     reader->source->env, err));
	return has_points || options->is_log ? TFEV_OK : refuse_no_points(reader, err);
}
