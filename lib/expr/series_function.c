#include "expr/series_function.h"

#include "expr/arithmetic.h"

/* No value is ever subtracted from a sum, so neither a spike nor a NaN leaves a trace once it has passed. */
static enum tfev_status roll(struct tfev_series_function *function, struct tfev_number *value,
                             struct tfev_error *err)
{
	uint64_t length = function->argument.natural;
	size_t place = (size_t)(function->count % length);
	double real = tfev_number_real(*value);

	if (function->count < length)
		TFEV_TRY(TFEV_APPEND(function->window, real, err));

	double *window = function->window.items;

	window[place] = real;
	function->round_sum = place ? function->round_sum + real : real;
	if (function->count + 1 < length) {
		value->type = TFEV_NO_NUMBER;
	} else if (place + 1 < length) {
		*value = tfev_double((window[place + 1] + function->round_sum) / (double)length);
	} else {
		*value = tfev_double(function->round_sum / (double)length);
		for (size_t i = place; i > 0; i--)
			window[i - 1] += window[i];
	}
	return TFEV_OK;
}

static struct tfev_number change_since(const struct tfev_sample *earlier, const struct tfev_sample *point,
                                       bool per_second)
{
	struct tfev_number change = tfev_calculate(TFEV_OP_SUBTRACT, point->value, earlier->value);
	double seconds = point->wall_time - earlier->wall_time;

	if (!per_second)
		return change;

	/* An infinite rate would pass every test of speed, in a log whose points all have one time. */
	return tfev_double(seconds == 0 ? NAN : tfev_number_real(change) / seconds);
}

enum tfev_status tfev_series_function_apply(struct tfev_series_function *function, struct tfev_sample *point,
                                            struct tfev_error *err)
{
	struct tfev_sample given = *point;
	bool is_first = function->count == 0;

	switch (function->operation) {
	case TFEV_OP_DELTA:
	case TFEV_OP_RATE:
		point->value = is_first
		                   ? (struct tfev_number){.type = TFEV_NO_NUMBER}
		                   : change_since(&function->earlier, &given, function->operation == TFEV_OP_RATE);
		function->earlier = given;
		break;
	case TFEV_OP_CUMSUM:
		if (!is_first)
			point->value = tfev_calculate(TFEV_OP_ADD, function->earlier.value, given.value);
		function->earlier = *point;
		break;
	case TFEV_OP_SMOOTH:
		function->smoother.ema.decay = tfev_number_real(function->argument);
		point->value = tfev_double(tfev_smooth(&function->smoother, tfev_number_real(given.value)));
		break;
	case TFEV_OP_ROLLING:
		TFEV_TRY(roll(function, &point->value, err));
		break;
	case TFEV_OP_ELAPSED:
		if (is_first)
			function->earlier = given;
		point->value = tfev_double(given.wall_time - function->earlier.wall_time);
		break;
	default:
		point->value = tfev_integer(given.step);
	}
	function->count++;
	return TFEV_OK;
}

void tfev_series_function_reset(struct tfev_series_function *function)
{
	free(function->window.items);
	*function =
		(struct tfev_series_function){.operation = function->operation, .argument = function->argument};
}
