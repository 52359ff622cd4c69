#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct tfev_error *err, const char *text)
{
	size_t used = strlen(err->message);
	size_t size = TFEV_MIN(strlen(text), sizeof err->message - 1 - used);

	memcpy(err->message + used, text, size);
	err->message[used + size] = '\0';
}

/* Leaves room after the place, so that a very long path or tag cannot push out the cause. */
TFEV_PRINTF(3, 0)
static void set_place_and_cause(struct tfev_error *err, const char *cause, const char *format, va_list args)
{
	vsnprintf(err->message, sizeof err->message / 2, format, args);
	append(err, ": ");
	append(err, cause);
}

void tfev_error_set(struct tfev_error *err, const char *format, ...)
{
	va_list args;

	err->excerpt[0] = '\0';

	va_start(args, format);
	vsnprintf(err->message, sizeof err->message, format, args);
	va_end(args);
}

void tfev_error_set_errno(struct tfev_error *err, const char *format, ...)
{
	int cause = errno;
	va_list args;

	err->excerpt[0] = '\0';

	va_start(args, format);
	set_place_and_cause(err, strerror(cause), format, args);
	va_end(args);
	errno = cause;
}

void tfev_error_locate(struct tfev_error *err, enum tfev_status status, const char *format, ...)
{
	if (status == TFEV_OK || status == TFEV_END)
		return;

	struct tfev_error cause = *err;
	va_list args;

	va_start(args, format);
	set_place_and_cause(err, cause.message, format, args);
	va_end(args);
}
