/* Turns any source into event records in a scratch file, so that it can be read as event files are. */
#ifndef TFEV_SOURCE_CONVERT_H
#define TFEV_SOURCE_CONVERT_H

#include "source/news.h"
#include "source/source.h"

struct tfev_converted_run {
	struct tfev_str name; /* Empty for the top run. */
	uint64_t start, size; /* The bytes of the scratch file that hold the run's records. */
	const struct tfev_source_damage *damages;
	size_t damage_count;
};

struct tfev_conversion {
	int scratch;           /* The records are added to the end of this file. */
	uint64_t scratch_size; /* The conversion keeps it up to date. */
	double default_time;   /* For points that have no time. It may be NaN. */

	/* Scalars become float64 tensors, which lose no digit. With this they become float32 values, the only
	 * ones that TensorBoard's default reader shows. */
	bool narrows;

	/* Unless NULL, what earlier conversions had is left out. The caller ends the reading. */
	struct tfev_news *news;

	/* Unless NULL, it is asked whether the points of a run are needed. The run is listed in any case. */
	enum tfev_status (*wants_run)(void *context, struct tfev_str name, bool *wants, struct tfev_error *err);

	/* It may be NULL. */
	enum tfev_status (*take_omission)(void *context, const struct tfev_omission *omission,
	                                  struct tfev_error *err);

	/* Called at the end, for each run. */
	enum tfev_status (*take_run)(void *context, const struct tfev_converted_run *run, struct tfev_error *err);
	void *context;
};

/* Reads the whole source. Memory grows with the series, not with the points. Points without steps are counted
 * from 0. */
TFEV_MUST_USE enum tfev_status
tfev_source_convert(struct tfev_source *source, struct tfev_conversion *conversion, struct tfev_error *err);

#endif
