#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define PLACE_FORMAT "%s: "

/* Adds as much of `more` as fits. */
static void append(char *text, size_t capacity, const char *more)
{
	size_t used = strlen(text);
	size_t size = TFEV_MIN(strlen(more), capacity - 1 - used);

	memcpy(text + used, more, size);
	text[used + size] = '\0';
}

/* The same, after the separator if neither text is empty. */
static void join(char *text, size_t capacity, const char *separator, const char *more)
{
	append(text, capacity, *text && *more ? separator : "");
	append(text, capacity, more);
}

static void compose_message(struct tfev_error *err)
{
	memcpy(err->message, err->place, strlen(err->place) + 1);
	join(err->message, sizeof err->message, ": ", err->cause);
	join(err->message, sizeof err->message, "; ", err->hint);
}

void tfev_error_vset(struct tfev_error *err, const char *format, va_list args)
{
	err->code = TFEV_CODE_NONE;
	err->errno_value = 0;
	err->place[0] = err->hint[0] = err->excerpt[0] = '\0';

	if (strncmp(format, PLACE_FORMAT, strlen(PLACE_FORMAT)) == 0) {
		append(err->place, sizeof err->place, va_arg(args, const char *));
		format += strlen(PLACE_FORMAT);
	}
	(void)vsnprintf(err->cause, sizeof err->cause, format, args);
	compose_message(err);
}

void tfev_error_set(struct tfev_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tfev_error_vset(err, format, args);
	va_end(args);
}

void tfev_error_set_errno(struct tfev_error *err, const char *format, ...)
{
	int errno_value = errno;
	va_list args;

	va_start(args, format);
	tfev_error_vset(err, format, args);
	va_end(args);

	if (!err->place[0]) {
		append(err->place, sizeof err->place, err->cause);
		err->cause[0] = '\0';
	}
	join(err->cause, sizeof err->cause, ": ", strerror(errno_value));
	compose_message(err);
	err->code = TFEV_CODE_SYSTEM;
	err->errno_value = errno = errno_value;
}

void tfev_error_locate(struct tfev_error *err, enum tfev_status status, const char *format, ...)
{
	char place[sizeof err->place];
	va_list args;

	if (status == TFEV_OK || status == TFEV_END)
		return;

	/* Half of the room, so that a very long outer place cannot push out the inner one. */
	va_start(args, format);
	(void)vsnprintf(place, sizeof place / 2, format, args);
	va_end(args);
	join(place, sizeof place, ": ", err->place);
	memcpy(err->place, place, strlen(place) + 1);
	compose_message(err);
}

void tfev_error_hint(struct tfev_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	(void)vsnprintf(err->hint, sizeof err->hint, format, args);
	va_end(args);
	compose_message(err);
}
