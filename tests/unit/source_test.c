/* The source interface, with a format that gives a block of many series and rows, a histogram and hparams. */
#include <unistd.h>

#include "base/file.h"
#include "event/hparams.h"
#include "ingest/import.h"
#include "read/catalog.h"
#include "source/convert.h"
#include "source/news.h"
#include "support/check.h"

static enum tfev_status read_everything(struct tfev_source *source, const struct tfev_consumer *consumer,
                                        struct tfev_error *err)
{
	int64_t steps[] = {1, 2};
	double times[] = {10, 20};
	struct tfev_number values[] = {tfev_double(0.5), tfev_double(1.5), tfev_double(2.5), tfev_double(3.5)};
	double one = 1;
	struct tfev_histogram histogram = {.total = 1, .size = 1, .limits = &one, .counts = &one};
	struct tfev_map hparams = {0};
	struct tfev_hparam *rate = tfev_map_put(&hparams, TFEV_STR("lr"), sizeof *rate);
	void *run;
	void *series[3];

	rate->number = 0.25;
	assert_ok(consumer->open_run(consumer->context, TFEV_STR("trial"), &run, err));
	assert_ok(consumer->open_series(consumer->context, run, TFEV_STR("a"), TFEV_SCALAR, &series[0], err));
	assert_ok(consumer->open_series(consumer->context, run, TFEV_STR("b"), TFEV_SCALAR, &series[1], err));
	assert_ok(consumer->open_series(consumer->context, run, TFEV_STR("h"), TFEV_HISTOGRAM, &series[2], err));
	assert_ok(consumer->add_block(consumer->context,
	                              &(struct tfev_block){series, 2, {2, steps, times, values}}, err));
	assert_ok(consumer->add_histogram(consumer->context, series[2], 3, 30, &histogram, err));
	assert_ok(consumer->add_hparams(consumer->context, run, &hparams, NAN, err));
	tfev_map_free(&hparams);
	return TFEV_OK;
}

static const struct tfev_source_format everything = {.read = read_everything};

/* Adds the values of a stream of records to `built`, with a bar after each event, and closes the stream. */
static void describe_records(struct tfev_stream *stream)
{
	struct tfev_buf records = {0};
	struct tfev_items items = {0};

	assert_ok(tfev_stream_read_all(stream, &records, &failure));
	assert_ok(tfev_items_decode(&items, tfev_buf_str(&records), &failure));
	for (size_t i = 0; i < items.count; i++) {
		const struct tfev_item *item = &items.items[i];
		enum tfev_kind kind = tfev_kind_of(item, TFEV_SCALAR);

		if (!tfev_item_is_value(item))
			continue;
		tfev_buf_printf(&built, "%s %d", tfev_kind_names[kind], (int)item->step);
		if (kind == TFEV_SCALAR)
			tfev_buf_printf(&built, " %.*s=%g", TFEV_FMT(item->tag), tfev_number_real(item->number));
		tfev_buf_text(&built, item->ends_record ? "|" : ",");
	}
	tfev_items_free(&items);
	tfev_buf_free(&records);
	tfev_stream_close(stream);
}

#define EVENTS "scalar 1 a=0.5,scalar 1 b=2.5|scalar 2 a=1.5,scalar 2 b=3.5|histogram 3|hparams 0|"

static enum tfev_status describe_run(void *scratch, const struct tfev_converted_run *run,
                                     struct tfev_error *err)
{
	struct tfev_stream stream;

	assert_text(run->name, "trial");
	tfev_stream_borrow(&stream, *(int *)scratch, run->start, run->size, "scratch");
	describe_records(&stream);
	return TFEV_OK;
}

TEST(a_source_is_converted_row_by_row)
{
	struct tfev_source source = {.format = &everything};
	int scratch;

	assert_ok(tfev_open_scratch(&scratch, &failure));

	struct tfev_conversion conversion = {.scratch = scratch, .take_run = describe_run, .context = &scratch};

	assert_ok(tfev_source_convert(&source, &conversion, &failure));
	assert_built(EVENTS);
	close(scratch);
}

TEST(a_source_is_imported_row_by_row)
{
	struct tfev_source source = {.format = &everything};
	struct tfev_write_options options = {.path = scratch_path("imported"), .no_sync = true};
	struct tfev_env env = {0};
	struct tfev_writer writer;
	struct tfev_stream stream;
	struct tfev_log log;

	assert_ok(tfev_writer_open(&writer, &options, &env, &failure));
	assert_ok(tfev_import_source(&writer, &source, &failure));
	assert_ok(tfev_writer_commit(&writer, &failure));
	tfev_writer_close(&writer);

	assert_ok(tfev_log_open_path(&log, options.path, 0, &env, &failure));
	assert_int_equal(log.runs.count, 1);
	assert_text(log.runs.items->name, "trial");
	assert_ok(tfev_file_open(log.runs.items->files, &stream, &failure));
	describe_records(&stream);
	assert_built(EVENTS);
	tfev_log_free(&log);
}

static bool is_news(struct tfev_news *news, const char *path, uint64_t size_limit)
{
	bool has_changed;

	assert_ok(tfev_news_file_changed(news, path, size_limit, &has_changed, &failure));
	tfev_news_end_reading(news, true);
	return has_changed;
}

TEST(what_was_added_between_listing_a_file_and_reading_it_is_news)
{
	const char *path = scratch_file("growing", TFEV_STR("listed\nadded\n"));
	struct tfev_news news = {0};

	assert_true(is_news(&news, path, strlen("listed\n")));
	assert_true(is_news(&news, path, strlen("listed\nadded\n")));
	assert_false(is_news(&news, path, strlen("listed\nadded\n")));
	tfev_news_free(&news);
}

RUN_TESTS(CASE(a_source_is_converted_row_by_row), CASE(a_source_is_imported_row_by_row),
          CASE(what_was_added_between_listing_a_file_and_reading_it_is_news))
