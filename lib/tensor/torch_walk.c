/* Finds the tensors in a pickle, and names each by the way to it: keys, positions and attributes joined by
 * "/", and within a module by ".", as its state_dict does. No class is known but by its attributes.
 *
 * A second walk then enters every object once, for the rest that could hold a NaN: NumPy's arrays, and the
 * tensors that are in no state_dict. */
#include <inttypes.h>

#include "format/text.h"
#include "tensor/torch.h"

enum mark {
	ENTERED = 1,       /* The walk is inside the object. */
	LISTED = 2,        /* The walk has gone through the object's items. */
	BARREN = 4,        /* The object holds no tensor, so another way to it need not be followed. */
	TAKEN = 8,         /* The object is a tensor that has a member. */
	SWEPT = 16,        /* The second walk has entered the object. */
	LISTED_AGAIN = 32, /* The second walk has gone through its items. */
};

struct walker {
	struct tfev_torch_file *file;
	struct tfev_buf name;
	size_t depth;
	size_t repeats;    /* Items of objects that were entered before, by another way. */
	size_t name_bytes; /* Over all members. */
	bool is_lightning;
	bool is_sweeping; /* This is the second walk. */
	size_t modules;   /* How many of them the second walk is inside. */
};

static enum tfev_status visit(struct walker *walker, struct tfev_pickled *object, struct tfev_error *err);

/* Lightning starts a best score at infinity, in the state of callbacks, loops and schedulers. */
static bool is_bookkeeping(const struct walker *walker, const struct tfev_member *member)
{
	return walker->is_lightning && !tfev_str_starts(member->key, "state_dict/") &&
	       !tfev_str_starts(member->key, "optimizer_states/") && tfev_view_count(member->view) == 1;
}

static enum tfev_status name_member(struct walker *walker, struct tfev_member *member, struct tfev_error *err)
{
	member->archive = walker->file->archive;
	member->key = tfev_buf_str(&walker->name);
	walker->name_bytes += member->key.size;
	if (walker->name_bytes > TFEV_MAX_DOCUMENT)
		return tfev_fail(err, TFEV_INVALID, "the names of the tensors pass the limit of %zu MiB",
		                 TFEV_MAX_DOCUMENT / TFEV_MIB);
	return tfev_arena_keep(&walker->file->archive->arena, &member->key, err);
}

static enum tfev_status add_member(struct walker *walker, struct tfev_pickled *object, struct tfev_error *err)
{
	struct tfev_archive *archive = walker->file->archive;
	struct tfev_member member = {0};

	TFEV_TRY(name_member(walker, &member, err));

	bool is_tensor = tfev_torch_is_tensor(object);
	enum tfev_status status = is_tensor ? tfev_torch_describe(walker->file, object, &member, err)
	                                    : tfev_torch_describe_numpy(walker->file, object, &member, err);

	if (status == TFEV_INVALID)
		return tfev_locate(err, status, "array \"%.*s\"", TFEV_FMT(member.key));
	TFEV_TRY(status);
	if (walker->is_sweeping)
		member.role = is_tensor || walker->modules ? TFEV_ROLE_ATTRIBUTE : TFEV_ROLE_NUMPY;
	member.may_be_infinite = walker->modules || is_bookkeeping(walker, &member);
	object->marks |= TAKEN;
	return TFEV_APPEND(archive->members, member, err);
}

static bool is_worth_a_visit(const struct walker *walker, const struct tfev_pickled *object)
{
	return object && object->type >= TFEV_PICKLED_SEQUENCE &&
	       !(object->marks & (walker->is_sweeping ? SWEPT : ENTERED | BARREN));
}

/* A key that has no text of its own, such as a tuple, goes by its position. */
static enum tfev_status extend_name(struct tfev_buf *name, char separator, const struct tfev_pickled *key,
                                    size_t position, struct tfev_error *err)
{
	if (name->size + tfev_pickled_text(key).size > TFEV_MAX_TAG)
		return tfev_fail(err, TFEV_INVALID, "a name passes the limit of %zu KiB", TFEV_MAX_TAG / TFEV_KIB);
	if (name->size)
		tfev_buf_byte(name, separator);

	if (tfev_pickled_text(key).size)
		tfev_text_add_utf8(name, tfev_pickled_text(key));
	else if (key && key->type == TFEV_PICKLED_INTEGER)
		tfev_buf_printf(name, "%" PRId64, key->integer);
	else
		tfev_buf_printf(name, "%zu", position);
	return tfev_buf_status(name, err);
}

/* To be called before going through an object's items. */
static enum tfev_status count_repeats(struct walker *walker, struct tfev_pickled *object,
                                      struct tfev_error *err)
{
	uint8_t mark = walker->is_sweeping ? LISTED_AGAIN : LISTED;

	if (!object)
		return TFEV_OK;
	if (object->marks & mark)
		walker->repeats += object->items.count;
	object->marks |= mark;
	if (walker->repeats > TFEV_MAX_PICKLED_REPEATS)
		return tfev_fail(err, TFEV_INVALID,
		                 "the pickle's shared references expand past the limit of %d items",
		                 TFEV_MAX_PICKLED_REPEATS);
	return TFEV_OK;
}

/* The Python 2 OrderedDict has its items as the argument [[key, value], ...]. */
static bool has_pairs(const struct tfev_pickled *object)
{
	return tfev_pickled_is(object, TFEV_PICKLED_CALL) && object->items.count == 0 &&
	       tfev_str_is(tfev_pickled_text(object->callee), "collections.OrderedDict");
}

static bool is_among(const struct tfev_pickled *key, const struct tfev_pickled *names)
{
	for (size_t i = 0; tfev_pickled_at(names, i); i++)
		if (tfev_str_equal(tfev_pickled_text(key), tfev_pickled_text(tfev_pickled_at(names, i))))
			return true;
	return false;
}

/* How the items of a container are named, and which are left out. */
struct listing {
	char separator;
	bool are_submodules;
	struct tfev_pickled *left_out; /* A sequence of keys, or NULL. */
};

static enum tfev_status visit_as(struct walker *walker, struct tfev_pickled *object, char separator,
                                 struct tfev_error *err);

/* An optimizer's state has tensors as its keys. */
static enum tfev_status visit_key(struct walker *walker, struct tfev_pickled *key, size_t position,
                                  struct tfev_error *err)
{
	size_t name_size = walker->name.size;

	TFEV_TRY(extend_name(&walker->name, '/', NULL, position, err));
	tfev_buf_text(&walker->name, ":key");
	TFEV_TRY(tfev_buf_status(&walker->name, err));
	TFEV_TRY(visit(walker, key, err));
	walker->name.size = name_size;
	return TFEV_OK;
}

static enum tfev_status visit_items(struct walker *walker, struct tfev_pickled *container,
                                    struct listing listing, struct tfev_error *err)
{
	bool are_pairs = has_pairs(container);
	size_t name_size = walker->name.size;

	container = are_pairs ? tfev_pickled_at(container->arguments, 0) : container;
	TFEV_TRY(count_repeats(walker, container, err));
	if (container && walker->is_sweeping)
		container->marks |= SWEPT;

	for (size_t i = 0, position = 0; container && i < container->items.count; i++, position++) {
		struct tfev_pickled *key = container->has_keys ? container->items.items[i++] : NULL;
		struct tfev_pickled *value = container->items.items[i];

		if (are_pairs) {
			key = tfev_pickled_at(value, 0);
			value = tfev_pickled_at(value, 1);
		}
		if (walker->is_sweeping && is_worth_a_visit(walker, key))
			TFEV_TRY(visit_key(walker, key, position, err));
		if (!is_worth_a_visit(walker, value))
			continue;
		TFEV_TRY(count_repeats(walker, listing.left_out, err));
		if (is_among(key, listing.left_out))
			continue;
		TFEV_TRY(extend_name(&walker->name, listing.separator, key, position, err));
		TFEV_TRY(visit_as(walker, value, listing.are_submodules ? '.' : '/', err));
		walker->name.size = name_size;
	}
	return TFEV_OK;
}

static enum tfev_status visit_module(struct walker *walker, struct tfev_pickled *attributes, char separator,
                                     struct tfev_error *err)
{
	struct tfev_pickled *unsaved =
		walker->is_sweeping ? NULL : tfev_pickled_find(attributes, "_non_persistent_buffers_set");

	/* Before protocol 4, a set is a call with a list. */
	if (tfev_pickled_is(unsaved, TFEV_PICKLED_CALL))
		unsaved = tfev_pickled_at(unsaved->arguments, 0);

	TFEV_TRY(count_repeats(walker, walker->is_sweeping ? NULL : attributes, err));
	TFEV_TRY(visit_items(walker, tfev_pickled_find(attributes, "_parameters"),
	                     (struct listing){.separator = separator}, err));
	TFEV_TRY(visit_items(walker, tfev_pickled_find(attributes, "_buffers"),
	                     (struct listing){.separator = separator, .left_out = unsaved}, err));
	return visit_items(walker, tfev_pickled_find(attributes, "_modules"),
	                   (struct listing){.separator = separator, .are_submodules = true}, err);
}

/* The attributes of an object that is a module, or NULL. A module of torch.fx has them as its first argument.
 */
static struct tfev_pickled *attributes_of_module(const struct walker *walker,
                                                 const struct tfev_pickled *object)
{
	if (object->type != TFEV_PICKLED_CALL)
		return NULL;

	bool is_traced = tfev_str_starts(tfev_pickled_text(object->callee), "torch.fx.graph_module.");
	struct tfev_pickled *attributes = is_traced ? tfev_pickled_at(object->arguments, 0) : object->state;

	return is_worth_a_visit(walker, attributes) && tfev_pickled_find(attributes, "_parameters") &&
	               tfev_pickled_find(attributes, "_modules")
	           ? attributes
	           : NULL;
}

static bool is_compiled_module(const struct tfev_pickled *object)
{
	return object->type == TFEV_PICKLED_CALL && tfev_pickled_at(object->arguments, 0) &&
	       tfev_str_is(tfev_pickled_text(object->callee), "torch._dynamo.eval_frame.OptimizedModule");
}

static enum tfev_status visit_compiled_module(struct walker *walker, const struct tfev_pickled *object,
                                              char separator, struct tfev_error *err)
{
	const struct tfev_pickled key = {TFEV_PICKLED_TEXT, .text = TFEV_STR("_orig_mod")};
	size_t name_size = walker->name.size;

	TFEV_TRY(extend_name(&walker->name, separator, &key, 0, err));
	TFEV_TRY(visit_as(walker, tfev_pickled_at(object->arguments, 0), '.', err));
	walker->name.size = name_size;
	return TFEV_OK;
}

static enum tfev_status sweep_module(struct walker *walker, struct tfev_pickled *attributes, char separator,
                                     struct tfev_error *err)
{
	attributes->marks |= SWEPT;
	walker->modules++;
	TFEV_TRY(visit_module(walker, attributes, separator, err));
	TFEV_TRY(visit_items(walker, attributes, (struct listing){.separator = separator}, err));
	walker->modules--;
	return TFEV_OK;
}

static enum tfev_status sweep_content(struct walker *walker, struct tfev_pickled *object, char separator,
                                      struct tfev_error *err)
{
	bool is_call = object->type == TFEV_PICKLED_CALL;
	struct tfev_pickled *state = is_call && is_worth_a_visit(walker, object->state) ? object->state : NULL;
	struct tfev_pickled *attributes = attributes_of_module(walker, object);

	if (tfev_torch_is_tensor(object) || tfev_torch_is_numpy_array(object)) {
		if (!(object->marks & TAKEN))
			TFEV_TRY(add_member(walker, object, err));
		return visit(walker, tfev_torch_attributes_of(object), err);
	}
	if (attributes)
		return sweep_module(walker, attributes, separator, err);
	if (is_compiled_module(object))
		return visit_compiled_module(walker, object, separator, err);
	TFEV_TRY(visit_items(walker, object, (struct listing){.separator = '/'}, err));
	if (is_call && !has_pairs(object))
		TFEV_TRY(visit(walker, object->arguments, err));
	return visit(walker, state, err);
}

/* The class is passed over, but not the tensors that its instance holds, or a NaN could hide there. */
static enum tfev_status visit_content(struct walker *walker, struct tfev_pickled *object, char separator,
                                      struct tfev_error *err)
{
	bool is_call = object->type == TFEV_PICKLED_CALL;
	struct tfev_pickled *state = is_call && is_worth_a_visit(walker, object->state) ? object->state : NULL;
	struct tfev_pickled *attributes = attributes_of_module(walker, object);

	if (tfev_torch_is_tensor(object))
		return add_member(walker, object, err);
	if (attributes)
		return visit_module(walker, attributes, separator, err);
	if (is_compiled_module(object))
		return visit_compiled_module(walker, object, separator, err);

	size_t before = walker->file->archive->members.count;

	TFEV_TRY(visit_items(walker, object, (struct listing){.separator = '/'}, err));

	/* A dict that offers its items as attributes has them twice. Its state was still searched, which counts.
	 */
	if (!is_call || has_pairs(object) || walker->file->archive->members.count > before)
		return count_repeats(walker, state, err);
	TFEV_TRY(visit(walker, object->arguments, err));
	return visit(walker, state, err);
}

/* What lies too deep among the attributes fails a judge, but must not keep anyone from the state_dict. */
static enum tfev_status add_unsearched(struct walker *walker, struct tfev_error *err)
{
	struct tfev_member member = {
		.role = TFEV_ROLE_ATTRIBUTE,
		.type = {.holds = "objects that are nested past the limit", .may_hide_nan = true}};

	TFEV_TRY(name_member(walker, &member, err));
	TFEV_TRY(tfev_member_set_shape(walker->file->archive, &member, &(struct tfev_shape){0}, err));
	return TFEV_APPEND(walker->file->archive->members, member, err);
}

/* `separator` goes before the names within the object, if that is a module. */
static enum tfev_status visit_as(struct walker *walker, struct tfev_pickled *object, char separator,
                                 struct tfev_error *err)
{
	size_t before = walker->file->archive->members.count;

	if (!is_worth_a_visit(walker, object))
		return TFEV_OK;
	if (walker->depth == TFEV_MAX_NESTING && walker->is_sweeping)
		return add_unsearched(walker, err);
	if (walker->depth == TFEV_MAX_NESTING)
		return tfev_fail(err, TFEV_INVALID, "the pickle is nested deeper than the limit of %d",
		                 TFEV_MAX_NESTING);

	object->marks |= walker->is_sweeping ? SWEPT : ENTERED;
	walker->depth++;
	TFEV_TRY((walker->is_sweeping ? sweep_content : visit_content)(walker, object, separator, err));
	walker->depth--;
	object->marks &= (uint8_t)~ENTERED;
	object->marks |= walker->file->archive->members.count == before ? BARREN : 0;
	return TFEV_OK;
}

static enum tfev_status visit(struct walker *walker, struct tfev_pickled *object, struct tfev_error *err)
{
	return visit_as(walker, object, '/', err);
}

/* An integer at the top, such as "global_step", may be the checkpoint's step. */
static enum tfev_status add_integers(struct tfev_archive *archive, const struct tfev_pickled *root,
                                     struct tfev_error *err)
{
	const size_t most_items = 2000; /* A larger dict is data, such as a vocabulary. */

	for (size_t i = 0; root->has_keys && root->items.count <= most_items && i < root->items.count; i += 2) {
		struct tfev_str key = tfev_pickled_text(root->items.items[i]);
		const struct tfev_pickled *value = root->items.items[i + 1];

		if (key.size == 0 || key.size > TFEV_KIB || value->type != TFEV_PICKLED_INTEGER)
			continue;
		TFEV_TRY(tfev_archive_add(archive, key, &(struct tfev_shape){0}, &(double){(double)value->integer}, 1,
		                          err));
		TFEV_LAST(archive->members).role = TFEV_ROLE_SETTING;
	}
	return TFEV_OK;
}

static enum tfev_status walk_twice(struct walker *walker, struct tfev_pickled *root, struct tfev_error *err)
{
	struct tfev_archive *archive = walker->file->archive;
	size_t first = archive->members.count;

	TFEV_TRY(visit(walker, root, err));

	bool has_tensors = archive->members.count > first;

	walker->is_sweeping = true;
	walker->repeats = 0;
	TFEV_TRY(visit(walker, root, err));
	for (size_t i = first; !has_tensors && i < archive->members.count; i++)
		archive->members.items[i].role = TFEV_ROLE_ARRAY;
	return TFEV_OK;
}

enum tfev_status tfev_torch_walk(struct tfev_torch_file *file, struct tfev_pickled *root,
                                 struct tfev_error *err)
{
	struct walker walker = {.file = file,
	                        .is_lightning = tfev_pickled_find(root, "pytorch-lightning_version") != NULL};
	enum tfev_status status = walk_twice(&walker, root, err);

	tfev_buf_free(&walker.name);
	return status == TFEV_OK ? add_integers(file->archive, root, err) : status;
}
