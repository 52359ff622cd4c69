/* Three arrays for each series of scalars: [RUN/]TAG/step, .../wall_time and .../value. */
#include "format/npy.h"
#include "format/npz_writer.h"
#include "read/packed_curve.h"
#include "view/dump.h"

enum field {
	STEP,
	WALL_TIME,
	VALUE,
	FIELD_COUNT
};

struct dumper {
	struct tfev_sink *out;
	struct tfev_npz_writer npz;
	struct tfev_buf key, elements, npy;
};

/* The values' own type if they all have the same. */
static enum tfev_dtype value_type(const struct tfev_packed_curve *curve)
{
	static const enum tfev_dtype dtypes[] = {[TFEV_FLOAT] = TFEV_FLOAT32,
	                                         [TFEV_DOUBLE] = TFEV_FLOAT64,
	                                         [TFEV_INTEGER] = TFEV_INT64,
	                                         [TFEV_UNSIGNED] = TFEV_UINT64};

	return curve->types.count ? TFEV_FLOAT64 : dtypes[curve->type];
}

static uint64_t bits_of(const struct tfev_packed_curve *curve, size_t index, enum field field,
                        enum tfev_dtype dtype)
{
	struct tfev_number value = tfev_packed_value(curve, index);

	if (field != VALUE)
		return field == STEP ? (uint64_t)tfev_packed_step(curve, index)
		                     : tfev_double_bits(tfev_packed_time(curve, index));
	if (dtype == TFEV_FLOAT32)
		return tfev_float_bits((float)value.real);
	return dtype == TFEV_FLOAT64 ? tfev_double_bits(tfev_number_real(value)) : value.natural;
}

/* dumper->key has the part that the three keys share. */
static enum tfev_status write_series(struct dumper *dumper, const struct tfev_packed_curve *curve,
                                     struct tfev_error *err)
{
	static const char *const endings[] = {"/step", "/wall_time", "/value"};
	const enum tfev_dtype dtypes[] = {TFEV_INT64, TFEV_FLOAT64, value_type(curve)};
	size_t count = curve->count;
	size_t shared = dumper->key.size;

	for (enum field field = STEP; field < FIELD_COUNT; field++) {
		dumper->key.size = shared;
		dumper->elements.size = dumper->npy.size = 0;
		tfev_buf_text(&dumper->key, endings[field]);
		for (size_t i = 0; i < count; i++)
			tfev_buf_little_endian(&dumper->elements, bits_of(curve, i, field, dtypes[field]),
			                       tfev_dtype_size(dtypes[field]));
		TFEV_TRY(tfev_buf_status(&dumper->key, err));
		TFEV_TRY(tfev_buf_status(&dumper->elements, err));

		tfev_npy_add(&dumper->npy,
		             &(struct tfev_array){dtypes[field], {1, {count}}, count, dumper->elements.data});
		tfev_npz_add(&dumper->npz, &dumper->out->buf, tfev_buf_str(&dumper->key), &dumper->npy);
		TFEV_TRY(tfev_sink_drain(dumper->out, err));
	}
	return TFEV_OK;
}

static enum tfev_status write_run(void *context, const struct tfev_run *run, struct tfev_map *curves,
                                  struct tfev_error *err)
{
	struct dumper *dumper = context;

	for (size_t i = 0; i < curves->count; i++) {
		const struct tfev_packed_curve *curve = curves->items[i].value;

		dumper->key.size = 0;
		if (!tfev_str_is(run->name, "."))
			tfev_buf_printf(&dumper->key, "%s/", run->name.data);
		tfev_buf_add(&dumper->key, curves->items[i].key);
		if (curve->count)
			TFEV_TRY(write_series(dumper, curve, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_dump_npz(const struct tfev_dump_options *options, struct tfev_sink *out,
                               struct tfev_env *env, struct tfev_error *err)
{
	struct dumper dumper = {.out = out};
	struct tfev_curve_loader loader = {.scan = {.query = &options->query,
	                                            .overlap = options->query.overlap,
	                                            .last = options->last,
	                                            .env = env},
	                                   .keeps_times = true,
	                                   .each = write_run,
	                                   .context = &dumper};
	struct tfev_log log;
	enum tfev_status status =
		tfev_log_open(&log, &options->query, tfev_scan_log_flags(&loader.scan), env, err);

	if (status == TFEV_OK)
		status = tfev_curves_load(&loader, &log, err);
	if (status == TFEV_OK)
		tfev_npz_end(&dumper.npz, &out->buf);

	tfev_log_free(&log);
	tfev_npz_writer_free(&dumper.npz);
	tfev_buf_free(&dumper.key);
	tfev_buf_free(&dumper.elements);
	tfev_buf_free(&dumper.npy);
	return status;
}
