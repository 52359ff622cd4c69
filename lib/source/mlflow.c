/* MLflow's runs as a source. Its files are databases, and the meta.yaml and the directory "metrics" of each
 * run in a file store. */
#include "source/mlflow.h"

#include "base/file.h"
#include "summary/hparam_values.h"

#define SHORT_ID 8

static bool is_meta(const char *path)
{
	return tfev_str_is(tfev_path_base(tfev_str(path)), TFEV_MLFLOW_META);
}

bool tfev_is_mlflow_name(struct tfev_str name)
{
	struct tfev_str plain = tfev_path_drop_any_compression(name);
	bool is_database =
		tfev_str_ends(plain, ".db") || tfev_str_ends(plain, ".sqlite") || tfev_str_ends(plain, ".sqlite3");

	return tfev_str_is(name, TFEV_MLFLOW_META) ||
	       (is_database && (tfev_str_starts(name, "mlflow") || tfev_str_starts(name, "mlruns")));
}

bool tfev_is_mlflow_file(const struct tfev_tracker_file *file)
{
	return !is_meta(file->path) || tfev_mlflow_is_in_run(file);
}

enum tfev_status tfev_mlflow_add_param(struct tfev_mlflow_about *about, struct tfev_str key,
                                       struct tfev_str value, struct tfev_error *err)
{
	struct tfev_buf name = {0}, text = {0};

	tfev_text_add_utf8(&name, key);
	tfev_text_add_utf8(&text, value);

	enum tfev_status status = name.failed || text.failed
	                              ? tfev_no_memory(err)
	                              : tfev_hparams_put(&about->hparams, tfev_buf_str(&name),
	                                                 tfev_hparam_of_word(tfev_buf_str(&text)), err);

	tfev_buf_free(&name);
	tfev_buf_free(&text);
	return status;
}

/* A run whose short name is taken gets its whole ID, so that two runs never become one. */
static enum tfev_status make_name(struct tfev_mlflow *mlflow, const struct tfev_mlflow_about *about,
                                  struct tfev_buf *name, struct tfev_error *err)
{
	size_t short_size = TFEV_MIN(about->id.size, SHORT_ID);

	tfev_buf_add(name, about->experiment);
	tfev_buf_text(name, name->size ? "/" : "");
	tfev_buf_add(name, about->name);
	tfev_buf_text(name, about->name.size ? "-" : "");
	tfev_buf_add(name, tfev_str_head(about->id, short_size));
	if (tfev_map_find(&mlflow->names, tfev_buf_str(name)))
		tfev_buf_add(name, tfev_str_skip(about->id, short_size));
	return name->failed || !tfev_map_put(&mlflow->names, tfev_buf_str(name), 1) ? tfev_no_memory(err)
	                                                                            : TFEV_OK;
}

enum tfev_status tfev_mlflow_open_run(struct tfev_mlflow *mlflow, const struct tfev_mlflow_about *about,
                                      struct tfev_tracker_run *run, struct tfev_error *err)
{
	struct tfev_buf name = {0};

	*run = (struct tfev_tracker_run){.source = mlflow->source, .consumer = mlflow->consumer};
	if (tfev_map_find(&mlflow->ids, about->id)) {
		mlflow->repeated++;
		return TFEV_OK;
	}
	if (!tfev_map_put(&mlflow->ids, about->id, 1))
		return tfev_no_memory(err);

	enum tfev_status status = make_name(mlflow, about, &name, err);

	if (status == TFEV_OK)
		status = tfev_tracker_run_open(run, tfev_buf_str(&name), &about->hparams, about->start_time, err);
	tfev_buf_free(&name);
	return status;
}

static bool is_database(const struct tfev_tracker_file *file)
{
	return !file->is_companion && !file->is_directory && !is_meta(file->path);
}

/* A run is found by its meta.yaml, or without one by its metrics. */
static enum tfev_status read_if_run(struct tfev_mlflow *mlflow, const struct tfev_tracker_file *entry,
                                    struct tfev_error *err)
{
	struct tfev_str path = tfev_str(entry->path);
	char meta[PATH_MAX];

	if (entry->is_companion || is_database(entry))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(meta, err, "%.*s" TFEV_MLFLOW_META,
	                          (int)(path.size - tfev_path_base(path).size), path.data));
	if (entry->is_directory && tfev_tracker_find_file(mlflow->source, meta))
		return TFEV_OK;
	return tfev_mlflow_read_directory(mlflow, entry, err);
}

/* Databases go first: after a migration, the file store is the one that is out of date. */
static enum tfev_status read_stores(struct tfev_mlflow *mlflow, struct tfev_error *err)
{
	const struct tfev_source *source = mlflow->source;

	for (size_t i = 0; i < source->file_count; i++)
		if (is_database(&source->files[i]))
			TFEV_TRY(tfev_mlflow_read_database(mlflow, &source->files[i], err));
	for (size_t i = 0; i < source->file_count; i++)
		TFEV_TRY(read_if_run(mlflow, &source->files[i], err));
	if (mlflow->repeated)
		tfev_note(source->env, "%s: skipped %zu MLflow run%s whose ID was found twice", source->name,
		          mlflow->repeated, tfev_plural(mlflow->repeated));
	return TFEV_OK;
}

enum tfev_status tfev_read_mlflow(struct tfev_source *source, const struct tfev_consumer *consumer,
                                  struct tfev_error *err)
{
	struct tfev_mlflow mlflow = {.source = source, .consumer = consumer};
	enum tfev_status status = read_stores(&mlflow, err);

	tfev_map_free(&mlflow.ids);
	tfev_map_free(&mlflow.names);
	return status;
}
