#include "ingest/pr_curve.h"

#include <inttypes.h>

#include "base/match.h"
#include "ingest/snapshot_writer.h"

#define USUAL_THRESHOLDS 127
#define LEAST_COUNT 1e-7 /* In the place of a denominator of 0. */

/* The examples whose score reaches a threshold, but not the next. */
struct bucket {
	double positives, negatives;
};

struct curve {
	int64_t step;
	struct bucket *buckets;
};

struct tracer {
	const struct tfev_pr_curve_options *options;
	struct tfev_snapshot_writer out;
	size_t thresholds;
	float *rows;

	/* For one snapshot. */
	const struct tfev_subarray *labels, *scores;
	const int64_t *steps;    /* One for each row of the arrays, or NULL if all are of one step. */
	struct tfev_map by_step; /* From the bytes of a step to its buckets. */
	TFEV_VEC(struct curve) curves;
};

static enum tfev_status find_array(const struct tfev_snapshot *snapshot, const char *option, const char *name,
                                   const struct tfev_subarray **found, struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = tfev_str(name)};

	for (size_t i = 0; i < snapshot->subarrays.count; i++) {
		*found = &snapshot->subarrays.items[i];
		if (tfev_str_is((*found)->name, name) || tfev_str_is((*found)->member->key, name))
			return TFEV_OK;
	}
	for (size_t i = 0; i < snapshot->archive.members.count; i++)
		tfev_nearest_offer(&nearest, snapshot->archive.members.items[i].key);
	return tfev_fail(err, TFEV_INVALID, "%s: %s: there is no %s of numbers \"%s\"%s", snapshot->archive.name,
	                 option, snapshot->archive.is_table ? "column" : "array", name, nearest.hint);
}

static struct tfev_shape without_ones(const struct tfev_shape *shape)
{
	struct tfev_shape squeezed = {0};

	for (size_t axis = 0; axis < shape->rank; axis++)
		if (shape->sizes[axis] != 1)
			squeezed.sizes[squeezed.rank++] = shape->sizes[axis];
	return squeezed;
}

static enum tfev_status check_pair(const struct tracer *tracer, const struct tfev_snapshot *snapshot,
                                   struct tfev_error *err)
{
	const struct tfev_shape *shape = &tracer->scores->view->shape;
	struct tfev_shape labels = without_ones(&tracer->labels->view->shape);
	struct tfev_shape scores = without_ones(shape);
	const struct tfev_member *member = tracer->scores->member;

	if (tracer->labels->member->lacks_rows || member->lacks_rows)
		return tfev_fail(err, TFEV_INVALID, "%s: some row has only one of a label and a score",
		                 snapshot->archive.name);
	if (!tfev_shape_equal(&labels, &scores))
		return tfev_member_fail(member, err, "the shape is %s, but that of the labels is %s",
		                        tfev_show_shape(shape).text,
		                        tfev_show_shape(&tracer->labels->view->shape).text);
	if (tfev_view_count(tracer->scores->view) == 0)
		return tfev_member_fail(member, err, "it is empty");

	uint64_t step_count = member->steps ? member->view->shape.sizes[0] : snapshot->step_count;

	if (tracer->steps && (shape->rank == 0 || shape->sizes[0] != step_count))
		return tfev_member_fail(member, err,
		                        "the shape %s does not have a row for each of the %" PRIu64 " steps",
		                        tfev_show_shape(shape).text, step_count);
	return TFEV_OK;
}

/* PyTorch's writer multiplies in the scores' own type, which decides the bucket of one at a threshold. It
 * takes bfloat16 as float16. */
static double bucket_of(double score, enum tfev_dtype dtype, size_t thresholds)
{
	const int half_digits = 11;
	double place = score * (double)(thresholds - 1);
	int exponent;

	if (dtype == TFEV_FLOAT32) {
		place = (float)place;
	} else if ((dtype == TFEV_FLOAT16 || dtype == TFEV_BFLOAT16) && thresholds <= USUAL_THRESHOLDS) {
		double fraction = frexp(place, &exponent);

		place = ldexp(rint(ldexp(fraction, half_digits)), exponent - half_digits);
	}
	return floor(place);
}

static enum tfev_status find_buckets(struct tracer *tracer, int64_t step, struct bucket **buckets,
                                     struct tfev_error *err)
{
	struct tfev_str key = {(const char *)&step, sizeof step};

	*buckets = tfev_map_put(&tracer->by_step, key, tracer->thresholds * sizeof **buckets);
	if (!*buckets)
		return tfev_no_memory(err);
	if (tracer->by_step.count == tracer->curves.count)
		return TFEV_OK;
	return TFEV_APPEND(tracer->curves, ((struct curve){step, *buckets}), err);
}

static enum tfev_status refuse_value(const struct tfev_subarray *subarray, uint64_t position, double value,
                                     const char *rule, struct tfev_error *err)
{
	struct tfev_view row_major = tfev_view_of(&subarray->view->shape, false);
	struct tfev_shape index = tfev_view_index(&row_major, position);
	struct tfev_number number =
		subarray->dtype == TFEV_FLOAT32 ? tfev_float((float)value) : tfev_double(value);

	return tfev_member_fail(subarray->member, err, "%s at index %s, but %s", tfev_show(number).text,
	                        tfev_show_shape(&index).text, rule);
}

static enum tfev_status count_example(const struct tracer *tracer, uint64_t position, double label,
                                      double score, struct bucket *buckets, struct tfev_error *err)
{
	double bucket = bucket_of(score, tracer->scores->dtype, tracer->thresholds);

	if (!(label >= 0 && label <= 1))
		return refuse_value(tracer->labels, position, label, "a label is from 0 to 1", err);
	if (!(bucket >= 0 && bucket < (double)tracer->thresholds))
		return refuse_value(tracer->scores, position, score,
		                    "a score is a probability from 0 to 1, and no logit", err);
	buckets[(size_t)bucket].positives += label;
	buckets[(size_t)bucket].negatives += 1 - label;
	return TFEV_OK;
}

static enum tfev_status count_examples(struct tracer *tracer, struct tfev_elements *labels,
                                       struct tfev_elements *scores, struct tfev_error *err)
{
	uint64_t row_size = tracer->steps ? scores->left / tracer->scores->view->shape.sizes[0] : scores->left;
	double label_block[TFEV_ELEMENT_BLOCK];
	double score_block[TFEV_ELEMENT_BLOCK];
	struct bucket *buckets;

	for (uint64_t position = 0; scores->left;) {
		size_t count = (size_t)TFEV_MIN(row_size - position % row_size, TFEV_ELEMENT_BLOCK);

		TFEV_TRY(find_buckets(tracer, tracer->steps ? tracer->steps[position / row_size] : tracer->out.step,
		                      &buckets, err));
		TFEV_TRY(tfev_elements_read(labels, label_block, count, err));
		TFEV_TRY(tfev_elements_read(scores, score_block, count, err));
		for (size_t i = 0; i < count; i++)
			TFEV_TRY(count_example(tracer, position++, label_block[i], score_block[i], buckets, err));
	}
	return TFEV_OK;
}

static enum tfev_status read_examples(struct tracer *tracer, struct tfev_error *err)
{
	struct tfev_elements labels;
	struct tfev_elements scores = {0};
	enum tfev_status status = tfev_elements_open(&labels, tracer->labels, tracer->labels->view, err);

	tfev_map_free(&tracer->by_step);
	tracer->curves.count = 0;
	if (status == TFEV_OK)
		status = tfev_elements_open(&scores, tracer->scores, tracer->scores->view, err);
	if (status == TFEV_OK)
		status = count_examples(tracer, &labels, &scores, err);
	tfev_elements_close(&labels);
	tfev_elements_close(&scores);
	return status;
}

static void fill_rows(float *rows, const struct bucket *buckets, size_t thresholds)
{
	struct bucket all = {0};
	struct bucket above = {0};

	for (size_t i = thresholds; i-- > 0;) {
		all.positives += buckets[i].positives;
		all.negatives += buckets[i].negatives;
	}
	for (size_t i = thresholds; i-- > 0;) {
		above.positives += buckets[i].positives;
		above.negatives += buckets[i].negatives;

		const double column[TFEV_PR_ROWS] = {
			[TFEV_PR_TRUE_POSITIVES] = above.positives,
			[TFEV_PR_FALSE_POSITIVES] = above.negatives,
			[TFEV_PR_TRUE_NEGATIVES] = all.negatives - above.negatives,
			[TFEV_PR_FALSE_NEGATIVES] = all.positives - above.positives,
			[TFEV_PR_PRECISION] = above.positives / fmax(above.positives + above.negatives, LEAST_COUNT),
			[TFEV_PR_RECALL] = above.positives / fmax(all.positives, LEAST_COUNT),
		};

		for (size_t row = 0; row < TFEV_PR_ROWS; row++)
			rows[row * thresholds + i] = (float)column[row];
	}
}

static int compare_curves(const void *left, const void *right)
{
	return TFEV_ORDER(((const struct curve *)left)->step, ((const struct curve *)right)->step);
}

static enum tfev_status write_curves(struct tracer *tracer, struct tfev_tag_writer *tag_writer,
                                     struct tfev_error *err)
{
	struct tfev_buf *values;

	TFEV_SORT(tracer->curves, compare_curves);
	for (size_t i = 0; i < tracer->curves.count; i++) {
		const struct curve *curve = &tracer->curves.items[i];

		fill_rows(tracer->rows, curve->buckets, tracer->thresholds);
		TFEV_TRY(tfev_tag_writer_value(tag_writer, curve->step, tracer->out.time, &values, err));
		if (values)
			tfev_encode_pr_curve(values, tag_writer->tag, tracer->rows, tracer->thresholds);
	}
	return TFEV_OK;
}

static enum tfev_status write_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                       struct tfev_error *err)
{
	struct tracer *tracer = context;
	const struct tfev_pr_curve_options *options = tracer->options;

	TFEV_TRY(find_array(snapshot, "--labels", options->labels, &tracer->labels, err));
	TFEV_TRY(find_array(snapshot, "--scores", options->scores, &tracer->scores, err));
	tracer->steps = snapshot->step_count > 1 ? snapshot->steps : tracer->scores->member->steps;
	TFEV_TRY(check_pair(tracer, snapshot, err));

	struct tfev_str tag = options->tag ? tfev_str(options->tag) : tracer->scores->name;

	tfev_snapshot_begin(&tracer->out, snapshot);
	TFEV_TRY(tfev_snapshot_add_tags(&tracer->out, tag, 1, false, TFEV_PR_CURVE, err));
	TFEV_TRY(tfev_snapshot_choose_step(&tracer->out, err));
	TFEV_TRY(read_examples(tracer, err));
	return write_curves(tracer, tracer->out.tag_writers.items[0], err);
}

enum tfev_status tfev_write_pr_curves(struct tfev_writer *writer, const struct tfev_words *paths,
                                      const struct tfev_pr_curve_options *options, struct tfev_error *err)
{
	const char *keys[] = {options->labels, options->scores};
	struct tfev_array_options arrays = options->arrays;
	struct tracer tracer = {.options = options,
	                        .thresholds = options->thresholds ? options->thresholds : USUAL_THRESHOLDS};

	if (!options->labels || !options->scores)
		return tfev_fail(err, TFEV_USAGE,
		                 "name the two arrays or columns with --labels NAME and --scores NAME");
	if (tracer.thresholds < 2 || tracer.thresholds > TFEV_MAX_BUCKETS)
		return tfev_fail(err, TFEV_USAGE, "--thresholds is from 2 to %d", TFEV_MAX_BUCKETS);
	arrays.table.keys = (struct tfev_words){.items = keys, .count = TFEV_COUNT(keys)};
	arrays.table.key_option = "--labels or --scores";
	arrays.table.has_booleans = true;
	tracer.rows = tfev_calloc(tracer.thresholds, TFEV_PR_ROWS * sizeof *tracer.rows);
	if (!tracer.rows)
		return tfev_no_memory(err);

	enum tfev_status status = tfev_snapshot_writer_open(&tracer.out, writer, &arrays, err);

	tracer.out.reader.numbers_any_file = tracer.out.reader.leaves_grouping = true;
	if (status == TFEV_OK)
		status = tfev_snapshots_each(&tracer.out.reader, paths, write_snapshot, &tracer, err);
	tfev_snapshot_writer_close(&tracer.out);
	tfev_map_free(&tracer.by_step);
	free(tracer.curves.items);
	free(tracer.rows);
	return status;
}
