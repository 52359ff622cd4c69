#include "rewrite/projector.h"

#include <unistd.h>

#include "base/directory.h"
#include "format/text_proto.h"
#include "write/names.h"

/* TensorFlow's file that names a directory's latest checkpoint, in a field that a configuration has too. */
#define CHECKPOINT_STATE "checkpoint"
#define CHECKPOINT_FIELD "model_checkpoint_path"

struct config {
	struct tfev_buf text;
	struct tfev_map names; /* The names of the embeddings so far. */
	bool has_checkpoint;
};

/* The work on one input's configuration. */
struct job {
	struct tfev_projector *projector;
	const struct tfev_projector_source *source;
	struct config *config;
	char checkpoint[PATH_MAX]; /* The path that the names of the checkpoint's files start with. */
};

/* Sets projector->value to a field's value, and `path` to the file that this names from a directory. */
static enum tfev_status read_path(struct tfev_projector *projector, const char *directory,
                                  struct tfev_text_field field, char path[PATH_MAX], struct tfev_error *err)
{
	projector->value.size = 0;
	tfev_text_proto_unquote(&projector->value, field.quoted);

	const char *value = tfev_buf_cstr(&projector->value);

	TFEV_TRY(tfev_buf_status(&projector->value, err));
	return value[0] == '/' ? tfev_path_format(path, err, "%s", value)
	                       : tfev_path_format(path, err, "%s/%s", directory, value);
}

/* Sets `real` to the absolute path, or empties it if there is no such file. */
static bool is_in_log(const struct job *job, const char *path, char real[PATH_MAX])
{
	char log[PATH_MAX];

	if (!realpath(path, real))
		real[0] = '\0';

	struct tfev_str rest = tfev_str(real);

	return realpath(job->source->log, log) && tfev_str_take(&rest, log) &&
	       (!rest.size || rest.data[0] == '/');
}

static bool leads_down(const char *path)
{
	return path[0] != '/' && path[0] != '~' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../");
}

static struct tfev_buf *target_for(const struct job *job, struct tfev_str below)
{
	struct tfev_buf *target = &job->projector->target;

	target->size = 0;
	tfev_buf_add(target, job->source->target);
	tfev_path_add_run(target, below);
	return target;
}

/* Adds the field to the new configuration, as it was written if the value stays. */
static void add_field(const struct job *job, struct tfev_text_field field, struct tfev_str value, bool stays)
{
	struct tfev_buf *text = &job->config->text;

	tfev_buf_add(text, tfev_str_between(field.whole.data, field.quoted.data));
	if (stays)
		tfev_buf_add(text, field.quoted);
	else
		tfev_text_proto_quote(text, value);
}

static enum tfev_status copy_named_file(const struct job *job, struct tfev_text_field field,
                                        struct tfev_error *err)
{
	struct tfev_projector *projector = job->projector;
	char path[PATH_MAX];
	char real[PATH_MAX];

	TFEV_TRY(read_path(projector, job->source->directory, field, path, err));

	bool keeps_place = leads_down(tfev_buf_cstr(&projector->value));
	struct tfev_str old = tfev_buf_str(&projector->value);
	struct tfev_str value = old;

	if (old.size && (keeps_place || is_in_log(job, path, real))) {
		struct tfev_buf *target = target_for(job, keeps_place ? old : tfev_path_base(old));
		enum tfev_status status = tfev_copier_copy(projector->copier, path, target, err);

		TFEV_TRY(tfev_end_is_ok(status));
		if (status == TFEV_OK) {
			value = tfev_str_skip(tfev_buf_str(target), job->source->target.size);
			tfev_str_take(&value, "/");
		}
	} else if (old.size) {
		tfev_note(projector->copier->env,
		          "%s: not copied, since it is not in %s; the Projector reads it where it is", old.data,
		          job->source->log);
		value = real[0] ? tfev_str(real) : old;
	}
	add_field(job, field, value, tfev_str_equal(value, old));
	return TFEV_OK;
}

/* The Projector finds an embedding by its name, so one that another input has taken gets "~2" and so on. */
static enum tfev_status name_embedding(const struct job *job, struct tfev_text_field field,
                                       struct tfev_error *err)
{
	struct tfev_buf *name = &job->projector->value;

	name->size = 0;
	tfev_buf_add(name, job->source->prefix);
	tfev_text_proto_unquote(name, field.quoted);

	size_t *uses = name->failed ? NULL : tfev_map_put(&job->config->names, tfev_buf_str(name), sizeof *uses);

	if (!uses)
		return tfev_no_memory(err);
	if (++*uses > 1)
		tfev_buf_printf(name, "~%zu", *uses);
	add_field(job, field, tfev_buf_str(name), *uses == 1 && job->source->prefix.size == 0);
	return tfev_buf_status(name, err);
}

/* A checkpoint "model-3" is the files "model-3.index", "model-3.data-00000-of-00001" and so on. */
static enum tfev_status copy_checkpoint_file(const void *context, int directory, const char *name,
                                             struct tfev_error *err)
{
	const struct job *job = context;
	struct tfev_str ending = tfev_str(name);
	char path[PATH_MAX];

	if (!tfev_str_take(&ending, tfev_path_base(tfev_str(job->checkpoint)).data) ||
	    (ending.size && ending.data[0] != '.'))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s%s", job->checkpoint, ending.data));
	return tfev_end_is_ok(
		tfev_copier_copy(job->projector->copier, path, target_for(job, tfev_str(name)), err));
}

/* A run has one checkpoint at most. */
static bool takes_checkpoint(const struct job *job)
{
	bool is_first = !job->config->has_checkpoint;

	if (!is_first)
		tfev_remark(
			job->projector->copier->env, TFEV_WARNING,
			"%s: not copied: the Projector reads one checkpoint for a run, and an earlier input has one",
			job->checkpoint);
	job->config->has_checkpoint = true;
	return is_first;
}

/* Puts the checkpoint beside the configuration, with a state file that names it. `state` is the original of
 * that, or empty. */
static enum tfev_status copy_checkpoint(struct job *job, struct tfev_str state, struct tfev_error *err)
{
	struct tfev_projector *projector = job->projector;
	struct tfev_str name = tfev_path_base(tfev_str(job->checkpoint));
	struct tfev_buf *text = &projector->value;
	char directory[PATH_MAX];
	char real[PATH_MAX];

	TFEV_TRY(tfev_path_copy_parent(directory, job->checkpoint, err));
	if (is_in_log(job, directory, real)) {
		TFEV_TRY(tfev_each_entry(directory, copy_checkpoint_file, job, err));
	} else {
		TFEV_TRY(tfev_path_format(directory, err, "%s/%.*s", real, (int)name.size, name.data));
		name = tfev_str(real[0] ? directory : job->checkpoint);
		tfev_note(projector->copier->env,
		          "%s: not copied, since it is not in %s; the Projector reads it where it is", name.data,
		          job->source->log);
	}
	if (state.size == 0 || !tfev_str_equal(name, tfev_buf_str(text))) {
		text->size = 0;
		tfev_buf_text(text, CHECKPOINT_FIELD ": ");
		tfev_text_proto_quote(text, name);
		tfev_buf_byte(text, '\n');
		TFEV_TRY(tfev_buf_status(text, err));
		state = tfev_buf_str(text);
	}

	struct tfev_buf *target = target_for(job, TFEV_STR(CHECKPOINT_STATE));

	TFEV_TRY(tfev_buf_status(target, err));
	return tfev_copier_write(projector->copier, tfev_buf_str(target), state, err);
}

/* TensorBoard takes this path from its working directory, so in a copy it would lead to the original. The
 * field is left out, and the state file does its job. */
static enum tfev_status copy_named_checkpoint(struct job *job, struct tfev_text_field field,
                                              struct tfev_error *err)
{
	char index[PATH_MAX];

	TFEV_TRY(read_path(job->projector, job->source->directory, field, job->checkpoint, err));
	TFEV_TRY(tfev_path_format(index, err, "%s.index", job->checkpoint));
	if (access(index, F_OK) != 0 && access(job->checkpoint, F_OK) != 0)
		TFEV_TRY(read_path(job->projector, ".", field, job->checkpoint, err));
	return job->projector->value.size && takes_checkpoint(job) ? copy_checkpoint(job, TFEV_STR(""), err)
	                                                           : TFEV_OK;
}

/* Without a named checkpoint, TensorBoard looks for the latest in the run, and then in the directory above.
 */
static enum tfev_status copy_latest_checkpoint(struct job *job, struct tfev_error *err)
{
	struct tfev_projector *projector = job->projector;
	char directory[PATH_MAX];
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(directory, err, "%s", job->source->directory));
	TFEV_TRY(tfev_path_format(path, err, "%s/" CHECKPOINT_STATE, directory));
	if (!tfev_is_regular_file(path)) {
		TFEV_TRY(tfev_path_format(directory, err, "%s/..", job->source->directory));
		TFEV_TRY(tfev_path_format(path, err, "%s/" CHECKPOINT_STATE, directory));
	}
	if (!tfev_is_regular_file(path))
		return TFEV_OK;
	TFEV_TRY(tfev_copier_read(projector->copier, path, &projector->state, err));

	struct tfev_text_field field = tfev_text_proto_find(tfev_buf_str(&projector->state), CHECKPOINT_FIELD);

	if (field.name.size == 0)
		return TFEV_OK;
	TFEV_TRY(read_path(projector, directory, field, job->checkpoint, err));
	return takes_checkpoint(job) ? copy_checkpoint(job, tfev_buf_str(&projector->state), err) : TFEV_OK;
}

/* `text` ends with one embedding. An embedding without a tensor_path has the name of a variable in the
 * checkpoint, which must stay. */
static enum tfev_status copy_embedding(struct job *job, struct tfev_str text, struct tfev_error *err)
{
	bool has_own_file = tfev_text_proto_find(text, "tensor_path").name.size > 0;
	struct tfev_str rest = text;

	for (struct tfev_text_field field; tfev_text_proto_next_string(&rest, &field); text = rest) {
		tfev_buf_add(&job->config->text, tfev_str_between(text.data, field.whole.data));
		if (tfev_str_is(field.name, CHECKPOINT_FIELD))
			TFEV_TRY(copy_named_checkpoint(job, field, err));
		else if (tfev_str_ends(field.name, "_path"))
			TFEV_TRY(copy_named_file(job, field, err));
		else if (tfev_str_is(field.name, "tensor_name") && has_own_file)
			TFEV_TRY(name_embedding(job, field, err));
		else if (!tfev_str_is(field.name, "model_checkpoint_dir")) /* Unused, and an error if repeated. */
			tfev_buf_add(&job->config->text, field.whole);
	}
	tfev_buf_add(&job->config->text, text);
	return tfev_buf_status(&job->config->text, err);
}

enum tfev_status tfev_projector_add(struct tfev_projector *projector,
                                    const struct tfev_projector_source *source, struct tfev_error *err)
{
	struct job job = {.projector = projector, .source = source};
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%s/" TFEV_PROJECTOR_CONFIG, source->directory));

	enum tfev_status status = tfev_copier_read(projector->copier, path, &projector->text, err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	job.config = tfev_map_put(&projector->configs, source->target, sizeof *job.config);
	if (!job.config)
		return tfev_no_memory(err);
	if (job.config->text.size)
		tfev_buf_byte(&job.config->text, '\n');
	for (struct tfev_str rest = tfev_buf_str(&projector->text); rest.size;)
		TFEV_TRY(copy_embedding(&job, tfev_text_proto_next_message(&rest), err));
	return job.checkpoint[0] ? TFEV_OK : tfev_end_is_ok(copy_latest_checkpoint(&job, err));
}

enum tfev_status tfev_projector_finish(struct tfev_projector *projector, struct tfev_error *err)
{
	struct tfev_buf *target = &projector->target;

	for (size_t i = 0; i < projector->configs.count; i++) {
		const struct config *config = projector->configs.items[i].value;

		target->size = 0;
		tfev_buf_add(target, projector->configs.items[i].key);
		tfev_path_add_run(target, TFEV_STR(TFEV_PROJECTOR_CONFIG));
		TFEV_TRY(tfev_buf_status(target, err));
		TFEV_TRY(tfev_buf_status(&config->text, err));
		TFEV_TRY(
			tfev_copier_write(projector->copier, tfev_buf_str(target), tfev_buf_str(&config->text), err));
	}
	return TFEV_OK;
}

void tfev_projector_free(struct tfev_projector *projector)
{
	for (size_t i = 0; i < projector->configs.count; i++) {
		struct config *config = projector->configs.items[i].value;

		tfev_buf_free(&config->text);
		tfev_map_free(&config->names);
	}
	tfev_map_free(&projector->configs);
	tfev_buf_free(&projector->text);
	tfev_buf_free(&projector->state);
	tfev_buf_free(&projector->value);
	tfev_buf_free(&projector->target);
}
