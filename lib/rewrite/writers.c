#include "rewrite/writers.h"

#include "base/file.h"
#include "base/match.h"
#include "read/scan.h"
#include "write/names.h"

/* The wall times of some summaries. If there are none, `first` is above `last`. */
struct period {
	double first, last;
};

#define NO_PERIOD ((struct period){INFINITY, -INFINITY})

struct writer {
	TFEV_VEC(struct tfev_file) files;
	double last_time;
};

struct finder {
	struct tfev_writers *writers;
	struct period period; /* Of the file that is being read. */
};

static bool take_number(struct tfev_str *name)
{
	struct tfev_str rest, last;

	if (!tfev_str_split_last(*name, '.', &rest, &last) || last.size == 0)
		return false;
	for (size_t i = 0; i < last.size; i++)
		if (!tfev_is_digit(last.data[i]))
			return false;
	*name = rest;
	return true;
}

/* Returns whether the name stands for a process, and not only for a host or a file. */
static bool read_writer_name(const struct tfev_file *file, struct tfev_str *name)
{
	struct tfev_str time;

	*name = tfev_path_base(tfev_str(file->path));
	if (tfev_is_own_file_name(*name)) {
		*name = TFEV_STR("tfev");
		return true;
	}
	if (!tfev_glob_match(TFEV_STR("events.out.tfevents.*.?*"), *name))
		return false;
	tfev_str_take(name, "events.out.tfevents.");
	tfev_str_split(name, '.', &time);
	if (tfev_str_ends(*name, ".v2"))
		name->size -= strlen(".v2");

	struct tfev_str process = *name;
	bool has_count = take_number(&process);
	struct tfev_str host = process;

	if (!has_count || !take_number(&host))
		return false;
	*name = process;
	return true;
}

/* A name that is taken gets "-2", "-3" and so on. */
static enum tfev_status add_writer(struct tfev_writers *writers, struct tfev_str name, struct writer **writer,
                                   struct tfev_error *err)
{
	writers->name.size = 0;
	tfev_buf_add(&writers->name, name);
	for (size_t number = 2;
	     !writers->name.failed && tfev_map_find(&writers->by_name, tfev_buf_str(&writers->name)); number++) {
		writers->name.size = name.size;
		tfev_buf_printf(&writers->name, "-%zu", number);
	}
	TFEV_TRY(tfev_buf_status(&writers->name, err));
	*writer = tfev_map_put(&writers->by_name, tfev_buf_str(&writers->name), sizeof **writer);
	if (!*writer)
		return tfev_no_memory(err);
	(*writer)->last_time = -INFINITY;
	return TFEV_OK;
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct finder *finder = context;
	double time = point->item->wall_time;

	if (isfinite(time) && tfev_item_is_value(point->item))
		finder->period = (struct period){fmin(finder->period.first, time), fmax(finder->period.last, time)};
	return TFEV_OK;
}

static enum tfev_status end_file(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                 struct tfev_error *err)
{
	struct finder *finder = context;
	struct tfev_str name;
	struct writer *writer =
		read_writer_name(file, &name) ? tfev_map_find(&finder->writers->by_name, name) : NULL;

	if (!writer || finder->period.first <= writer->last_time)
		TFEV_TRY(add_writer(finder->writers, name, &writer, err));
	writer->last_time = fmax(writer->last_time, finder->period.last);
	finder->period = NO_PERIOD;
	return TFEV_APPEND(writer->files, *file, err);
}

enum tfev_status tfev_writers_find(struct tfev_writers *writers, const struct tfev_run *run,
                                   struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = see_point, .end_file = end_file};
	struct finder finder = {writers, NO_PERIOD};
	struct tfev_query everything = {0};
	struct tfev_scan scan = {.query = &everything,
	                         .kinds = TFEV_ALL_KINDS,
	                         .visitor = &visitor,
	                         .context = &finder,
	                         .env = env,
	                         .quiet = true,
	                         .needs_every_file = true};

	return tfev_scan_runs(&scan, run, 1, err);
}

struct tfev_run tfev_writers_part(const struct tfev_writers *writers, size_t index,
                                  const struct tfev_run *run)
{
	const struct writer *writer = writers->by_name.items[index].value;
	struct tfev_run part = *run;

	part.files = writer->files.items;
	part.file_count = writer->files.count;
	return part;
}

void tfev_writers_clear(struct tfev_writers *writers)
{
	for (size_t i = 0; i < writers->by_name.count; i++)
		free(((struct writer *)writers->by_name.items[i].value)->files.items);
	tfev_map_free(&writers->by_name);
	tfev_buf_free(&writers->name);
}
