#include "tensor/select.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/match.h"
#include "base/parse.h"

bool tfev_interval_parse(struct tfev_str text, double ends[2])
{
	struct tfev_str low;
	struct tfev_str high;

	return tfev_str_split_last(text, ':', &low, &high) && tfev_parse_double(low, &ends[0]) &&
	       tfev_parse_double(high, &ends[1]) && isfinite(ends[0]) && isfinite(ends[1]) && ends[0] != ends[1];
}

struct tfev_str tfev_key_name(struct tfev_str key)
{
	return tfev_str_head(key, key.size - (key.size > 2 && tfev_str_ends(key, ":0") ? 2 : 0));
}

static bool parse_split(struct tfev_selector *selector, struct tfev_str rest)
{
	struct tfev_str part;
	struct tfev_str range;

	for (size_t i = 0; tfev_str_split(&rest, ',', &part); selector->part_count = ++i)
		if (i == TFEV_MAX_PARTS ||
		    !tfev_str_split_last(tfev_str_trim(part), '=', &selector->parts[i].name, &range) ||
		    selector->parts[i].name.size == 0 || !tfev_range_parse(range, &selector->parts[i].channels))
			return false;
	return true;
}

enum tfev_status tfev_selector_start(struct tfev_selector *selector, const struct tfev_array_options *options,
                                     struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_str from;
	struct tfev_str to;

	*selector = (struct tfev_selector){.options = options, .env = env};
	if (options->slice && !tfev_slice_parse(tfev_str(options->slice), &selector->slice))
		return tfev_fail(err, TFEV_USAGE, "--slice: \"%s\" is not a NumPy slice such as 0,...,:3",
		                 options->slice);
	if (options->split && !parse_split(selector, tfev_str(options->split)))
		return tfev_fail(err, TFEV_USAGE, "--split: \"%s\" is not a list such as rgb=0:3,depth=3:4",
		                 options->split);
	if (options->rescale && !(tfev_str_split_last(tfev_str(options->rescale), '=', &from, &to) &&
	                          tfev_interval_parse(from, selector->rescaling.from) &&
	                          tfev_interval_parse(to, selector->rescaling.to)))
		return tfev_fail(err, TFEV_USAGE, "--rescale: \"%s\" is not two ranges such as -1:1=0:1",
		                 options->rescale);
	return TFEV_OK;
}

static bool matches(const struct tfev_words *globs, struct tfev_str key)
{
	return tfev_glob_match_any(globs, key) || tfev_glob_match_any(globs, tfev_key_name(key));
}

bool tfev_member_is_usable(const struct tfev_member *member, const struct tfev_table_options *options,
                           bool void_is_bfloat16, struct tfev_env *env)
{
	const char *holds =
		member->type.is_void && !void_is_bfloat16
			? "two bytes of no stated type for each element; if it is bfloat16, say so with --dtype bfloat16"
			: member->type.holds;
	bool is_picked = member->key.size == 0 || member->archive->is_table;
	struct tfev_str name = member->key.size ? member->key : tfev_path_stem(tfev_str(member->archive->name));

	if (member->role == TFEV_ROLE_SETTING || (member->role == TFEV_ROLE_ATTRIBUTE && !options->keys.count))
		return false;
	if (!is_picked && ((options->keys.count && !matches(&options->keys, member->key)) ||
	                   matches(&options->excludes, member->key)))
		return false;
	if (!holds && member->role == TFEV_ROLE_NUMPY && !options->keys.count) {
		tfev_note(env, "%s: skipped \"%.*s\": it holds a NumPy array among tensors; %s selects it",
		          member->archive->name, TFEV_FMT(name), tfev_key_option(options));
		return false;
	}
	if (holds)
		tfev_note(env, "%s: skipped \"%.*s\": it holds %s", member->archive->name, TFEV_FMT(name), holds);
	return !holds;
}

enum tfev_status tfev_refuse_layout(const struct tfev_subarray *subarray, struct tfev_error *err)
{
	size_t rank = subarray->view->shape.rank;

	if (subarray->asked_layout)
		return tfev_member_fail(subarray->member, err, "--layout %s does not fit the shape %s",
		                        subarray->asked_layout, tfev_show_shape(&subarray->view->shape).text);

	bool has_channels = rank == 3 || rank == 4;
	enum tfev_status status = tfev_member_fail(subarray->member, err, "the shape %s %s",
	                                           tfev_show_shape(&subarray->view->shape).text,
	                                           has_channels ? "does not tell which axis has the channels"
	                                                        : "is not that of a picture or a batch of them");

	return tfev_suggest_option(err, status,
	                           !has_channels ? "--slice can pick a part"
	                           : rank == 3   ? "give --layout HWC, CHW or NHW"
	                                         : "give --layout NHWC or NCHW");
}

static enum tfev_status make_gray(struct tfev_subarray *subarray, struct tfev_view *view,
                                  struct tfev_error *err)
{
	int axis = tfev_layout_axis(subarray->layout, 'C');
	uint64_t channels = axis < 0 ? 1 : view->shape.sizes[axis];

	if (channels == 1)
		return TFEV_OK;
	if (channels != 3 && channels != 4)
		return tfev_fail(err, TFEV_INVALID, "--gray needs RGB or RGBA, but there are %" PRIu64 " channels",
		                 channels);
	subarray->gray_stride = view->strides[axis];
	view->shape.sizes[axis] = 1;
	subarray->dtype = subarray->dtype == TFEV_UINT8 ? TFEV_UINT8 : TFEV_FLOAT32;
	return TFEV_OK;
}

static enum tfev_status take_part(const struct tfev_selector *selector, size_t part,
                                  struct tfev_subarray *subarray, struct tfev_view *view,
                                  struct tfev_archive *archive, struct tfev_error *err)
{
	const struct tfev_range *channels = &selector->parts[part].channels;
	struct tfev_str name = selector->parts[part].name;
	int axis = tfev_layout_axis(subarray->layout, 'C');

	if (axis < 0)
		return tfev_fail(err, TFEV_INVALID, "--split needs channels, and the layout %s has none",
		                 subarray->layout.letters);

	uint64_t count = view->shape.sizes[axis];

	TFEV_TRY(tfev_view_narrow(view, (size_t)axis, channels, err));
	if (view->shape.sizes[axis] == 0 || channels->stop.value > (int64_t)count)
		return tfev_fail(err, TFEV_INVALID, "--split: \"%.*s\" is not within the %" PRIu64 " channels",
		                 TFEV_FMT(name), count);

	return tfev_archive_join(archive, subarray->name, "/", name, &subarray->name, err);
}

/* The whole array tells more than a part: the first 3 of 100 gray pictures are no RGB picture. */
static struct tfev_layout guess_layout(const struct tfev_shape *whole, const struct tfev_shape *part,
                                       uint32_t dropped, bool feature_maps)
{
	struct tfev_layout before =
		tfev_layout_fit(tfev_layout_guess(whole, feature_maps).letters, part->rank, dropped);
	struct tfev_layout after = tfev_layout_guess(part, feature_maps);
	bool has_picked_channels =
		strcmp(before.letters, "NHW") == 0 && strcmp(after.letters, "HWC") == 0 && whole->rank == 3;

	return strstr(before.letters, "HW") && !has_picked_channels ? before : after;
}

static enum tfev_status shape_subarray(const struct tfev_selector *selector, struct tfev_subarray *subarray,
                                       struct tfev_archive *archive, struct tfev_error *err)
{
	const struct tfev_array_options *options = selector->options;
	const struct tfev_shape *whole = &subarray->member->view->shape;
	struct tfev_view view = *subarray->view;
	const struct tfev_shape *shape = &view.shape;
	uint32_t dropped = 0;

	if (shape->rank)
		TFEV_TRY(tfev_view_slice(&view, &selector->slice, &dropped, err));
	if (options->layout) {
		subarray->asked_layout = tfev_layout_names[options->layout - 1];
		subarray->layout = tfev_layout_fit(subarray->asked_layout, shape->rank, dropped);
	} else {
		subarray->layout = guess_layout(whole, shape, dropped, selector->feature_maps);

		/* Channels that are to be split may be any number. */
		if (selector->part_count && tfev_layout_axis(subarray->layout, 'C') < 0)
			subarray->layout = guess_layout(whole, shape, dropped, true);
	}
	if (options->rescale) {
		subarray->rescaling = &selector->rescaling;
		subarray->dtype = TFEV_FLOAT64;
	}
	return tfev_archive_keep_view(archive, &view, &subarray->view, err);
}

enum tfev_status tfev_select(const struct tfev_selector *selector, const struct tfev_member *member,
                             struct tfev_str name, struct tfev_subarrays *subarrays,
                             struct tfev_archive *archive, struct tfev_error *err)
{
	struct tfev_subarray whole = tfev_subarray_of(member);

	whole.name = name;
	if (name.data != member->key.data || name.size != member->key.size)
		TFEV_TRY(tfev_arena_keep(&archive->arena, &whole.name, err));
	TFEV_TRY(tfev_member_locate(member, shape_subarray(selector, &whole, archive, err), err));
	if (whole.view->shape.rank < 3 && selector->part_count)
		tfev_note(selector->env, "%s: \"%.*s\" of shape %s has no channels, so it is not split",
		          archive->name, TFEV_FMT(name), tfev_show_shape(&whole.view->shape).text);
	if (whole.view->shape.rank < 3 || (!selector->part_count && !selector->options->gray))
		return TFEV_APPEND(*subarrays, whole, err);
	if (!whole.layout.letters[0])
		return tfev_refuse_layout(&whole, err);

	for (size_t i = 0; i < TFEV_MAX(selector->part_count, 1); i++) {
		struct tfev_subarray subarray = whole;
		struct tfev_view view = *whole.view;

		if (selector->part_count)
			TFEV_TRY(tfev_member_locate(member, take_part(selector, i, &subarray, &view, archive, err), err));
		if (selector->options->gray)
			TFEV_TRY(tfev_member_locate(member, make_gray(&subarray, &view, err), err));
		TFEV_TRY(tfev_archive_keep_view(archive, &view, &subarray.view, err));
		TFEV_TRY(TFEV_APPEND(*subarrays, subarray, err));
	}
	return TFEV_OK;
}
