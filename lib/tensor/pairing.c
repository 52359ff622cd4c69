#include "tensor/pairing.h"

#define MOST_WRAPPERS 16 /* A file with more has paths, such as TensorFlow's, and no wrappers. */
#define MOST_MODULES 3   /* Around one another, as in "model._orig_mod.module.". */

struct wrappers {
	struct tfev_str items[MOST_WRAPPERS * (1 + MOST_MODULES)];
	size_t count;
};

static int compare_names(const void *left, const void *right)
{
	const struct tfev_subarray *const *a = left;
	const struct tfev_subarray *const *b = right;

	return tfev_str_compare((*a)->name, (*b)->name);
}

static enum tfev_status index_names(struct tfev_pairing_side *side, struct tfev_error *err)
{
	size_t count = side->subarrays->count;

	side->by_name = tfev_calloc(count, sizeof(const struct tfev_subarray *));
	if (!side->by_name)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++)
		side->by_name[i] = &side->subarrays->items[i];
	tfev_sort(side->by_name, count, sizeof(const struct tfev_subarray *), compare_names);
	for (size_t i = 1; i < count; i++)
		if (tfev_str_equal(side->by_name[i - 1]->name, side->by_name[i]->name))
			return tfev_member_fail(side->by_name[i]->member, err, "another array has the same name");
	return TFEV_OK;
}

bool tfev_pairing_unwrap(const struct tfev_pairing_side *side, struct tfev_str *name)
{
	if (!tfev_str_has_prefix(*name, side->wrapper))
		return false;
	*name = tfev_str_skip(*name, side->wrapper.size);
	return true;
}

enum tfev_status tfev_pairing_find(const struct tfev_pairing_side *from, const struct tfev_subarray *subarray,
                                   const struct tfev_pairing_side *to, const struct tfev_subarray **partner,
                                   struct tfev_error *err)
{
	struct tfev_str name = subarray->name;
	struct tfev_buf wanted = {0};

	/* A nameless array is called after its file, so its name tells nothing. */
	bool are_alone = from->subarrays->count == 1 && to->subarrays->count == 1;

	*partner = NULL;
	if (are_alone && (subarray->member->key.size == 0 || to->subarrays->items->member->key.size == 0))
		*partner = to->subarrays->items;
	if (*partner || !tfev_pairing_unwrap(from, &name))
		return TFEV_OK;

	tfev_buf_add(&wanted, to->wrapper);
	tfev_buf_add(&wanted, name);

	const struct tfev_subarray *key = &(struct tfev_subarray){.name = tfev_buf_str(&wanted)};
	const struct tfev_subarray *const *entry =
		bsearch(&key, to->by_name, to->subarrays->count, sizeof(const struct tfev_subarray *), compare_names);
	enum tfev_status status = tfev_buf_status(&wanted, err);

	*partner = entry ? *entry : NULL;
	tfev_buf_free(&wanted);
	return status;
}

static enum tfev_status count_pairs(const struct tfev_pairing *pairing, size_t *count, struct tfev_error *err)
{
	const struct tfev_subarray *partner;

	*count = 0;
	for (size_t i = 0; i < pairing->own.subarrays->count; i++) {
		TFEV_TRY(tfev_pairing_find(&pairing->own, &pairing->own.subarrays->items[i], &pairing->other,
		                           &partner, err));
		*count += partner != NULL;
	}
	return TFEV_OK;
}

/* The empty wrapper, and the first parts of a checkpoint's names. */
static struct wrappers keys_of(const struct tfev_subarrays *subarrays)
{
	struct wrappers wrappers = {{TFEV_STR("")}, 1};

	for (size_t i = 0; i < subarrays->count && subarrays->items[i].member->archive->is_checkpoint; i++) {
		struct tfev_str name = subarrays->items[i].name;
		const char *slash = memchr(name.data, '/', name.size);
		struct tfev_str wrapper = slash ? tfev_str_between(name.data, slash + 1) : TFEV_STR("");
		size_t known = 0;

		while (known < wrappers.count && !tfev_str_equal(wrappers.items[known], wrapper))
			known++;
		if (known == MOST_WRAPPERS)
			return (struct wrappers){{TFEV_STR("")}, 1};
		wrappers.items[known] = wrapper;
		wrappers.count += known == wrappers.count;
	}
	return wrappers;
}

/* What all the names under a key begin with. */
static struct tfev_str shared_start(const struct tfev_subarrays *subarrays, struct tfev_str key)
{
	struct tfev_str shared = {0};

	for (size_t i = 0; i < subarrays->count && subarrays->items[i].member->archive->is_checkpoint; i++) {
		struct tfev_str name = subarrays->items[i].name;

		if (tfev_str_has_prefix(name, key))
			shared = shared.data ? tfev_str_common_start(shared, name) : name;
	}
	return shared;
}

/* The keys, each also with the modules that hold all of its tensors, such as DataParallel's "module.". */
static struct wrappers wrappers_of(const struct tfev_subarrays *subarrays)
{
	struct wrappers wrappers = keys_of(subarrays);

	for (size_t i = 0, key_count = wrappers.count; i < key_count; i++) {
		struct tfev_str shared = shared_start(subarrays, wrappers.items[i]);
		size_t most = wrappers.count + MOST_MODULES;

		for (size_t at = wrappers.items[i].size; at < shared.size && shared.data[at] != '/'; at++)
			if (shared.data[at] == '.' && wrappers.count < most)
				wrappers.items[wrappers.count++] = tfev_str_head(shared, at + 1);
	}
	return wrappers;
}

/* Among the combinations in which so many sides lose a module, takes the one that gives the most pairs. */
static enum tfev_status choose_wrappers(struct tfev_pairing *pairing, int sides_with_module, size_t *most,
                                        struct tfev_env *env, struct tfev_error *err)
{
	struct wrappers own = wrappers_of(pairing->own.subarrays);
	struct wrappers other = wrappers_of(pairing->other.subarrays);
	size_t best = 0; /* A combination of the two. The first is of the empty wrappers. */
	size_t count;

	*most = 0;
	for (size_t i = 1; i < own.count * other.count; i++) {
		pairing->own.wrapper = own.items[i / other.count];
		pairing->other.wrapper = other.items[i % other.count];
		if (tfev_str_ends(pairing->own.wrapper, ".") + tfev_str_ends(pairing->other.wrapper, ".") !=
		    sides_with_module)
			continue;
		TFEV_TRY(count_pairs(pairing, &count, err));
		if (count >= *most)
			best = count > *most ? i : 0;
		*most = TFEV_MAX(*most, count);
	}
	pairing->own.wrapper = own.items[best / other.count];
	pairing->other.wrapper = other.items[best % other.count];
	if (*most && best == 0)
		tfev_note(
			env,
			"the names would match under more than one key; leave the others out, as with --exclude 'ema/*'");
	return TFEV_OK;
}

static void note_wrapper(const struct tfev_pairing_side *side, struct tfev_env *env)
{
	if (side->wrapper.size)
		tfev_note(env,
		          "%s: only the arrays under \"%.*s\" are compared, since their names match the other file's",
		          side->subarrays->items->member->archive->name, TFEV_FMT(side->wrapper));
}

enum tfev_status tfev_pairing_start(struct tfev_pairing *pairing, const struct tfev_subarrays *own,
                                    const struct tfev_subarrays *other, struct tfev_env *env,
                                    struct tfev_error *err)
{
	size_t count;

	*pairing = (struct tfev_pairing){.own.subarrays = own, .other.subarrays = other};
	TFEV_TRY(index_names(&pairing->own, err));
	TFEV_TRY(index_names(&pairing->other, err));
	TFEV_TRY(count_pairs(pairing, &count, err));

	/* If both sides could lose a module, "fc.weight" would pair with "head.weight". */
	for (int sides_with_module = 0; sides_with_module <= 1 && count == 0; sides_with_module++)
		TFEV_TRY(choose_wrappers(pairing, sides_with_module, &count, env, err));
	note_wrapper(&pairing->own, env);
	note_wrapper(&pairing->other, env);
	return TFEV_OK;
}

void tfev_pairing_free(struct tfev_pairing *pairing)
{
	free(pairing->own.by_name);
	free(pairing->other.by_name);
	*pairing = (struct tfev_pairing){0};
}
