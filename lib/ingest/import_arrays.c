/* Series in npz and npy files. An array runs along the step array beside it (as "loss/value" does along
 * "loss/step"), or else along the one at the top. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "ingest/import.h"
#include "table/names.h"
#include "tensor/measure.h"
#include "tensor/select.h"
#include "write/tag_writer.h"

/* The steps and times of the arrays below one path. */
struct axis {
	const struct tfev_member *step_member, *time_member;
	int step_rank;
	int64_t *steps;
	double *times;
	size_t count;
};

struct series {
	const struct tfev_member *member;
	const struct axis *axis; /* NULL if its rows are counted. */
	struct tfev_tag_writer *scalar, *histogram;
};

struct importer {
	struct tfev_writer *writer;
	const struct tfev_table_options *options;
	struct tfev_archive archive;
	struct tfev_map axes;
	TFEV_VEC(struct series) series;
	struct tfev_step_finder finder;
	struct tfev_buf tag;
	struct tfev_counter counter;
	double time;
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
	return member->npy.shape.rank ? (size_t)member->npy.shape.sizes[0] : 1;
}

/* "epochs" may be a setting, and "steps" the lengths of episodes. */
static bool are_like_steps(const struct tfev_member *member, struct tfev_str name, const int64_t *steps)
{
	size_t count = length_of(member);
	size_t falls = 0;
	bool all_equal = true;

	if (tfev_is_surely_step(name) || tfev_name_is(name, "epoch"))
		return true;
	for (size_t i = 1; i < count; i++) {
		falls += steps[i] < steps[i - 1];
		all_equal &= steps[i] == steps[0];
	}
	return member->npy.shape.rank && tfev_is_like_counter(count, falls, all_equal);
}

static enum tfev_status offer_steps(struct importer *importer, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const char *named = importer->options->step_column;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	int rank = named ? (tfev_str_is(member->key, named) ? 0 : TFEV_NO_RANK) : tfev_step_rank(last);
	int64_t *steps;

	if (rank == TFEV_NO_RANK || importer->writer->options->step.given)
		return TFEV_OK;

	struct axis *axis = tfev_map_put(&importer->axes, named ? TFEV_STR("") : parent, sizeof *axis);

	if (!axis)
		return tfev_no_memory(err);
	rank += member->npy.shape.rank == 0 ? TFEV_NO_RANK : 0; /* A list of steps beats a single one. */
	if (axis->step_member && axis->step_rank <= rank)
		return TFEV_OK;

	enum tfev_status status = tfev_member_steps(member, &steps, err);

	if (status == TFEV_OK && !named && !are_like_steps(member, last, steps))
		status = TFEV_END;
	free(status == TFEV_OK ? axis->steps : steps);
	if (status == TFEV_OK)
		*axis = (struct axis){
			.step_member = member, .step_rank = rank, .steps = steps, .count = length_of(member)};
	if (status == TFEV_END && (named || tfev_is_surely_step(last)))
		return tfev_member_locate(
			member,
			tfev_fail(err, TFEV_INVALID, "steps must be whole numbers (--step-col picks another array)"),
			err);
	return tfev_end_is_ok(status);
}

static enum tfev_status offer_times(struct importer *importer, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const char *named = importer->options->time_column;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	struct tfev_subject subject = tfev_subject_of(member);
	struct tfev_elements elements;

	if (named ? !tfev_str_is(member->key, named) : tfev_time_rank(last) == TFEV_NO_RANK)
		return TFEV_OK;

	struct axis *axis = tfev_map_put(&importer->axes, named ? TFEV_STR("") : parent, sizeof *axis);
	double *times = tfev_arena_alloc(&importer->axes.arena, length_of(member) + 1, sizeof *times);

	if (!axis || !times)
		return tfev_no_memory(err);
	if (axis->time_member || (axis->step_member && axis->count != length_of(member)))
		return TFEV_OK;

	enum tfev_status status = tfev_elements_open(&elements, &subject, &subject.view, err);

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

static enum tfev_status find_axes(struct importer *importer, struct tfev_error *err)
{
	const struct tfev_archive *archive = &importer->archive;
	const char *step_name = importer->options->step_column;
	const char *time_name = importer->options->time_column;

	for (size_t pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < archive->members.count; i++) {
			const struct tfev_member *member = &archive->members.items[i];

			if (!member->npy.holds && !member->npy.is_void && member->npy.shape.rank <= 1)
				TFEV_TRY(pass == 0 ? offer_steps(importer, member, err) : offer_times(importer, member, err));
		}
	}

	const struct axis *top = tfev_map_find(&importer->axes, TFEV_STR(""));

	if (step_name && strcmp(step_name, "none") != 0 && !(top && top->step_member))
		return tfev_fail(err, TFEV_INVALID, "%s: --step-col: there is no 1-d array \"%s\"", archive->name,
		                 step_name);
	if (time_name && strcmp(time_name, "none") != 0 && !(top && top->time_member))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: --time-col: there is no 1-d array \"%s\" with a time for each step",
		                 archive->name, time_name);
	if (top && top->step_member)
		tfev_note(importer->writer->env, "%s: steps from \"%.*s\"", archive->name,
		          TFEV_FMT(top->step_member->key));
	return TFEV_OK;
}

static enum tfev_status open_tag_writer(struct importer *importer, struct tfev_str name, const char *ending,
                                        enum tfev_kind kind, struct tfev_tag_writer **tag_writer,
                                        struct tfev_error *err)
{
	importer->tag.size = 0;
	tfev_buf_add(&importer->tag, name);
	tfev_buf_text(&importer->tag, ending);
	TFEV_TRY(tfev_buf_status(&importer->tag, err));
	TFEV_TRY(tfev_tag_writer_open_top(importer->writer, tfev_buf_str(&importer->tag), kind, tag_writer, err));
	if ((*tag_writer)->owner == &importer->archive)
		return tfev_fail(err, TFEV_INVALID, "another array has the tag \"%.*s\" too",
		                 TFEV_FMT((*tag_writer)->tag));
	(*tag_writer)->owner = &importer->archive;
	tfev_step_follow(&importer->finder, *tag_writer);
	return TFEV_OK;
}

static enum tfev_status plan_series(struct importer *importer, const struct tfev_member *member,
                                    struct tfev_error *err)
{
	const struct tfev_shape *shape = &member->npy.shape;
	struct tfev_str last;
	struct tfev_str parent = parent_of(member->key, &last);
	struct tfev_str name =
		member->key.size ? tfev_key_name(member->key) : tfev_path_stem(tfev_str(importer->archive.name));
	struct series series = {.member = member, .axis = tfev_map_find(&importer->axes, parent)};

	if (series.axis && series.axis->step_member && parent.size && tfev_is_value_name(last))
		name = parent;
	if (!series.axis || !(series.axis->step_member || series.axis->time_member))
		series.axis = tfev_map_find(&importer->axes, TFEV_STR(""));
	if (series.axis && (member == series.axis->step_member || member == series.axis->time_member))
		return TFEV_OK;
	if (!tfev_member_is_usable(member, importer->options, false, importer->writer->env))
		return TFEV_OK;

	bool has_steps = series.axis && series.axis->step_member;

	if (shape->rank > 2 || (shape->rank == 2 && shape->sizes[1] == 0) ||
	    (has_steps && shape->rank && series.axis->count != length_of(member)) ||
	    (has_steps && series.axis->count == 0)) {
		tfev_note(importer->writer->env,
		          "%s: skipped \"%.*s\": the shape %s is no series%s; `tfev summarize` takes any array",
		          importer->archive.name, TFEV_FMT(name), tfev_show_shape(shape).text,
		          has_steps ? " along the steps" : "");
		return TFEV_OK;
	}
	if (importer->options->name && importer->series.count)
		return tfev_fail(
			err, TFEV_USAGE,
			"%s: --name is for one array, but there are more; pick one with --key, or use --prefix",
			importer->archive.name);

	name = importer->options->name ? tfev_str(importer->options->name) : name;
	TFEV_TRY(
		open_tag_writer(importer, name, shape->rank == 2 ? "/mean" : "", TFEV_SCALAR, &series.scalar, err));
	if (shape->rank == 2)
		TFEV_TRY(open_tag_writer(importer, name, "", TFEV_HISTOGRAM, &series.histogram, err));
	return TFEV_APPEND(importer->series, series, err);
}

static enum tfev_status write_distribution(struct importer *importer, const struct series *series,
                                           struct tfev_elements *elements, int64_t step, double time,
                                           struct tfev_error *err)
{
	static const struct tfev_bucket_rule usual = {0};
	double block[TFEV_ELEMENT_BLOCK];
	struct tfev_moments stats = {0};
	struct tfev_histogram histogram;
	struct tfev_buf *values;

	TFEV_TRY(tfev_counter_start(&importer->counter, &usual, &stats, err));
	for (uint64_t left = series->member->npy.shape.sizes[1]; left > 0;) {
		size_t count = (size_t)TFEV_MIN(left, TFEV_ELEMENT_BLOCK);

		TFEV_TRY(tfev_elements_read(elements, block, count, err));
		tfev_moments_add(&stats, block, count);
		tfev_counter_add(&importer->counter, block, count);
		left -= count;
	}
	importer->nonfinite += tfev_moments_nonfinite(&stats);
	TFEV_TRY(
		tfev_tag_writer_scalar(series->scalar, step, time, tfev_statistic_of(&stats, TFEV_STAT_MEAN), err));
	if (stats.count == 0)
		return TFEV_OK;

	TFEV_TRY(tfev_counter_finish(&importer->counter, &stats, &histogram, err));
	TFEV_TRY(tfev_tag_writer_value(series->histogram, step, time, &values, err));
	if (values)
		tfev_encode_histogram(values, series->histogram->tag, &histogram);
	return TFEV_OK;
}

static enum tfev_status write_rows(struct importer *importer, const struct series *series,
                                   struct tfev_elements *elements, int64_t first_step, struct tfev_error *err)
{
	const struct axis *axis = series->axis;
	size_t length = length_of(series->member);
	bool has_steps = axis && axis->step_member;
	bool has_times =
		axis && axis->times && (has_steps || axis->count == length) && !importer->writer->options->time.given;

	for (size_t row = 0; row < length; row++) {
		size_t place =
			has_steps ? row + axis->count - length : row; /* A lone value belongs to the last step. */
		double time = has_times && isfinite(axis->times[place]) ? tfev_unix_seconds(axis->times[place])
		                                                        : importer->time;
		int64_t step = has_steps ? axis->steps[place] : 0;
		double value;

		if (!has_steps)
			TFEV_TRY(tfev_step_advance(first_step, row, &step, err));
		if (series->histogram) {
			TFEV_TRY(write_distribution(importer, series, elements, step, time, err));
		} else {
			TFEV_TRY(tfev_elements_read(elements, &value, 1, err));
			TFEV_TRY(tfev_tag_writer_scalar(series->scalar, step, time, value, err));
		}
	}
	return TFEV_OK;
}

static enum tfev_status write_series(struct importer *importer, const struct series *series,
                                     struct tfev_error *err)
{
	struct tfev_subject subject = tfev_subject_of(series->member);
	struct tfev_elements elements;
	int64_t first_step = 0;
	enum tfev_status status = tfev_elements_open(&elements, &subject, &subject.view, err);

	if (status == TFEV_OK && !(series->axis && series->axis->step_member))
		status = tfev_step_choose(importer->writer, &importer->finder, &first_step, err);
	if (status == TFEV_OK)
		status = write_rows(importer, series, &elements, first_step, err);
	tfev_elements_close(&elements);

	/* The next file may have the same tags. */
	series->scalar->owner = NULL;
	if (series->histogram)
		series->histogram->owner = NULL;
	return status;
}

static enum tfev_status import(struct importer *importer, struct tfev_stream *source, struct tfev_error *err)
{
	const struct tfev_archive *archive = &importer->archive;

	TFEV_TRY(tfev_archive_open(&importer->archive, source, err));
	TFEV_TRY(find_axes(importer, err));
	for (size_t i = 0; i < archive->members.count; i++)
		TFEV_TRY(tfev_member_locate(&archive->members.items[i],
		                            plan_series(importer, &archive->members.items[i], err), err));
	if (importer->series.count == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: there is no scalar or series to import%s; `tfev summarize` takes any array",
		                 archive->name, importer->options->keys.count ? " that --key selects" : "");

	for (size_t i = 0; i < importer->series.count; i++)
		TFEV_TRY(write_series(importer, &importer->series.items[i], err));
	if (importer->nonfinite)
		tfev_note(importer->writer->env, "%s: %" PRIu64 " NaN or infinite value%s left out of the histograms",
		          archive->name, importer->nonfinite, tfev_plural(importer->nonfinite));
	return TFEV_OK;
}

enum tfev_status tfev_import_arrays(struct tfev_writer *writer, struct tfev_stream *source,
                                    const struct tfev_table_options *options, struct tfev_error *err)
{
	struct importer importer = {.writer = writer, .options = options, .time = tfev_writer_time(writer)};
	enum tfev_status status = import(&importer, source, err);

	for (size_t i = 0; i < importer.axes.count; i++)
		free(((struct axis *)importer.axes.items[i].value)->steps);
	tfev_map_free(&importer.axes);
	tfev_archive_close(&importer.archive);
	tfev_buf_free(&importer.tag);
	tfev_counter_free(&importer.counter);
	free(importer.series.items);
	return status;
}
