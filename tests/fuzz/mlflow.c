/* MLflow's database, and the two kinds of text in its file store. */
#include "support/fuzz.h"
#include "support/sources.h"
#include "tracker/database.h"
#include "tracker/mlflow_text.h"

void fuzz(struct tfev_str input)
{
	struct tfev_buf value = {0};
	struct tfev_sample point;

	if (tfev_str_starts(input, TFEV_DATABASE_SIGNATURE)) {
		convert_tracker_file("mlflow.db", input);
		return;
	}

	/* An escape of two bytes gives at most three. */
	tfev_mlflow_meta_value(input, "name", &value);
	REQUIRE(value.size <= 2 * input.size);
	tfev_buf_free(&value);

	for (struct tfev_str line; tfev_str_split(&input, '\n', &line);)
		if (tfev_mlflow_parse_point(line, &point))
			REQUIRE(isfinite(point.wall_time));
}
