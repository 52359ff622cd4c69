/* Spreads work over threads. Work comes as a sequence of jobs, and threads carry each job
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

	/* May be set for an ordered stage, if the last stage is ordered too. It is asked, perhaps several times,
	 * once the job's turn has come, and must be quick. If it says yes, `run` waits until all earlier jobs are
	 * finished, and so may do the work of the later stages itself. */
	bool (*must_run_alone)(void *shared, void *job);
};

struct tfev_pipeline {
	/* The first stage, which must be ordered, defines the next job. A stage without a function ends the list.
	 */
	struct tfev_pipeline_stage stages[TFEV_MAX_STAGES];
	void *shared;
	size_t threads;

	/* There is a job struct for each thread, and `spare_jobs` more, with which a thread can go on while its
	 * job waits for its turn. They are zeroed at first and reused, so buffers in them last until `release`.
	 */
	size_t spare_jobs;
	size_t job_size;
	void (*release)(void *job);
};

/* Runs until a stage gives something other than TFEV_OK. Earlier jobs are still finished and later ones are
 * dropped, so the result is that of the earliest job to stop, with TFEV_END turned into TFEV_OK. */
TFEV_MUST_USE enum tfev_status tfev_pipeline_run(const struct tfev_pipeline *pipeline,
                                                 struct tfev_error *err);

/* The same on this thread alone, with a job struct of the caller's, which is not released. */
TFEV_MUST_USE enum tfev_status tfev_pipeline_run_with(const struct tfev_pipeline *pipeline, void *job,
                                                      struct tfev_error *err);

/* The cores that this process may run on. */
size_t tfev_usable_cores(void);

#endif
