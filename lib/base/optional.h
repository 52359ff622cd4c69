/* Values that the user may leave out. Zeroed, they are not given. */
#ifndef TFEV_BASE_OPTIONAL_H
#define TFEV_BASE_OPTIONAL_H

#include <stdbool.h>
#include <stdint.h>

struct tfev_optional_integer {
	bool given;
	int64_t value;
};

struct tfev_optional_number {
	bool given;
	double value;
};

static inline double tfev_number_or(struct tfev_optional_number number, double usual)
{
	return number.given ? number.value : usual;
}

#endif
