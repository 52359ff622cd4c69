/* Series in npz and npy files. An array runs along the step array beside it (as "loss/value" does along
 * "loss/step"), or else along the one at the top. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "source/source.h"
#include "table/steps.h"
#include "tensor/measure.h"
#include "tensor/select.h"

#define BATCH_SIZE 512

/* The steps and times of the arrays below one path. */
struct axis {
	const struct tfev_member *step_member, *time_member;
	int step_rank;
	int64_t *steps;
	double *times;
	size_t count;
};

/* A 1-d array gives scalars. A 2-d array gives a histogram of each row, and its mean. */
struct series {
	const struct tfev_member *member;
	const struct axis *axis;  /* NULL if the array has neither steps nor times. */
	void *scalar, *histogram; /* The consumer's handles. */
};

struct reader {
	const struct tfev_consumer *consumer;
	const struct tfev_table_options *options;
	struct tfev_env *env;
	struct tfev_archive archive;
	struct tfev_map axes; /* From paths to struct axis. */
	TFEV_VEC(struct series) series;
	TFEV_VEC(void *) handles;
	struct tfev_map tags; /* The tags that are taken. */
	struct tfev_counter counter;
	int64_t first_step; /* For the arrays without steps. */
	uint64_t nonfinite;
};

static struct tfev_str parent_of(struct tfev_str key, struct tfev_str *last)
{
	struct tfev_str parent = TFEV_STR("");

	*last = key;
	(void)tfev_str_split_last(key, '/', &parent, last);
	return parent;
}

static size_t length_of(const struct tfev_member *member)
{
	return member->view->shape.rank ? (size_t)member->view->shape.sizes[0] : 1;
}

/* `steps` is NULL if the array holds other numbers than integers. A 0-d array has no order to go by: "epochs"
 * may be a setting. */
static int rank_as_step(const struct tfev_member *member, struct tfev_str name, const int64_t *steps)
{
	struct tfev_step_candidate candidate = {.name = name,
	                                        .count = member->view->shape.rank ? length_of(member) : 0,
	                                        .is_whole = steps != NULL,
	                                        .all_equal = true};

	for (size_t i = 1; steps && i < candidate.count; i++) {
		candidate.falls += steps[i] < steps[i - 1];
		candidate.all_equal &= steps[i] == steps[0];
	}
	return tfev_rank_as_step(&candidate);
}

static enum tfev_status offer_steps(struct reader *reader, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const char *named = reader->options->step_column;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	int rank = named ? (tfev_str_is(member->key, named) ? 0 : TFEV_NO_RANK) : tfev_step_rank(last);
	int64_t *steps;

	if (rank == TFEV_NO_RANK || reader->options->step_is_given)
		return TFEV_OK;

	struct axis *axis = tfev_map_put(&reader->axes, named ? TFEV_STR("") : parent, sizeof *axis);

	if (!axis)
		return tfev_no_memory(err);
	rank += member->view->shape.rank == 0 ? TFEV_NO_RANK : 0; /* A list of steps beats a single one. */
	if (axis->step_member && axis->step_rank <= rank)
		return TFEV_OK;

	enum tfev_status status = tfev_member_steps(member, &steps, err);
	bool is_step = named || rank_as_step(member, last, status == TFEV_OK ? steps : NULL) != TFEV_NO_RANK;

	free(status == TFEV_OK && is_step ? axis->steps : steps);
	if (status == TFEV_OK && is_step)
		*axis = (struct axis){
			.step_member = member, .step_rank = rank, .steps = steps, .count = length_of(member)};
	if (status == TFEV_END && is_step)
		return tfev_suggest_option(err, tfev_member_fail(member, err, "steps must be whole numbers"),
		                           "--step-col picks another array");
	return tfev_end_is_ok(status);
}

static enum tfev_status offer_times(struct reader *reader, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const char *named = reader->options->time_column;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	struct tfev_subarray subarray = tfev_subarray_of(member);
	struct tfev_elements elements;

	if (named ? !tfev_str_is(member->key, named) : tfev_time_rank(last) == TFEV_NO_RANK)
		return TFEV_OK;

	struct axis *axis = tfev_map_put(&reader->axes, named ? TFEV_STR("") : parent, sizeof *axis);
	double *times = tfev_arena_alloc(&reader->axes.arena, length_of(member) + 1, sizeof *times);

	if (!axis || !times)
		return tfev_no_memory(err);
	if (axis->time_member || (axis->step_member && axis->count != length_of(member)))
		return TFEV_OK;

	enum tfev_status status = tfev_elements_open(&elements, &subarray, subarray.view, err);

	if (status == TFEV_OK)
		status = tfev_elements_read(&elements, times, length_of(member), err);
	tfev_elements_close(&elements);
	if (status == TFEV_OK && (named || times[0] >= TFEV_EARLIEST_TIME || tfev_time_rank(last) == 0)) {
		axis->time_member = member;
		axis->times = times;
		axis->count = length_of(member);
	}
	return status;
}

static enum tfev_status find_axes(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_archive *archive = &reader->archive;
	const char *step_name = reader->options->step_column;
	const char *time_name = reader->options->time_column;

	for (size_t pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < archive->members.count; i++) {
			const struct tfev_member *member = &archive->members.items[i];

			if (!member->type.holds && !member->type.is_void && member->view->shape.rank <= 1)
				TFEV_TRY(pass == 0 ? offer_steps(reader, member, err) : offer_times(reader, member, err));
		}
	}

	const struct axis *top = tfev_map_find(&reader->axes, TFEV_STR(""));

	if (tfev_names_column(step_name) && !(top && top->step_member))
		return tfev_fail(err, TFEV_INVALID, "%s: --step-col: there is no 1-d array \"%s\"", archive->name,
		                 step_name);
	if (tfev_names_column(time_name) && !(top && top->time_member))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: --time-col: there is no 1-d array \"%s\" with a time for each step",
		                 archive->name, time_name);
	if (top && top->step_member)
		tfev_note(reader->env, "%s: steps from \"%.*s\"", archive->name, TFEV_FMT(top->step_member->key));
	return TFEV_OK;
}

static enum tfev_status open_series(struct reader *reader, struct tfev_str name, const char *ending,
                                    enum tfev_kind kind, void **handle, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = reader->consumer;
	struct tfev_str tag;
	void *run;

	TFEV_TRY(tfev_archive_join(&reader->archive, name, ending, TFEV_STR(""), &tag, err));
	TFEV_TRY(consumer->open_run(consumer->context, TFEV_STR(""), &run, err));
	TFEV_TRY(consumer->open_series(consumer->context, run, tag, kind, handle, err));
	if (tfev_map_find(&reader->tags, tag))
		return tfev_fail(err, TFEV_INVALID, "another array has the tag \"%.*s\" too", TFEV_FMT(tag));
	if (!tfev_map_put(&reader->tags, tag, 1))
		return tfev_no_memory(err);
	return TFEV_APPEND(reader->handles, *handle, err);
}

static bool has_steps(const struct series *series)
{
	return series->axis && series->axis->step_member;
}

static enum tfev_status plan_series(struct reader *reader, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const struct tfev_shape *shape = &member->view->shape;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	struct tfev_str name =
		member->key.size ? tfev_key_name(member->key) : tfev_path_stem(tfev_str(reader->archive.name));
	struct series series = {.member = member, .axis = tfev_map_find(&reader->axes, parent)};

	if (has_steps(&series) && parent.size && tfev_is_value_name(last))
		name = parent;
	if (!series.axis || !(series.axis->step_member || series.axis->time_member))
		series.axis = tfev_map_find(&reader->axes, TFEV_STR(""));
	if (series.axis && (member == series.axis->step_member || member == series.axis->time_member))
		return TFEV_OK;
	if (!tfev_member_is_usable(member, reader->options, false, reader->env))
		return TFEV_OK;

	if (shape->rank > 2 || (shape->rank == 2 && shape->sizes[1] == 0) ||
	    (has_steps(&series) && shape->rank && series.axis->count != length_of(member)) ||
	    (has_steps(&series) && series.axis->count == 0)) {
		tfev_note(reader->env,
		          "%s: skipped \"%.*s\": the shape %s is no series%s; `tfev summarize` takes any array",
		          reader->archive.name, TFEV_FMT(name), tfev_show_shape(shape).text,
		          has_steps(&series) ? " along the steps" : "");
		return TFEV_OK;
	}
	if (reader->options->name && reader->series.count)
		return tfev_refuse_name(err, reader->archive.name, "array");

	name = reader->options->name ? tfev_str(reader->options->name) : name;
	TFEV_TRY(open_series(reader, name, shape->rank == 2 ? "/mean" : "", TFEV_SCALAR, &series.scalar, err));
	if (shape->rank == 2)
		TFEV_TRY(open_series(reader, name, "", TFEV_HISTOGRAM, &series.histogram, err));
	return TFEV_APPEND(reader->series, series, err);
}

static enum tfev_status find_step_and_time(const struct reader *reader, const struct series *series,
                                           size_t row, int64_t *step, double *time, struct tfev_error *err)
{
	const struct axis *axis = series->axis;
	size_t length = length_of(series->member);
	size_t place =
		has_steps(series) ? row + axis->count - length : row; /* A lone value is at the last step. */
	bool has_times = axis && axis->times && (has_steps(series) || axis->count == length) &&
	                 !reader->options->time_is_given;

	*time = has_times && isfinite(axis->times[place]) ? tfev_unix_seconds(axis->times[place]) : NAN;
	if (!axis || !axis->steps)
		return tfev_step_advance(reader->first_step, row, step, err);
	*step = axis->steps[place];
	return TFEV_OK;
}

static enum tfev_status give_distribution(struct reader *reader, const struct series *series,
                                          struct tfev_elements *elements, size_t row, struct tfev_error *err)
{
	static const struct tfev_bucket_rule usual = {0};
	const struct tfev_consumer *consumer = reader->consumer;
	double values[TFEV_ELEMENT_BLOCK];
	struct tfev_moments stats = {0};
	struct tfev_histogram histogram;
	int64_t step;
	double time;

	TFEV_TRY(find_step_and_time(reader, series, row, &step, &time, err));
	TFEV_TRY(tfev_counter_start(&reader->counter, &usual, &stats, err));
	for (uint64_t left = series->member->view->shape.sizes[1]; left > 0;) {
		size_t count = (size_t)TFEV_MIN(left, TFEV_ELEMENT_BLOCK);

		TFEV_TRY(tfev_elements_read(elements, values, count, err));
		tfev_moments_add(&stats, values, count);
		tfev_counter_add(&reader->counter, values, count);
		left -= count;
	}
	reader->nonfinite += tfev_moments_nonfinite(&stats);

	struct tfev_number mean = tfev_double(tfev_statistic_of(&stats, TFEV_STAT_MEAN));

	TFEV_TRY(consumer->add_block(consumer->context,
	                             &(struct tfev_block){&series->scalar, 1, {1, &step, &time, &mean}}, err));
	if (stats.count == 0)
		return TFEV_OK;
	TFEV_TRY(tfev_counter_finish(&reader->counter, &stats, &histogram, err));
	return consumer->add_histogram(consumer->context, series->histogram, step, time, &histogram, err);
}

static enum tfev_status give_scalars(struct reader *reader, const struct series *series,
                                     struct tfev_elements *elements, size_t first_row, struct tfev_error *err)
{
	size_t count = TFEV_MIN(length_of(series->member) - first_row, BATCH_SIZE);
	int64_t steps[BATCH_SIZE];
	double times[BATCH_SIZE];
	double reals[BATCH_SIZE];
	struct tfev_number values[BATCH_SIZE];
	struct tfev_block block = {&series->scalar, 1, {count, steps, times, values}};

	TFEV_TRY(tfev_elements_read(elements, reals, count, err));
	for (size_t i = 0; i < count; i++) {
		TFEV_TRY(find_step_and_time(reader, series, first_row + i, &steps[i], &times[i], err));
		values[i] = tfev_double(reals[i]);
	}
	return reader->consumer->add_block(reader->consumer->context, &block, err);
}

static enum tfev_status give_series(struct reader *reader, const struct series *series,
                                    struct tfev_error *err)
{
	struct tfev_subarray subarray = tfev_subarray_of(series->member);
	struct tfev_elements elements;
	enum tfev_status status = tfev_elements_open(&elements, &subarray, subarray.view, err);

	for (size_t row = 0; status == TFEV_OK && row < length_of(series->member);
	     row += series->histogram ? 1 : BATCH_SIZE)
		status = series->histogram ? give_distribution(reader, series, &elements, row, err)
		                           : give_scalars(reader, series, &elements, row, err);
	tfev_elements_close(&elements);
	return status;
}

static enum tfev_status read_archive(struct reader *reader, struct tfev_stream *stream,
                                     struct tfev_error *err)
{
	const struct tfev_archive *archive = &reader->archive;
	bool all_have_steps = true;

	TFEV_TRY(tfev_archive_open(&reader->archive, stream, err));
	TFEV_TRY(find_axes(reader, err));
	for (size_t i = 0; i < archive->members.count; i++)
		TFEV_TRY(tfev_member_locate(&archive->members.items[i],
		                            plan_series(reader, &archive->members.items[i], err), err));
	if (reader->series.count == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: there is no scalar or series to import%s; `tfev summarize` takes any array",
		                 archive->name, reader->options->keys.count ? " that --key selects" : "");

	for (size_t i = 0; i < reader->series.count; i++)
		all_have_steps &= has_steps(&reader->series.items[i]);
	if (!all_have_steps)
		TFEV_TRY(reader->consumer->next_step(reader->consumer->context, reader->handles.items,
		                                     reader->handles.count, &reader->first_step, err));
	for (size_t i = 0; i < reader->series.count; i++)
		TFEV_TRY(give_series(reader, &reader->series.items[i], err));
	if (reader->nonfinite)
		tfev_note(reader->env, "%s: %" PRIu64 " NaN or infinite value%s left out of the histograms",
		          archive->name, reader->nonfinite, tfev_plural(reader->nonfinite));
	return TFEV_OK;
}

enum tfev_status tfev_read_arrays(struct tfev_source *source, const struct tfev_consumer *consumer,
                                  struct tfev_error *err)
{
	struct reader reader = {.consumer = consumer, .options = &source->options->table, .env = source->env};
	enum tfev_status status = read_archive(&reader, &source->text.stream, err);

	for (size_t i = 0; i < reader.axes.count; i++)
		free(((struct axis *)reader.axes.items[i].value)->steps);
	tfev_map_free(&reader.axes);
	tfev_map_free(&reader.tags);
	tfev_archive_close(&reader.archive);
	tfev_counter_free(&reader.counter);
	free(reader.series.items);
	free(reader.handles.items);
	return status;
}
