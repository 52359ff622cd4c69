/* A printed log, from the finder to the points. Some inputs are decided line by line, as a live pipe is. */
#include "source/printed.h"
#include "base/utf8.h"
#include "support/fuzz.h"

static enum tfev_status open_run(void *context, struct tfev_str name, void **run, struct tfev_error *err)
{
	touch(name);
	*run = context;
	return TFEV_OK;
}

static enum tfev_status open_series(void *context, void *run, struct tfev_str tag, enum tfev_kind kind,
                                    void **series, struct tfev_error *err)
{
	REQUIRE(tag.size > 0 && tfev_utf8_valid(tag));
	*series = context;
	return TFEV_OK;
}

static enum tfev_status next_step(void *context, void *const *series, size_t count, int64_t *step,
                                  struct tfev_error *err)
{
	*step = 0;
	return TFEV_OK;
}

static enum tfev_status add_block(void *context, const struct tfev_block *block, struct tfev_error *err)
{
	REQUIRE(block->series_count > 0 && !isinf(block->rows.times[0]));
	return TFEV_OK;
}

/* Whatever the finder writes must be a valid pattern, so no call may fail. */
static void find_patterns(struct tfev_printed_reader *reader, struct tfev_str log, bool is_live)
{
	struct tfev_line_list lines = {0};
	struct tfev_str line;
	struct tfev_error err;

	for (size_t count = 0; tfev_str_split(&log, '\n', &line); count++) {
		REQUIRE(tfev_line_list_fill(&lines, line, &err) == TFEV_OK);
		REQUIRE(tfev_finder_add(&reader->finder, &lines, &err) == TFEV_OK);
		if (is_live && count < 12)
			REQUIRE(tfev_finder_decide(&reader->finder, false, &err) == TFEV_OK);
	}
	REQUIRE(tfev_finder_decide(&reader->finder, true, &err) == TFEV_OK);
	(void)tfev_finder_found_log(&reader->finder);
	tfev_line_list_free(&lines);
}

void fuzz(struct tfev_str input)
{
	struct tfev_source_options options = {0};
	struct tfev_env env = {0};
	struct tfev_source source = {.name = "log", .options = &options, .env = &env};
	const struct tfev_consumer consumer = {&source,   open_run,  open_series,
	                                       next_step, add_block, .before_read = NULL};
	struct tfev_printed_reader reader = {.source = &source,
	                                     .points.store = {.source = &source, .consumer = &consumer},
	                                     .finds_patterns = true};
	struct tfev_matches matches = {0};
	struct tfev_error err;

	tfev_finder_init(&reader.finder, &options.table, NULL);
	reader.points.patterns = &reader.finder.patterns;
	find_patterns(&reader, input, input.size % 3 == 0);
	REQUIRE(tfev_matches_find(&matches, &reader.finder.patterns, input, TFEV_DECIMAL_UNKNOWN, &err) ==
	        TFEV_OK);
	REQUIRE(tfev_printed_points_begin(&reader.points, &err) == TFEV_OK);
	REQUIRE(tfev_printed_points_add(&reader.points, &matches, &err) == TFEV_OK);
	REQUIRE(tfev_printed_points_end(&reader.points, &err) == TFEV_OK);
	(void)accepted(tfev_printed_conclude(&reader, &err), &err);
	tfev_matches_free(&matches);
	tfev_printed_points_free(&reader.points);
	tfev_finder_free(&reader.finder);
}
