/* All of tfev's threading. Work comes as a sequence of jobs, and each thread carries one job at a time
 * through a list of stages. A parallel stage may touch only its job. An ordered stage runs for one job at a
 * time, in the order of the jobs, so what it does cannot depend on the number of threads. */
#ifndef TFEV_BASE_PIPELINE_H
#define TFEV_BASE_PIPELINE_H

#include <stdbool.h>

#include "base/error.h"

#define TFEV_MAX_STAGES 5

struct tfev_pipeline_stage {
	enum tfev_status (*run)(void *shared, void *job, struct tfev_error *err);
	bool ordered;
};

struct tfev_pipeline {
	/* The first stage, which must be ordered, defines the next job. A stage without a function ends the list.
	 */
	struct tfev_pipeline_stage stages[TFEV_MAX_STAGES];
	void *shared;
	size_t threads;

	/* Each thread has one job struct, zeroed at first and reused, so buffers in it last until `release`. */
	size_t job_size;
	void (*release)(void *job);
};

/* Runs until a stage gives something other than TFEV_OK. Earlier jobs are still finished and later ones are
 * dropped, so the result is that of the earliest job to stop, with TFEV_END turned into TFEV_OK. */
TFEV_MUST_USE enum tfev_status tfev_pipeline_run(const struct tfev_pipeline *pipeline,
                                                 struct tfev_error *err);

/* The cores that this process may run on. */
size_t tfev_usable_cores(void);

#endif
