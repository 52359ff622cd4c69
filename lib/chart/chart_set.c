#include "chart/chart_set.h"

#include "base/phase.h"
#include "base/utf8.h"

#define FEWEST_BINS 8
#define LONG_NAME 24
#define SHORTEST_SHARED_PREFIX 6
#define MOST_EXHIBIT_BYTES (16 * TFEV_MIB)

/* What the first pass learns of a series. */
struct record {
	struct tfev_chart *chart; /* NULL for an exhibit. */
	struct tfev_trace trace;
};

struct series_state {
	struct record *record;
	uint64_t seen;
	struct tfev_ema ema;
	bool has_changed;
};

struct gatherer {
	struct tfev_chart_set *set;
	const struct tfev_log *log;
	struct tfev_env *env;
	size_t shared_prefix;
	struct tfev_map records;
	struct tfev_buf key;
	struct tfev_content content;
};

static size_t place_of(const struct gatherer *gatherer, const struct tfev_run *run)
{
	return (size_t)(run - gatherer->log->runs.items);
}

/* The whole words that all names of runs start with, if they are long enough to crowd a legend. */
static size_t shared_prefix_size(const struct tfev_log *log)
{
	struct tfev_str common = log->runs.count > 1 ? log->runs.items[0].name : TFEV_STR("");
	size_t widest = 0;

	for (size_t i = 0; i < log->runs.count; i++) {
		struct tfev_str name = log->runs.items[i].name;

		/* No name may go whole. */
		common = tfev_str_common_start(common, tfev_str_head(name, name.size - (name.size > 0)));
		widest = TFEV_MAX(widest, tfev_utf8_width(name));
	}
	while (common.size && !tfev_str_has(TFEV_STR("/_-, "), common.data[common.size - 1]))
		common.size--;
	return widest > LONG_NAME && common.size >= SHORTEST_SHARED_PREFIX ? common.size : 0;
}

/* It sorts by tag, and then by kind and run. */
static struct tfev_str key_for(struct gatherer *gatherer, const struct tfev_point *point, bool with_run)
{
	gatherer->key.size = 0;
	tfev_buf_add(&gatherer->key, point->series->tag);
	tfev_buf_byte(&gatherer->key, '\0');
	tfev_buf_printf(&gatherer->key, "%d %010zu", (int)point->series->kind,
	                with_run ? place_of(gatherer, point->run) : 0);
	return tfev_buf_str(&gatherer->key);
}

static enum tfev_status join_chart(struct gatherer *gatherer, const struct tfev_point *point,
                                   struct record *record, struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;
	bool is_scalar = point->series->kind == TFEV_SCALAR;
	struct tfev_chart *chart = record->chart =
		tfev_map_put(&set->charts, key_for(gatherer, point, !is_scalar), sizeof *chart);

	if (!chart || gatherer->key.failed)
		return tfev_no_memory(err);
	if (chart->traces.count == 0)
		*chart = (struct tfev_chart){
			.tag = tfev_str_head(TFEV_LAST(set->charts).key, point->series->tag.size),
			.kind = point->series->kind,
			.x_axis = set->options->x_axis,
			.is_log = is_scalar && set->options->log,
			.smoothing = is_scalar ? set->options->smoothing.value : 0,
			.x = {INFINITY, -INFINITY},
			.y = {INFINITY, -INFINITY},
		};
	set->trace_count += is_scalar ? 1 : TFEV_BAND_COUNT;
	return TFEV_APPEND(chart->traces, &record->trace, err);
}

static enum tfev_status find_record(struct gatherer *gatherer, const struct tfev_point *point,
                                    struct series_state *state, struct tfev_error *err)
{
	struct record **record =
		tfev_map_put(&gatherer->records, key_for(gatherer, point, true), sizeof(struct record *));
	enum tfev_kind kind = point->series->kind;

	if (!record || gatherer->key.failed)
		return tfev_no_memory(err);
	state->ema.decay = gatherer->set->options->smoothing.value;
	state->record = *record;
	if (*record)
		return TFEV_OK;

	state->record = *record = tfev_arena_alloc(&gatherer->set->charts.arena, 1, sizeof **record);
	if (!*record)
		return tfev_no_memory(err);
	(*record)->trace = (struct tfev_trace){.run = point->run->name,
	                                       .shared_prefix = gatherer->shared_prefix,
	                                       .color = place_of(gatherer, point->run),
	                                       .first_time = point->item->wall_time};
	return kind == TFEV_SCALAR || kind == TFEV_HISTOGRAM ? join_chart(gatherer, point, *record, err)
	                                                     : TFEV_OK;
}

static double x_of(const struct record *record, const struct tfev_item *item)
{
	if (record->chart->x_axis == TFEV_X_RELATIVE)
		return item->wall_time - record->trace.first_time;
	return record->chart->x_axis == TFEV_X_TIME ? item->wall_time : (double)item->step;
}

static enum tfev_status measure_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct gatherer *gatherer = context;
	struct series_state *state = point->series->state;
	struct tfev_run_summary *run = &gatherer->set->runs.items[place_of(gatherer, point->run)];
	const struct tfev_item *item = point->item;

	if (!state->record)
		TFEV_TRY(find_record(gatherer, point, state, err));
	state->record->trace.count++;
	state->record->trace.last_step = item->step;
	if (state->record->chart && isfinite(x_of(state->record, item)))
		tfev_bounds_add(&state->record->chart->x, x_of(state->record, item));

	if (point->series->kind != TFEV_HPARAMS) {
		run->last_step = run->points++ ? TFEV_MAX(run->last_step, item->step) : item->step;
		run->last_time = TFEV_MAX(run->last_time, item->wall_time);
	}
	return TFEV_OK;
}

static enum tfev_status keep_latest(struct gatherer *gatherer, struct tfev_chart *chart,
                                    struct tfev_error *err)
{
	const struct tfev_distribution *distribution = &gatherer->content.distribution;
	struct tfev_bucket *buckets =
		tfev_arena_alloc(&gatherer->set->charts.arena, distribution->size + 1, sizeof *buckets);

	if (!buckets)
		return tfev_no_memory(err);
	for (size_t i = 0; i < distribution->size; i++)
		buckets[i] = distribution->buckets[i];
	chart->latest = *distribution;
	chart->latest.buckets = buckets;
	return TFEV_OK;
}

static enum tfev_status trace_histogram(struct gatherer *gatherer, struct record *record,
                                        const struct tfev_point *point, bool is_last, struct tfev_error *err)
{
	static const double shares[TFEV_BAND_COUNT] = {0, 0.1587, 0.5, 0.8413, 1};
	const struct tfev_distribution *distribution = &gatherer->content.distribution;

	TFEV_TRY(tfev_point_content(point, &gatherer->content, gatherer->env, err));

	bool is_finite = isfinite(distribution->min) && isfinite(distribution->max);

	record->trace.last = (struct tfev_number){0};
	if (distribution->size == 0 || (distribution->total == 0 && is_finite))
		return TFEV_OK;
	for (size_t band = 0; band < TFEV_BAND_COUNT; band++)
		tfev_trace_add(record->chart, &record->trace, band, x_of(record, point->item),
		               is_finite ? tfev_distribution_quantile(distribution, shares[band]) : NAN);
	record->trace.last = tfev_double(tfev_distribution_quantile(distribution, 0.5));
	return is_last ? keep_latest(gatherer, record->chart, err) : TFEV_OK;
}

static enum tfev_status keep_exhibit(struct gatherer *gatherer, const struct tfev_point *point,
                                     struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;
	struct tfev_exhibit *exhibit = tfev_arena_alloc(&set->charts.arena, 1, sizeof *exhibit);

	if (!exhibit)
		return tfev_no_memory(err);
	if (set->exhibit_bytes + point->item->content.size > MOST_EXHIBIT_BYTES) {
		set->exhibits_left_out++;
		return TFEV_OK;
	}
	*exhibit = (struct tfev_exhibit){.run = point->run->name,
	                                 .tag = point->series->tag,
	                                 .step = point->item->step,
	                                 .kind = point->series->kind};
	set->exhibit_bytes += point->item->content.size;
	TFEV_TRY(tfev_arena_keep(&set->charts.arena, &exhibit->tag, err));
	TFEV_TRY(TFEV_APPEND(set->exhibits, exhibit, err));
	return tfev_point_content(point, &exhibit->content, gatherer->env, err);
}

static enum tfev_status make_bins(struct tfev_chart_set *set, struct tfev_error *err)
{
	size_t count =
		TFEV_MIN(set->columns, TFEV_MAX(set->most_bins / TFEV_MAX(set->trace_count, 1), FEWEST_BINS));

	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = set->charts.items[i].value;

		for (size_t j = 0; j < chart->traces.count; j++) {
			struct tfev_trace *trace = chart->traces.items[j];

			trace->bin_count = count;
			trace->bins = tfev_arena_alloc(&set->charts.arena,
			                               count * (chart->kind == TFEV_SCALAR ? 1 : TFEV_BAND_COUNT),
			                               sizeof *trace->bins);
			if (!trace->bins)
				return tfev_no_memory(err);
		}
	}
	return TFEV_OK;
}

/* As in TensorBoard, what is not finite passes through, and so does a series that has not changed yet. */
static double smooth(struct series_state *state, double value)
{
	if (state->ema.decay == 0 || !isfinite(value))
		return value;
	state->has_changed |= state->seen > 1 && value != tfev_number_real(state->record->trace.last);

	double smoothed = tfev_ema_add(&state->ema, value);

	return state->has_changed ? smoothed : value;
}

static enum tfev_status draw_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct gatherer *gatherer = context;
	struct series_state *state = point->series->state;
	enum tfev_kind kind = point->series->kind;

	if (!state->record)
		TFEV_TRY(find_record(gatherer, point, state, err));

	struct record *record = state->record;
	bool is_last = ++state->seen == record->trace.count;

	if (kind == TFEV_HPARAMS)
		return tfev_point_hparams(point, &gatherer->set->runs.items[place_of(gatherer, point->run)].hparams,
		                          gatherer->env, err);
	if (!record->chart)
		return is_last && (kind == TFEV_IMAGE || kind == TFEV_TEXT)
		           ? tfev_end_is_ok(keep_exhibit(gatherer, point, err))
		           : TFEV_OK;
	if (!record->trace.bins)
		return tfev_fail(err, TFEV_IO, "%s: the file was replaced while it was being read",
		                 point->file->path);
	if (!isfinite(x_of(record, point->item)))
		return TFEV_OK;
	if (kind == TFEV_HISTOGRAM)
		return tfev_end_is_ok(trace_histogram(gatherer, record, point, is_last, err));

	double y = smooth(state, tfev_number_real(point->item->number));

	record->trace.last = point->item->number;
	tfev_trace_add(record->chart, &record->trace, 0, x_of(record, point->item), y);
	return TFEV_OK;
}

static enum tfev_status fill(struct gatherer *gatherer, const struct tfev_query *query,
                             struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;
	struct tfev_phase phase = tfev_phase(gatherer->env, 0, 1, 2);
	struct tfev_visitor visitor = {.point = measure_point, .state_size = sizeof(struct series_state)};
	struct tfev_scan scan = {.query = query,
	                         .kinds = set->kinds,
	                         .overlap = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                         .visitor = &visitor,
	                         .context = gatherer,
	                         .env = &phase.env,
	                         .quiet = true};

	for (size_t i = 0; i < gatherer->log->runs.count; i++) {
		struct tfev_run_summary run = {.name = gatherer->log->runs.items[i].name};

		TFEV_TRY(TFEV_APPEND(set->runs, run, err));
	}
	TFEV_TRY(tfev_scan_log(&scan, gatherer->log, err));

	TFEV_TRY(make_bins(set, err));
	phase.first++;
	visitor.point = draw_point;
	scan.quiet = false;
	TFEV_TRY(tfev_scan_log(&scan, gatherer->log, err));
	tfev_map_sort(&set->charts);
	return TFEV_OK;
}

enum tfev_status tfev_chart_set_fill(struct tfev_chart_set *set, const struct tfev_log *log,
                                     const struct tfev_query *query, struct tfev_env *env,
                                     struct tfev_error *err)
{
	struct gatherer gatherer = {.set = set, .log = log, .env = env, .shared_prefix = shared_prefix_size(log)};
	enum tfev_status status = fill(&gatherer, query, err);

	tfev_map_free(&gatherer.records);
	tfev_buf_free(&gatherer.key);
	tfev_content_free(&gatherer.content);
	return status;
}

void tfev_chart_set_free(struct tfev_chart_set *set)
{
	for (size_t i = 0; i < set->charts.count; i++)
		free(((struct tfev_chart *)set->charts.items[i].value)->traces.items);
	for (size_t i = 0; i < set->exhibits.count; i++)
		tfev_content_free(&set->exhibits.items[i]->content);
	for (size_t i = 0; i < set->runs.count; i++)
		tfev_map_free(&set->runs.items[i].hparams);
	free(set->exhibits.items);
	free(set->runs.items);
	tfev_map_free(&set->charts);
}
