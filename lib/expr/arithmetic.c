#include "expr/arithmetic.h"

/* Returns false if the result is no integer of 64 bits. */
static bool calculate_exactly(enum tfev_operation operation, int64_t a, int64_t b, int64_t *result)
{
	switch (operation) {
	case TFEV_OP_ADD:
		return !__builtin_add_overflow(a, b, result);
	case TFEV_OP_SUBTRACT:
		return !__builtin_sub_overflow(a, b, result);
	case TFEV_OP_MULTIPLY:
		return !__builtin_mul_overflow(a, b, result);
	case TFEV_OP_ROUND:
		*result = a;
		return b >= 0;
	default:
		return false;
	}
}

/* As NumPy rounds: by scaling, and a half to the even neighbour. */
static double round_to(double value, double decimals)
{
	double scale = pow(10, fabs(trunc(decimals)));

	if (isnan(decimals))
		return NAN;
	if (decimals < 0)
		return isfinite(scale) ? nearbyint(value / scale) * scale : value * 0;
	return isfinite(value * scale) ? nearbyint(value * scale) / scale : value;
}

static double calculate_roughly(enum tfev_operation operation, double x, double y)
{
	switch (operation) {
	case TFEV_OP_ADD:
		return x + y;
	case TFEV_OP_SUBTRACT:
		return x - y;
	case TFEV_OP_MULTIPLY:
		return x * y;
	case TFEV_OP_EXP:
		return exp(x);
	case TFEV_OP_LOG:
		return log(x);
	case TFEV_OP_LOG2:
		return log2(x);
	case TFEV_OP_LOG10:
		return log10(x);
	case TFEV_OP_SQRT:
		return sqrt(x);
	case TFEV_OP_ROUND:
		return round_to(x, y);
	case TFEV_OP_POW:
		/* C makes 1 of pow(NAN, 0) and pow(1, NAN), which would let a NaN through a gate. */
		return isnan(x) || isnan(y) ? NAN : pow(x, y);
	default:
		return x / y;
	}
}

struct tfev_number tfev_calculate(enum tfev_operation operation, struct tfev_number a, struct tfev_number b)
{
	int64_t whole;

	if (operation == TFEV_OP_ABS && !signbit(tfev_number_real(a)))
		return a;
	if (operation == TFEV_OP_ABS || operation == TFEV_OP_NEGATE) {
		operation = TFEV_OP_MULTIPLY;
		b = tfev_integer(-1);
	}
	if (!b.type)
		b = tfev_integer(0);
	if (a.type == TFEV_INTEGER && b.type == TFEV_INTEGER &&
	    calculate_exactly(operation, a.integer, b.integer, &whole))
		return tfev_integer(whole);
	return tfev_double(
		calculate_roughly(operation, tfev_number_real(tfev_as_seen(a)), tfev_number_real(tfev_as_seen(b))));
}

bool tfev_order_holds(enum tfev_operation operation, int order)
{
	switch (operation) {
	case TFEV_OP_LESS:
		return order < 0;
	case TFEV_OP_LESS_OR_EQUAL:
		return order <= 0;
	case TFEV_OP_GREATER:
		return order > 0;
	case TFEV_OP_GREATER_OR_EQUAL:
		return order >= 0;
	default:
		return (order == 0) == (operation == TFEV_OP_EQUAL);
	}
}
