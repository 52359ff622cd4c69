#include "view/dump.h"

#include <inttypes.h>
#include <poll.h>

static enum tfev_status check_options(const struct tfev_dump_options *options, const struct tfev_sink *out,
                                      struct tfev_error *err)
{
	enum tfev_format format = options->sheet.format;
	bool scalars_only = tfev_query_kinds(&options->query, TFEV_KIND(TFEV_SCALAR)) == TFEV_KIND(TFEV_SCALAR);

	if (options->wide && (format == TFEV_FORMAT_EVENTS || format == TFEV_FORMAT_NPZ))
		return tfev_fail(err, TFEV_USAGE, "--wide is for the table formats, not for events or npz");
	if (options->wide && !scalars_only)
		return tfev_fail(err, TFEV_USAGE, "--wide shows only scalars");
	if (format == TFEV_FORMAT_NPZ && !scalars_only)
		return tfev_fail(err, TFEV_USAGE,
		                 "--format npz holds only scalars; `tfev extract` saves histograms and tensors");
	if (format == TFEV_FORMAT_NPZ && out->terminal)
		return tfev_fail(err, TFEV_USAGE, "an npz file is binary; redirect it to a file");
	if (format == TFEV_FORMAT_PROMETHEUS && (options->last != 1 || options->wide || !scalars_only))
		return tfev_fail(
			err, TFEV_USAGE,
			"--format prometheus holds one value of each scalar, so it needs --last 1, without --wide");
	if (options->hparams &&
	    (format == TFEV_FORMAT_EVENTS || format == TFEV_FORMAT_NPZ || format == TFEV_FORMAT_PROMETHEUS))
		return tfev_fail(err, TFEV_USAGE, "--hparams adds columns, which this format does not have");

	if (!options->follow)
		return TFEV_OK;
	if (options->hparams)
		return tfev_fail(err, TFEV_USAGE,
		                 "--hparams must know its columns at the start, so it cannot --follow");
	if (options->wide || format == TFEV_FORMAT_NPZ || format == TFEV_FORMAT_JSON ||
	    format == TFEV_FORMAT_PARQUET || format == TFEV_FORMAT_PROMETHEUS)
		return tfev_fail(err, TFEV_USAGE,
		                 "--follow never ends, so it needs a row for each point: csv, tsv, jsonl, table or "
		                 "events, without --wide");
	if (tfev_overlap_takes_points_back(options->query.overlap))
		return tfev_fail(err, TFEV_USAGE,
		                 "--follow cannot take back a row it has printed, so --overlap must be all or error");
	return TFEV_OK;
}

enum tfev_status tfev_dump_scan(const struct tfev_dump_options *options, struct tfev_scan *scan,
                                const struct tfev_log *log, tfev_idle_fn *idle, struct tfev_error *err)
{
	scan->query = &options->query;
	scan->overlap = options->query.overlap;
	scan->last = options->last;
	if (!options->follow)
		return log ? tfev_scan_log(scan, log, err) : tfev_scan(scan, err);

	struct tfev_follow_options follow = {.interval = options->interval.value, .idle = idle};

	return tfev_end_is_ok(tfev_follow(scan, &follow, err));
}

enum tfev_status tfev_dump_finish(struct tfev_sheet *sheet, enum tfev_status status, struct tfev_env *env,
                                  struct tfev_error *err)
{
	TFEV_TRY(tfev_sheet_finish(sheet, status, err));
	if (sheet->rounded_integers)
		tfev_remark(env, TFEV_WARNING,
		            "rounded %" PRIu64
		            " integer%s beyond 2^53, as values are doubles in Parquet; csv and npz keep "
		            "every digit",
		            sheet->rounded_integers, tfev_plural(sheet->rounded_integers));
	return TFEV_OK;
}

enum tfev_status tfev_dump_end_if_unread(const struct tfev_sink *out)
{
	struct pollfd output = {.fd = out->fd};

	return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) ? TFEV_END : TFEV_OK;
}

enum tfev_status tfev_dump(const struct tfev_dump_options *options, struct tfev_sink *out,
                           struct tfev_env *env, struct tfev_error *err)
{
	TFEV_TRY(check_options(options, out, err));
	if (options->sheet.format == TFEV_FORMAT_EVENTS)
		return tfev_dump_events(options, out, env, err);
	if (options->sheet.format == TFEV_FORMAT_NPZ)
		return tfev_dump_npz(options, out, env, err);
	return options->wide ? tfev_dump_wide(options, out, env, err) : tfev_dump_long(options, out, env, err);
}
