#include "view/norm_log.h"

#include "base/file.h"
#include "ingest/summarize.h"
#include "read/scan.h"
#include "source/array_file.h"

/* What grows in every healthy run, and would crowd out the weights. */
static const char *const bookkeeping[] = {
	"?*state/[0-9]*/*",     /* An optimizer's state, unless that is all there is, as in optimizer.pt. */
	"*state/*/step",        /* The optimizer's counters, even then. */
	"*num_batches_tracked", /* Batch normalisation's counter. */
	"*n_averaged",          /* The counter of an averaged model, */
	"*num_updates",         /* and its other name. */
	"*rng_state*",          /* Random bytes. */
	"callbacks/*",          /* Lightning's best scores. */
};

/* How one tensor's norm develops. */
struct growth {
	struct tfev_str tag;
	double first;                           /* The first norm above 0, since many tensors start as zeros. */
	double highest;                         /* Of the finite norms. */
	struct tfev_optional_integer broken_at; /* The first step with a norm that is not finite. */
};

struct chooser {
	struct tfev_norm_log *log;
	size_t most;
	struct tfev_env *env;
	TFEV_VEC(struct growth) tensors;
	struct tfev_buf glob;
};

enum tfev_status tfev_are_checkpoints(const struct tfev_words *paths, bool *are_checkpoints,
                                      struct tfev_error *err)
{
	*are_checkpoints = paths->count > 1;
	for (size_t i = 0; *are_checkpoints && i < paths->count; i++) {
		struct tfev_str path = tfev_str(paths->items[i]);

		/* NumPy's files hold metrics as often as weights. */
		if (tfev_str_ends(path, ".npz") || tfev_str_ends(path, ".npy"))
			*are_checkpoints = false;
		else
			TFEV_TRY(tfev_detect_array_file(path.data, are_checkpoints, err));
	}
	return TFEV_OK;
}

static enum tfev_status write_norms(struct tfev_sink *out, const struct tfev_query *query,
                                    struct tfev_env *env, struct tfev_error *err)
{
	const char *norm = "norm";
	struct tfev_write_options destination = {.path = "-", .out = out};
	struct tfev_summarize_options options = {
		.arrays.table = {.keys = query->tags, .excludes = query->excludes, .key_option = "--tag"},
		.stats.statistics = {.items = &norm, .count = 1},
		.numbers_any_file = true};
	struct tfev_writer writer;
	enum tfev_status status = tfev_writer_open(&writer, &destination, env, err);

	if (status == TFEV_OK)
		status = tfev_summarize(&writer, &query->logs, &options, err);
	if (status == TFEV_OK)
		status = tfev_writer_commit(&writer, err);
	tfev_writer_close(&writer);
	return status == TFEV_OK ? tfev_sink_flush(out, err) : status;
}

static enum tfev_status write_file(struct tfev_norm_log *log, const struct tfev_query *query,
                                   struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_sink out = {.name = "temporary file"};
	struct tfev_tempfile *file;

	TFEV_TRY(
		tfev_tempfiles_add_in(&log->files, tfev_scratch_directory(), "tfev-norms-", out.name, &file, err));
	TFEV_TRY(tfev_tempfile_open(file, &out.fd, err));
	log->path = file->path;

	enum tfev_status status = write_norms(&out, query, env, err);

	tfev_buf_free(&out.buf);
	return tfev_finish_file(out.fd, status, false, out.name, err);
}

static enum tfev_status see_norm(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct growth *growth = point->series->state;
	double norm = tfev_number_real(point->item->number);

	if (isfinite(norm)) {
		growth->first = growth->first > 0 ? growth->first : norm;
		growth->highest = fmax(growth->highest, norm);
	} else if (!growth->broken_at.given) {
		growth->broken_at = (struct tfev_optional_integer){true, point->item->step};
	}
	return TFEV_OK;
}

/* A share of the first norm, or of 1 if that is more. Otherwise the biases, which start near 0, would always
 * seem to grow most. */
static double rise_of(const struct growth *growth)
{
	return (growth->highest - growth->first) / fmax(growth->first, 1);
}

static int compare_worst_first(const void *left, const void *right)
{
	const struct growth *a = left;
	const struct growth *b = right;
	int order = TFEV_ORDER(b->broken_at.given, a->broken_at.given);

	if (order == 0)
		order = TFEV_ORDER(a->broken_at.value, b->broken_at.value);
	if (order == 0)
		order = TFEV_ORDER(rise_of(b), rise_of(a));
	return order ? order : tfev_str_compare(a->tag, b->tag);
}

static enum tfev_status add_glob(struct chooser *chooser, struct tfev_str tag, struct tfev_error *err)
{
	struct tfev_str glob;

	for (size_t i = 0; i < tag.size; i++) {
		if (tfev_str_has(TFEV_STR("*?[\\"), tag.data[i]))
			tfev_buf_byte(&chooser->glob, '\\');
		tfev_buf_byte(&chooser->glob, tag.data[i]);
	}
	TFEV_TRY(tfev_arena_take(&chooser->log->arena, &chooser->glob, &glob, err));
	return TFEV_APPEND(chooser->log->globs, glob.data, err);
}

static enum tfev_status choose(void *context, const struct tfev_run *run, const struct tfev_series_list *list,
                               struct tfev_error *err)
{
	struct chooser *chooser = context;

	for (size_t i = 0; i < list->count; i++) {
		struct growth *growth = list->items[i]->state;

		growth->tag = list->items[i]->tag;
		if (list->items[i]->selected)
			TFEV_TRY(TFEV_APPEND(chooser->tensors, *growth, err));
	}
	if (chooser->tensors.count <= chooser->most)
		return TFEV_OK;

	TFEV_SORT(chooser->tensors, compare_worst_first);
	for (size_t i = 0; i < chooser->most; i++)
		TFEV_TRY(add_glob(chooser, chooser->tensors.items[i].tag, err));
	tfev_note(chooser->env,
	          "drawing the %zu of %zu tensors that grew most or turned NaN first; --top, --tag and --exclude "
	          "choose others",
	          chooser->most, chooser->tensors.count);
	return TFEV_OK;
}

static enum tfev_status list_excludes(const struct tfev_query *query, struct tfev_words *excludes,
                                      struct tfev_error *err)
{
	for (size_t i = 0; i < query->excludes.count; i++)
		TFEV_TRY(TFEV_APPEND(*excludes, query->excludes.items[i], err));
	for (size_t i = 0; i < TFEV_COUNT(bookkeeping) && query->tags.count == 0; i++)
		TFEV_TRY(TFEV_APPEND(*excludes, bookkeeping[i], err));
	return TFEV_OK;
}

enum tfev_status tfev_norm_log_make(struct tfev_norm_log *log, const struct tfev_query *query, size_t most,
                                    struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {
		.point = see_norm, .end_run = choose, .state_size = sizeof(struct growth)};
	struct chooser chooser = {.log = log, .most = most, .env = env};
	struct tfev_query of_norms = {.logs = {.items = &log->path, .count = 1}, .steps = query->steps};
	struct tfev_scan scan = {.query = &of_norms,
	                         .kinds = TFEV_KIND(TFEV_SCALAR),
	                         .visitor = &visitor,
	                         .context = &chooser,
	                         .env = env,
	                         .quiet = true};
	struct tfev_query of_tensors = {.logs = query->logs, .tags = query->tags};
	enum tfev_status status = list_excludes(query, &of_tensors.excludes, err);

	if (status == TFEV_OK)
		status = write_file(log, &of_tensors, env, err);
	if (status == TFEV_OK)
		status = tfev_scan(&scan, err);
	free(of_tensors.excludes.items);
	free(chooser.tensors.items);
	tfev_buf_free(&chooser.glob);
	return status;
}

void tfev_norm_log_free(struct tfev_norm_log *log)
{
	tfev_tempfiles_discard(&log->files);
	free(log->globs.items);
	tfev_arena_free(&log->arena);
}
