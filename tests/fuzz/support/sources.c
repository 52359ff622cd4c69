#include "sources.h"

#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "source/convert.h"

struct converted {
	int scratch;
	uint64_t input_size;
};

static enum tfev_status check_run(void *context, const struct tfev_converted_run *run, struct tfev_error *err)
{
	const struct converted *converted = context;
	struct tfev_stream stream;
	struct tfev_reader reader = {0};
	struct tfev_span span;
	enum tfev_status status;

	REQUIRE(tfev_utf8_valid(run->name));
	for (size_t i = 0; i < run->damage_count; i++) {
		const struct tfev_damage *damage = &run->damages[i].damage;

		REQUIRE(damage->begin < damage->end && damage->end <= converted->input_size);
	}

	tfev_stream_borrow(&stream, converted->scratch, run->start, run->size, "scratch");
	REQUIRE(tfev_reader_start(&reader, &stream, 4096, err) == TFEV_OK);
	while ((status = tfev_reader_next(&reader, UINT64_MAX, &span, err)) == TFEV_OK)
		continue;
	REQUIRE(status == TFEV_END);
	tfev_reader_free(&reader);
	tfev_stream_close(&stream);
	return TFEV_OK;
}

void convert_tracker_file(const char *name, struct tfev_str bytes)
{
	struct tfev_source_options options = {.is_log = true, .system_stats = true};
	struct converted converted = {.input_size = bytes.size};
	struct tfev_env env = {0};
	struct tfev_stream holder;
	struct tfev_error err;

	REQUIRE(tfev_stream_open(&holder, as_file(bytes), &err) == TFEV_OK);
	REQUIRE(tfev_open_scratch(&converted.scratch, &err) == TFEV_OK);

	struct tfev_tracker_file file = {tfev_tracker_of_file_name(tfev_str(name)), name, &holder,
	                                 .size = bytes.size};
	struct tfev_source source = {.name = name,
	                             .format = file.format,
	                             .options = &options,
	                             .env = &env,
	                             .files = &file,
	                             .file_count = 1};
	struct tfev_conversion conversion = {
		.scratch = converted.scratch, .take_run = check_run, .context = &converted};

	(void)accepted(tfev_source_convert(&source, &conversion, &err), &err);
	close(converted.scratch);
	tfev_stream_close(&holder);
}
