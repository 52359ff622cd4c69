#include "judge/lint.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/match.h"

#define CLOCK_SLACK 2.0 /* Seconds by which one writer's files may seem to overlap. */
#define SPLIT_WRITERS "`tfev edit --split-by writer` gives each writer a log of its own"

static enum tfev_status lint_time(struct tfev_lint *lint, const struct tfev_point *point,
                                  struct tfev_error *err)
{
	double time = point->item->wall_time;

	if (isfinite(time) && tfev_item_is_value(point->item)) {
		if (!lint->current.file)
			lint->current = (struct tfev_lint_times){point->file, time, time};
		lint->current.first = fmin(lint->current.first, time);
		lint->current.last = fmax(lint->current.last, time);
	}
	if (isfinite(time) || lint->file_has_bad_time)
		return TFEV_OK;

	lint->file_has_bad_time = true;
	return tfev_verdict_fail(
		lint->verdict,
		tfev_finding_at(point, "bad-time", "`tfev repair` gives such events the time of the one before"), err,
		"the wall time is %s, so TensorBoard's default reader drops %s", tfev_show(tfev_double(time)).text,
		isnan(time) ? "the rest of the file" : "the event");
}

static enum tfev_status lint_first_value(struct tfev_lint *lint, const struct tfev_point *point,
                                         struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	if (series->kind == series->first_kind && point->item->form == TFEV_FORM_TENSOR &&
	    !point->item->plugin.size) {
		if (!tfev_map_put(&lint->unnamed, series->tag, 1))
			return tfev_no_memory(err);
		return tfev_verdict_fail(
			lint->verdict,
			tfev_finding_at(point, "no-metadata",
		                    "put back the file that has the tag's first value, or drop the values without "
		                    "metadata with `tfev edit --drop-kind tensor`"),
			err, "the tag's first value names no plugin, so TensorBoard never shows the tag");
	}
	if (series->kind != series->first_kind && !tfev_map_find(&lint->unnamed, series->tag))
		return tfev_verdict_fail(
			lint->verdict,
			tfev_finding_at(point, "two-kinds",
		                    "give one of them another tag with `tfev edit --rename KIND:OLD=NEW`"),
			err, "a value of kind %s under a tag that began as %s; TensorBoard hides it, or fails on the tag",
			tfev_kind_names[series->kind], tfev_kind_names[series->first_kind]);
	return TFEV_OK;
}

static enum tfev_status lint_scalar_tensor(struct tfev_lint *lint, struct tfev_lint_series *state,
                                           const struct tfev_point *point, struct tfev_error *err)
{
	struct tfev_value value;

	tfev_arena_free(&lint->content.arena);
	TFEV_TRY(tfev_value_unpack(point->item, &lint->content.arena, &value, err));

	const struct tfev_array *array = &value.tensor.array;

	if (point->series->kind != TFEV_SCALAR) {
		state->value_reported = true;
		return tfev_verdict_fail(
			lint->verdict,
			tfev_finding_at(point, "scalar-type",
		                    "log one number for each tag; `tfev dump --kind tensor` shows what is stored"),
			err,
			"the scalar is a tensor with shape %s that holds no single number, so TensorBoard cannot draw it",
			tfev_show_shape(&array->shape).text);
	}
	if (array->dtype == TFEV_FLOAT32 && array->shape.rank == 0 && !value.tensor.is_misplaced)
		return TFEV_OK;
	state->value_reported = true;
	return tfev_verdict_fail(
		lint->verdict,
		tfev_finding_at(point, "scalar-type",
	                    "store the scalars as float32 with `tfev dump LOG | tfev import - -o NEW`"),
		err,
		"the scalar is a tensor of %s with shape %s%s, for which TensorBoard's default reader draws an empty "
		"chart",
		tfev_dtype_name(array->dtype), tfev_show_shape(&array->shape).text,
		value.tensor.is_misplaced ? " that claims another type" : "");
}

/* One finding for a series is enough. Unpacking every scalar would be slow, so of those it looks at the
 * first, and at any that is plainly no float32. */
static enum tfev_status lint_value(struct tfev_lint *lint, struct tfev_lint_series *state,
                                   const struct tfev_point *point, struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	enum tfev_status status = TFEV_OK;

	if (point->series->kind != TFEV_SCALAR && !tfev_is_misshapen_scalar(item, point->series->first_kind))
		status = tfev_content_read(&lint->content, item, point->series->kind, err);
	else if (item->form == TFEV_FORM_TENSOR && (state->count == 1 || item->number.type != TFEV_FLOAT))
		status = lint_scalar_tensor(lint, state, point, err);
	if (status != TFEV_INVALID)
		return status;

	state->value_reported = true;
	return tfev_verdict_fail(
		lint->verdict, tfev_finding_at(point, "bad-value", "drop the tag with `tfev edit --exclude TAG`"),
		err, "%s", err->message);
}

/* TensorBoard's Python reader obeys every START marker but a run's first, even at step 0, and drops all
 * earlier points from the marker's step on. The default reader obeys none. Points that it hides too have a
 * finding of their own. */
static enum tfev_status lint_start(struct tfev_lint *lint, const struct tfev_point *point,
                                   struct tfev_error *err)
{
	const struct tfev_series *furthest = lint->run.furthest;
	struct tfev_finding finding = tfev_finding_at(
		point, "start-marker",
		"`tfev edit --drop-kind other` drops the markers, so that all readers show the points");
	bool is_obeyed = lint->run.has_started;

	lint->run.has_started = true;
	if (!is_obeyed || !furthest || lint->run.furthest_step < point->item->step)
		return TFEV_OK;
	lint->run.furthest = NULL;
	finding.tag = furthest->tag;
	return tfev_verdict_fail(
		lint->verdict, finding, err,
		"a START marker makes TensorBoard's Python reader drop every tag's earlier points from step %" PRId64
		" on, which the default reader shows",
		point->item->step);
}

/* TensorBoard takes hparams from the metadata, which no marker drops. */
static void note_furthest(struct tfev_lint *lint, const struct tfev_point *point)
{
	if (tfev_is_kept(point->fate) && point->series->kind != TFEV_HPARAMS &&
	    (!lint->run.furthest || point->item->step > lint->run.furthest_step)) {
		lint->run.furthest = point->series;
		lint->run.furthest_step = point->item->step;
	}
}

enum tfev_status tfev_lint_point(struct tfev_lint *lint, struct tfev_lint_series *state,
                                 const struct tfev_point *point, struct tfev_error *err)
{
	TFEV_TRY(lint_time(lint, point, err));
	if (tfev_item_is_start(point->item))
		return lint_start(lint, point, err);
	if (!tfev_item_is_value(point->item) || point->fate == TFEV_NOT_SELECTED)
		return TFEV_OK;

	note_furthest(lint, point);
	if (point->fate == TFEV_DISPLACED && state->hidden++ == 0)
		state->first_hidden = point->item->step;
	if (state->count++ == 0)
		TFEV_TRY(lint_first_value(lint, point, err));

	/* How the values of a converted file are encoded is tfev's own choice. */
	return state->value_reported || point->file->converted ? TFEV_OK : lint_value(lint, state, point, err);
}

enum tfev_status tfev_lint_series(struct tfev_lint *lint, const struct tfev_lint_series *state,
                                  const struct tfev_run *run, const struct tfev_series *series,
                                  struct tfev_error *err)
{
	struct tfev_finding finding = {
		.run = run->name,
		.rule = TFEV_STR("hidden-points"),
		.tag = series->tag,
		.step = tfev_integer(state->first_hidden),
		.fix = "`tfev merge --overlap resume` drops them, so that all readers agree; `--overlap last` keeps "
			   "each step's last write",
	};

	if (state->hidden == 0)
		return TFEV_OK;
	if (lint->shared_run == run)
		finding.fix =
			"several writers share the run, so a merge would keep only one's values; " SPLIT_WRITERS;
	return tfev_verdict_fail(lint->verdict, finding, err,
	                         "steps repeat or go back, so TensorBoard's default reader hides %" PRIu64
	                         " of %" PRIu64 " points",
	                         state->hidden, state->count);
}

static bool looks_like_backup(struct tfev_str name)
{
	static const char *const patterns[] = {".*",     "*~",         "*.bak",      "*.bak.*", "*.backup",
	                                       "*.old",  "*.orig",     "*.save",     "*.tmp",   "*.part",
	                                       "*.copy", "* [Cc]opy*", "* ([0-9]*)*"};

	for (size_t i = 0; i < TFEV_COUNT(patterns); i++)
		if (tfev_glob_match(tfev_str(patterns[i]), name))
			return true;
	return false;
}

static enum tfev_compression compression_of(const struct tfev_file *file)
{
	struct tfev_stream stream = {0};
	struct tfev_error ignored; /* The scan has just read the file, and reported any failure. */
	struct tfev_str start;
	enum tfev_compression compression = TFEV_UNCOMPRESSED;

	if ((!file->pipe || file->is_in_archive) && tfev_file_open(file, &stream, &ignored) == TFEV_OK &&
	    tfev_stream_peek(&stream, TFEV_FRAME_HEADER, &start, &ignored) == TFEV_OK)
		compression = tfev_compression_of_records(start);
	tfev_stream_close(&stream);
	return compression;
}

static enum tfev_status lint_whole_file(struct tfev_lint *lint, struct tfev_finding finding,
                                        const struct tfev_run *run, const struct tfev_file *file,
                                        struct tfev_error *err)
{
	struct tfev_lint_times current = lint->current;
	struct tfev_lint_times earlier = lint->earlier;
	enum tfev_compression compression = compression_of(file);

	if (compression) {
		finding.rule = compression == TFEV_ZSTD ? TFEV_STR("zstd") : TFEV_STR("gzip");
		finding.fix = compression == TFEV_ZSTD ? "run unzstd on it" : "run gunzip on it";
		return tfev_verdict_fail(lint->verdict, finding, err,
		                         "TensorBoard cannot read a compressed file, and shows nothing of it");
	}
	if (!file->named && looks_like_backup(tfev_path_base(finding.file))) {
		finding.rule = TFEV_STR("backup");
		finding.fix = "move it out of the log, or give it a name without \"tfevents\"";
		return tfev_verdict_fail(
			lint->verdict, finding, err,
			"this looks like a backup or a temporary file, but TensorBoard loads it as part of the run");
	}

	if (current.file && (!earlier.file || current.last > earlier.last))
		lint->earlier = current;
	if (!current.file || !earlier.file)
		return TFEV_OK;

	double overlap = fmin(current.last, earlier.last) - fmax(current.first, earlier.first);
	double shorter = fmin(current.last - current.first, earlier.last - earlier.first);

	/* The ranks of a very short job are no finding by themselves, but decide the advice on hidden points. */
	if (overlap > CLOCK_SLACK || overlap > shorter / 2)
		lint->shared_run = run;
	if (overlap <= CLOCK_SLACK)
		return TFEV_OK;
	finding.rule = TFEV_STR("two-writers");
	finding.fix = SPLIT_WRITERS "; from now on, give each a run directory";
	return tfev_verdict_fail(
		lint->verdict, finding, err,
		"written at the same time as %.*s; a running TensorBoard may follow only one of the two",
		TFEV_FMT(tfev_path_base(tfev_str(earlier.file->path))));
}

enum tfev_status tfev_lint_file(struct tfev_lint *lint, const struct tfev_run *run,
                                const struct tfev_file *file, struct tfev_error *err)
{
	struct tfev_finding finding = {.run = run->name, .file = tfev_str(file->path)};

	/* TensorBoard sees each sub-run of a folded run by itself. */
	if (file == run->files || file[-1].sub_run != file->sub_run)
		lint->earlier.file = NULL;
	if (file + 1 == run->files + run->file_count || file[1].sub_run != file->sub_run) {
		tfev_map_free(&lint->unnamed);
		lint->run = (struct tfev_lint_run){0};
	}
	if (!file->is_derived)
		TFEV_TRY(lint_whole_file(lint, finding, run, file, err));
	lint->current.file = NULL;
	lint->file_has_bad_time = false;
	return TFEV_OK;
}
