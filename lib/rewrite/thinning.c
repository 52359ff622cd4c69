#include "rewrite/thinning.h"

#include "base/match.h"
#include "base/vec.h"

struct tfev_stretch {
	struct tfev_number lowest, highest;
	uint64_t lowest_at, highest_at;
};

enum tfev_status tfev_thin_options_check(const struct tfev_thin_options *options, struct tfev_error *err)
{
	if (options->resample.given && options->resample.value <= 0)
		return tfev_fail(err, TFEV_USAGE, "--resample must be above 0");
	if ((options->tags.count || options->kinds) && !tfev_thins(options))
		return tfev_fail(err, TFEV_USAGE, "--thin and --thin-kind need --every, --resample or --max-points");
	return TFEV_OK;
}

bool tfev_thins_series(const struct tfev_thin_options *options, struct tfev_str tag, enum tfev_kind kind,
                       struct tfev_tag_hints *hints)
{
	bool is_of_kind = !options->kinds || (options->kinds & TFEV_KIND(kind));

	tfev_tag_hints_see(hints, tag, kind, true);
	return tfev_thins(options) && is_of_kind &&
	       (!options->tags.count || tfev_glob_match_any(&options->tags, tag));
}

static void set_resampled(struct tfev_thinning *thinning, uint64_t position)
{
	unsigned char *byte = (unsigned char *)&thinning->resampled.data[position / 8];

	*byte |= (unsigned char)(1U << position % 8);
}

static enum tfev_status find_interval(struct tfev_thinning *thinning, double seconds,
                                      struct tfev_thinned_point point, struct tfev_error *err)
{
	uint64_t position = thinning->positions.resample++;
	double interval = floor(point.wall_time / seconds);
	bool is_nonfinite = point.number.type != TFEV_NO_NUMBER && !isfinite(tfev_number_real(point.number));

	if (position % 8 == 0)
		tfev_buf_byte(&thinning->resampled, 0);
	TFEV_TRY(tfev_buf_status(&thinning->resampled, err));

	if (position > 0 && (interval != thinning->interval || !isfinite(interval))) {
		set_resampled(thinning, position - 1);
		thinning->interval_has_nonfinite = false;
	}
	if ((is_nonfinite && !thinning->interval_has_nonfinite) ||
	    (position > 0 && point.step < thinning->previous_step))
		set_resampled(thinning, position);

	thinning->interval_has_nonfinite |= is_nonfinite;
	thinning->interval = interval;
	thinning->previous_step = point.step;
	thinning->last_position = position;
	return TFEV_OK;
}

static bool resample_keeps(struct tfev_thinning *thinning)
{
	uint64_t position = thinning->positions.resample++;

	return position >= thinning->last_position ||
	       ((unsigned char)thinning->resampled.data[position / 8] >> position % 8 & 1);
}

/* position * parts / count, which cannot overflow. */
static uint64_t part_of(uint64_t position, uint64_t parts, uint64_t count)
{
	return (uint64_t)((long double)position * (long double)parts / (long double)count);
}

static struct tfev_stretch *stretch_at(const struct tfev_thinning *thinning, uint64_t position)
{
	return &thinning->stretches[TFEV_MIN(part_of(position, thinning->stretch_count, thinning->count),
	                                     thinning->stretch_count - 1)];
}

static enum tfev_status survey(struct tfev_thinning *thinning, uint64_t most, struct tfev_number number,
                               struct tfev_error *err)
{
	uint64_t position = thinning->positions.max_points++;

	if (thinning->count <= most || !isfinite(tfev_number_real(number)))
		return TFEV_OK;
	if (!thinning->stretches) {
		thinning->stretch_count = TFEV_MAX(most / 2, 2) - 1;
		thinning->stretches = tfev_calloc((size_t)thinning->stretch_count, sizeof *thinning->stretches);
		if (!thinning->stretches)
			return tfev_no_memory(err);
	}

	struct tfev_stretch *stretch = stretch_at(thinning, position);

	if (!stretch->lowest.type || tfev_number_compare(number, stretch->lowest) < 0) {
		stretch->lowest = number;
		stretch->lowest_at = position;
	}
	if (!stretch->highest.type || tfev_number_compare(number, stretch->highest) > 0) {
		stretch->highest = number;
		stretch->highest_at = position;
	}
	return TFEV_OK;
}

static bool max_points_keeps(struct tfev_thinning *thinning, uint64_t most, struct tfev_number number)
{
	uint64_t position = thinning->positions.max_points++;
	uint64_t last = thinning->count - 1;

	if (thinning->count <= most || position >= last)
		return true;
	if (number.type == TFEV_NO_NUMBER)
		return most > 1 &&
		       (position == 0 || part_of(position, most - 1, last) != part_of(position - 1, most - 1, last));
	if (position == 0 || !isfinite(tfev_number_real(number)) || !thinning->stretches)
		return true;

	const struct tfev_stretch *stretch = stretch_at(thinning, position);

	return position == stretch->lowest_at || position == stretch->highest_at;
}

enum tfev_status tfev_thinning_see(struct tfev_thinning *thinning, const struct tfev_thin_options *options,
                                   enum tfev_thinning_pass pass, struct tfev_thinned_point point, bool *keeps,
                                   struct tfev_error *err)
{
	*keeps = !options->every || thinning->positions.every++ % options->every == 0;
	if (*keeps && pass == TFEV_THINNING_FIND_INTERVALS)
		return find_interval(thinning, options->resample.value, point, err);

	*keeps = *keeps && (!options->resample.given || resample_keeps(thinning));
	if (!*keeps || !options->max_points)
		return TFEV_OK;

	if (pass == TFEV_THINNING_COUNT)
		thinning->count++;
	else if (pass == TFEV_THINNING_SURVEY)
		return survey(thinning, options->max_points, point.number, err);
	else
		*keeps = max_points_keeps(thinning, options->max_points, point.number);
	return TFEV_OK;
}

void tfev_thinning_free(struct tfev_thinning *thinning)
{
	tfev_buf_free(&thinning->resampled);
	free(thinning->stretches);
}
