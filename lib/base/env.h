/* What a long operation needs from the program around it: threads, and somewhere to send remarks. */
#ifndef TFEV_BASE_ENV_H
#define TFEV_BASE_ENV_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum tfev_remark {
	TFEV_NOTE,    /* Something was skipped, dropped or guessed. */
	TFEV_WARNING, /* The result may not be what the user wants. */
	TFEV_REFUSAL, /* Why the answer is no. */
	TFEV_DAMAGE,  /* Bytes of the input were lost. */
};

/* A zeroed env is valid: one thread, and silence. Callbacks may come from any thread, but one at a time. */
struct tfev_env {
	size_t threads;
	void (*remark)(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark);
	void (*progress)(struct tfev_env *env, uint64_t done, uint64_t total); /* A total of 0 is unknown. */
	bool damaged; /* There has been a TFEV_DAMAGE remark. */
};

/* As for an error, a format that begins with "%s: " takes its first argument as the place. */
TFEV_PRINTF(3, 4) void tfev_remark(struct tfev_env *env, enum tfev_remark level, const char *format, ...);
#define tfev_note(env, ...) tfev_remark(env, TFEV_NOTE, __VA_ARGS__)

/* For a remark with a code or a hint, one that is passed on, or an error that the work can survive. */
void tfev_remark_send(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark);

void tfev_progress(struct tfev_env *env, uint64_t done, uint64_t total);

#endif
