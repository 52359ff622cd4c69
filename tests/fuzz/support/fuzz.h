/* A target defines fuzz(), which must survive any input and calls REQUIRE on what has to hold for it. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "../../unit/support/oracle.h"

void fuzz(struct tfev_str input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void give_up(const char *fault);

/* For the result of an oracle. */
void require_no(const char *fault);

#define REQUIRE(condition) ((condition) ? (void)0 : give_up("does not hold: " #condition))

/* Whether a call succeeded. A failure must be a refusal of the input, with a message. */
bool accepted(enum tfev_status status, const struct tfev_error *err);

/* The path of a file with these bytes. The next call overwrites it. */
const char *as_file(struct tfev_str bytes);

/* Reads every byte, so that the sanitizers see a view that outlives or overruns its memory. */
void touch(struct tfev_str bytes);

#endif
