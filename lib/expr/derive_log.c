/* Reads a log once for the tags that the definitions use, and writes the derived points as records to a
 * temporary file. Each run's part of that becomes its last file. */
#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "expr/derive_parts.h"

#define MOST_PENDING (256 * TFEV_KIB)

/* The runs for which a definition gave nothing, or was undecided. */
struct shortfall {
	size_t runs;
	bool has_points; /* The definition gave points in some run. */
	const char *first_run;
	struct tfev_result cause;
	struct tfev_result latest; /* For the run at hand. */

	/* Where a condition first met a NaN. */
	const char *undecided_run;
	int64_t undecided_step;
};

struct log_deriver {
	struct tfev_derivation derivation;
	const struct tfev_query *query;
	struct tfev_log *log;
	struct tfev_env *env;
	bool is_baseline, has_told_rounding;

	struct shortfall *shortfalls; /* For each definition. */
	struct tfev_file *files;      /* For each run. */
	struct tfev_stream *scratch;
	uint64_t written;
	struct tfev_buf pending;

	/* For the definition that is being derived. */
	struct tfev_series_reader *reader;
	struct tfev_curve_reader stored;
	struct tfev_derived_encoder encoder;
	struct tfev_optional_integer undecided_step;
};

/* TensorBoard draws only float32 scalars. Rounding to one is no news, unless a count loses its last digits or
 * a value its whole size. */
static void warn_of_rounding(struct log_deriver *deriver, const struct tfev_batch *points)
{
	for (size_t i = 0; i < points->count && !deriver->has_told_rounding; i++) {
		double value = tfev_number_real(points->values[i]);
		struct tfev_number stored = tfev_float((float)value);

		if (value != trunc(value) || tfev_number_shown(stored) == value || stored.real == value)
			continue;
		tfev_remark(deriver->env, TFEV_WARNING,
		            "--derive %.*s is stored as float32, so %s at step %" PRId64 " becomes %s",
		            TFEV_FMT(deriver->encoder.tag), tfev_show(points->values[i]).text, points->steps[i],
		            tfev_show(stored).text);
		deriver->has_told_rounding = true;
	}
}

static void find_undecided(struct log_deriver *deriver, const struct tfev_batch *points)
{
	for (size_t i = 0; i < points->count && !deriver->undecided_step.given; i++) {
		struct tfev_sample point = tfev_batch_at(points, i);

		if (isnan(tfev_number_real(point.value)) &&
		    tfev_is_in_range(deriver->query, point.step, point.wall_time))
			deriver->undecided_step = (struct tfev_optional_integer){true, point.step};
	}
}

/* The whole series comes before its first record, since a problem may show only at its end. */
static enum tfev_status compute(struct log_deriver *deriver, const struct tfev_expr *definition,
                                struct tfev_stored_curve *curve, struct tfev_result *result,
                                struct tfev_error *err)
{
	struct tfev_scratch *scratch = &deriver->derivation.measurer.scratch;
	struct tfev_batch points;

	do {
		TFEV_TRY(tfev_definition_next(deriver->reader, &points, result, err));
		if (tfev_is_condition(definition->root))
			find_undecided(deriver, &points);
		TFEV_TRY(tfev_stored_curve_append(curve, scratch, &points, err));
	} while (points.count);

	if (curve->count || result->has_problem)
		return tfev_stored_curve_finish(curve, scratch, err);
	if (tfev_series_reader_extent(deriver->reader).count)
		return tfev_report_never(definition->root, result);
	return tfev_series_reader_explain(deriver->reader, result, err);
}

static enum tfev_status write_pending(struct log_deriver *deriver, struct tfev_error *err)
{
	if (!deriver->scratch)
		TFEV_TRY(tfev_log_new_scratch(deriver->log, &deriver->scratch, err));
	TFEV_TRY(tfev_write_all(deriver->scratch->fd, tfev_buf_str(&deriver->pending), "temporary file", err));
	deriver->written += deriver->pending.size;
	deriver->pending.size = 0;
	return TFEV_OK;
}

static enum tfev_status write_records(struct log_deriver *deriver, const struct tfev_measured_tag *tag,
                                      struct tfev_error *err)
{
	struct tfev_curve_reader *stored = &deriver->stored;

	stored->curve = &tag->stored;
	stored->scratch = tag->scratch;
	for (uint64_t next = 0; next < tag->count; next += stored->block.count) {
		TFEV_TRY(tfev_curve_reader_load(stored, next, err));
		if (deriver->encoder.as_float32)
			warn_of_rounding(deriver, &stored->block);
		TFEV_TRY(tfev_derived_encode(&deriver->encoder, &stored->block, &deriver->pending, err));
		if (deriver->pending.size > MOST_PENDING)
			TFEV_TRY(write_pending(deriver, err));
	}
	return write_pending(deriver, err);
}

static enum tfev_status add_series(struct log_deriver *deriver, const struct tfev_expr *definition,
                                   struct tfev_measured_run *run, struct tfev_stored_curve *curve,
                                   struct tfev_result *result, struct tfev_error *err)
{
	struct tfev_measured_tag *tag;

	deriver->encoder.tag = definition->name;
	deriver->encoder.as_float32 = deriver->query->derive.is_written;
	deriver->encoder.has_points = false;
	TFEV_TRY(tfev_definition_open(definition, run, &deriver->reader, result, err));
	if (!result->has_problem)
		TFEV_TRY(compute(deriver, definition, curve, result, err));
	if (result->has_problem)
		return TFEV_OK;

	TFEV_TRY(tfev_definition_add_tag(&deriver->derivation, definition, run, &tag, err));
	tag->stored = *curve;
	tag->count = curve->count;
	tag->scratch = &deriver->derivation.measurer.scratch;
	*curve = (struct tfev_stored_curve){0};
	return write_records(deriver, tag, err);
}

static bool has_scalars(const struct tfev_measured_run *run)
{
	for (size_t i = 0; i < run->tags.count; i++)
		if (tfev_measured_tag_at(run, i)->kind == TFEV_SCALAR)
			return true;
	return false;
}

/* Two kinds of run are not worth a warning: one without scalars, as many writers leave beside the others, and
 * one that has the tag from elsewhere. A second name for a tag need not be used at all. */
static void record_outcome(struct shortfall *shortfall, const struct tfev_expr *definition,
                           const struct tfev_run *run, const struct tfev_measured_run *measured)
{
	const struct tfev_result *result = &shortfall->latest;
	bool has_tag = tfev_measured_tag_named(measured, definition->name) != NULL;
	bool is_excused = has_tag || !has_scalars(measured);

	shortfall->has_points |= !result->has_problem || (has_tag && definition->root->operation == TFEV_OP_TAG);
	if (!result->has_problem)
		return;
	if (!shortfall->first_run || (shortfall->runs == 0 && !is_excused)) {
		shortfall->first_run = run->name.data;
		shortfall->cause = *result;
	}
	shortfall->runs += !is_excused;
}

/* A run that has the tag keeps it, provided that the definition is meant for other runs. */
static enum tfev_status keep_own_tag(struct log_deriver *deriver, const struct tfev_expr *definition,
                                     const struct tfev_run *run, struct tfev_measured_run *measured,
                                     struct tfev_result *result, struct tfev_error *err)
{
	TFEV_TRY(tfev_definition_open(definition, measured, &deriver->reader, result, err));
	return result->is_missing ? TFEV_OK : tfev_definition_refuse_name(definition, run, err);
}

static enum tfev_status derive_series(struct log_deriver *deriver, size_t index, const struct tfev_run *run,
                                      struct tfev_measured_run *measured, struct tfev_error *err)
{
	const struct tfev_expr *definition = &deriver->derivation.definitions.items[index];
	struct tfev_stored_curve curve = {.keeps_times = true};
	struct tfev_result result = {0};
	struct shortfall *shortfall = &deriver->shortfalls[index];
	enum tfev_status status = TFEV_OK;

	deriver->undecided_step.given = false;

	/* A baseline may be a dump that was made with the same --derive. */
	if (!tfev_measured_tag_named(measured, definition->name))
		status = add_series(deriver, definition, measured, &curve, &result, err);
	else if (!deriver->is_baseline)
		status = keep_own_tag(deriver, definition, run, measured, &result, err);

	shortfall->latest = result;
	if (deriver->undecided_step.given && !shortfall->undecided_run) {
		shortfall->undecided_run = run->name.data;
		shortfall->undecided_step = deriver->undecided_step.value;
	}
	tfev_series_reader_close(deriver->reader);
	deriver->reader = NULL;
	tfev_stored_curve_free(&curve);
	return status;
}

static enum tfev_status derive_run(void *context, const struct tfev_run *run,
                                   struct tfev_measured_run *measured, struct tfev_error *err)
{
	struct log_deriver *deriver = context;
	struct tfev_file *file = &deriver->files[run - deriver->log->runs.items];

	file->start = deriver->written;
	for (size_t i = 0; i < deriver->derivation.definitions.count; i++)
		TFEV_TRY(derive_series(deriver, i, run, measured, err));
	file->size = deriver->written - file->start;
	for (size_t i = 0; i < deriver->derivation.definitions.count; i++)
		record_outcome(&deriver->shortfalls[i], &deriver->derivation.definitions.items[i], run, measured);
	return TFEV_OK;
}

static enum tfev_status fail_gates(struct tfev_log *log, struct tfev_str message, struct tfev_error *err)
{
	TFEV_TRY(tfev_arena_keep(&log->arena, &message, err));
	return TFEV_APPEND(log->underived, message.data, err);
}

/* The NaN that stands for an undecided point is a point like any other to count and first_step, which would
 * take it for one where the condition holds. */
static enum tfev_status report_undecided(struct log_deriver *deriver, size_t index, struct tfev_error *err)
{
	const struct shortfall *shortfall = &deriver->shortfalls[index];

	if (!shortfall->undecided_run)
		return TFEV_OK;
	tfev_error_set(err, "--derive %.*s is undecided in %srun %s, as it meets a NaN at step %" PRId64,
	               TFEV_FMT(deriver->derivation.definitions.items[index].name),
	               deriver->is_baseline ? "the baseline's " : "", shortfall->undecided_run,
	               shortfall->undecided_step);
	tfev_remark_send(deriver->env, TFEV_WARNING, err);
	return fail_gates(deriver->log, tfev_str(err->message), err);
}

/* A definition that gives nothing at all is probably a mistake, which no gate may pass and no edit ignore. */
static enum tfev_status report_shortfall(struct log_deriver *deriver, size_t index, struct tfev_error *err)
{
	const struct shortfall *shortfall = &deriver->shortfalls[index];
	struct tfev_str name = deriver->derivation.definitions.items[index].name;
	bool is_mistake = !shortfall->has_points && !deriver->is_baseline && deriver->query->shard.count < 2;

	if (!shortfall->first_run || (shortfall->has_points && shortfall->runs == 0))
		return TFEV_OK;
	if (deriver->log->runs.count == 1)
		tfev_error_set(err, "--derive %.*s gives no point%s: %s", TFEV_FMT(name),
		               deriver->is_baseline ? " in the baseline" : "", shortfall->cause.message);
	else
		tfev_error_set(err, "--derive %.*s gives no point in %zu of %s%zu runs, such as %s: %s",
		               TFEV_FMT(name), shortfall->has_points ? shortfall->runs : deriver->log->runs.count,
		               deriver->is_baseline ? "the baseline's " : "", deriver->log->runs.count,
		               shortfall->first_run, shortfall->cause.message);
	if (is_mistake && deriver->query->derive.is_written)
		return TFEV_INVALID;
	tfev_remark_send(deriver->env, TFEV_WARNING, err);
	return is_mistake ? fail_gates(deriver->log, tfev_str(err->message), err) : TFEV_OK;
}

static enum tfev_status add_file(struct tfev_log *log, struct tfev_run *run, struct tfev_file file,
                                 struct tfev_error *err)
{
	struct tfev_file *files = tfev_arena_alloc(&log->arena, run->file_count + 1, sizeof *files);

	if (!files)
		return tfev_no_memory(err);
	memcpy(files, run->files, run->file_count * sizeof *files);
	file.path = TFEV_DERIVED_PATH;
	file.converted = file.is_derived = true;
	file.folder = TFEV_STR("");
	file.sub_run = files[run->file_count - 1].sub_run;
	files[run->file_count++] = file;
	run->files = files;
	log->bytes += file.size;
	return TFEV_OK;
}

static enum tfev_status derive(struct log_deriver *deriver, struct tfev_error *err)
{
	struct tfev_log *log = deriver->log;

	TFEV_TRY(tfev_derivation_start(&deriver->derivation, deriver->query, deriver->env, err));
	deriver->shortfalls = tfev_calloc(deriver->derivation.definitions.count, sizeof *deriver->shortfalls);
	deriver->files = tfev_calloc(log->runs.count, sizeof *deriver->files);
	if (!deriver->shortfalls || !deriver->files)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_measure_log(&deriver->derivation.measurer, log, derive_run, deriver, err));

	for (size_t i = 0; i < log->runs.count; i++) {
		deriver->files[i].pipe = deriver->scratch;
		if (deriver->files[i].size)
			TFEV_TRY(add_file(log, &log->runs.items[i], deriver->files[i], err));
	}
	for (size_t i = 0; i < deriver->derivation.definitions.count; i++) {
		TFEV_TRY(report_shortfall(deriver, i, err));
		TFEV_TRY(report_undecided(deriver, i, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_derive_log(const struct tfev_query *query, struct tfev_log *log, unsigned flags,
                                 struct tfev_env *env, struct tfev_error *err)
{
	struct log_deriver deriver = {
		.query = query, .log = log, .env = env, .is_baseline = flags & TFEV_LOG_BASELINE};
	enum tfev_status status = derive(&deriver, err);

	tfev_derivation_free(&deriver.derivation);
	tfev_curve_reader_free(&deriver.stored);
	tfev_buf_free(&deriver.encoder.value);
	tfev_buf_free(&deriver.pending);
	free(deriver.shortfalls);
	free(deriver.files);
	return status;
}
