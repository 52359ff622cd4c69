#include "format/yaml.h"

#include <tfev_config.h>

#include "base/libraries.h"

#if TFEV_HAVE_YAML

#include <yaml.h>

#include "base/escape.h"
#include "base/limits.h"
#include "base/map.h"
#include "format/yaml_values.h"

typedef TFEV_VEC(const struct tfev_yaml_node *) node_list;

/* The tree is built from libyaml's events, since its own loader forgets whether a scalar had a tag. */
struct reader {
	struct tfev_str text;
	yaml_parser_t parser;
	struct tfev_map anchors; /* From names to pointers to nodes. Its arena has the nodes. */
	size_t work;             /* Counts what aliases can multiply: the nodes and bytes that are visited. */
};

static enum tfev_status too_large(struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "with its aliases expanded, it is larger than the limit of %zu MiB",
	                 TFEV_MAX_YAML / TFEV_MIB);
}

static enum tfev_status too_deep(struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "it is nested deeper than the limit of %d levels", TFEV_MAX_NESTING);
}

static enum tfev_status spend(struct reader *reader, size_t work, struct tfev_error *err)
{
	reader->work += work;
	return reader->work > TFEV_MAX_YAML ? too_large(err) : TFEV_OK;
}

/* Delete the event after TFEV_OK. */
static enum tfev_status next_event(struct reader *reader, yaml_event_t *event, struct tfev_error *err)
{
	const yaml_parser_t *parser = &reader->parser;

	if (yaml_parser_parse(&reader->parser, event))
		return TFEV_OK;
	if (!parser->problem)
		return tfev_no_memory(err);

	/* A forbidden byte is found ahead of the parser, and placed only by its offset. */
	struct tfev_str before = tfev_str_head(reader->text, TFEV_MIN(parser->problem_offset, reader->text.size));
	size_t line =
		parser->error == YAML_READER_ERROR ? tfev_str_count(before, '\n') : parser->problem_mark.line;

	if (parser->context && parser->context_mark.line != line)
		return tfev_fail(err, TFEV_INVALID, "line %zu: bad YAML: %s, %s from line %zu", line + 1,
		                 parser->problem, parser->context, parser->context_mark.line + 1);
	return tfev_fail(err, TFEV_INVALID, "line %zu: bad YAML: %s", line + 1, parser->problem);
}

static enum tfev_status read_node(struct reader *reader, size_t depth, const struct tfev_yaml_node **node,
                                  struct tfev_error *err);

static enum tfev_status collect_items(struct reader *reader, size_t depth, node_list *items,
                                      struct tfev_error *err)
{
	for (;;) {
		const struct tfev_yaml_node *item;

		TFEV_TRY(read_node(reader, depth, &item, err));

		/* An alias is short, but a tag on its parent may have all its text or items copied. */
		TFEV_TRY(spend(reader, 1 + item->count + item->text.size, err));
		TFEV_TRY(TFEV_APPEND(*items, item, err));
	}
}

static enum tfev_status read_items(struct reader *reader, size_t depth, struct tfev_yaml_node *node,
                                   struct tfev_error *err)
{
	node_list items = {0};
	enum tfev_status status = depth < TFEV_MAX_NESTING
	                              ? tfev_end_is_ok(collect_items(reader, depth + 1, &items, err))
	                              : too_deep(err);

	if (status == TFEV_OK && items.count) {
		node->items = tfev_arena_alloc(&reader->anchors.arena, items.count, sizeof *node->items);
		status = node->items ? TFEV_OK : tfev_no_memory(err);
	}
	for (; status == TFEV_OK && node->count < items.count; node->count++)
		node->items[node->count] = items.items[node->count];
	free(items.items);
	return status;
}

static enum tfev_status set_anchor(struct reader *reader, const yaml_char_t *name,
                                   const struct tfev_yaml_node *node, struct tfev_error *err)
{
	if (!name)
		return TFEV_OK;

	const struct tfev_yaml_node **slot =
		tfev_map_put(&reader->anchors, tfev_str((const char *)name), sizeof *slot);

	if (!slot)
		return tfev_no_memory(err);
	*slot = node;
	return TFEV_OK;
}

static enum tfev_status find_anchor(const struct reader *reader, const yaml_event_t *event,
                                    const struct tfev_yaml_node **node, struct tfev_error *err)
{
	const char *name = (const char *)event->data.alias.anchor;
	const struct tfev_yaml_node **slot = tfev_map_find(&reader->anchors, tfev_str(name));

	if (!slot)
		return tfev_fail(err, TFEV_INVALID, "line %zu: bad YAML: the alias *%.*s has no anchor before it",
		                 event->start_mark.line + 1, TFEV_FMT(tfev_str(name)));
	*node = *slot;
	return TFEV_OK;
}

static enum tfev_status fill_node(struct reader *reader, const yaml_event_t *event, size_t depth,
                                  struct tfev_yaml_node *node, struct tfev_error *err)
{
	/* An object that refers to itself, as one with a parent does, gets this in that place. */
	static const struct tfev_yaml_node circle = {.kind = TFEV_YAML_STRING, .text = {"...", 3}};
	const yaml_char_t *anchor, *tag;

	if (event->type == YAML_SCALAR_EVENT) {
		anchor = event->data.scalar.anchor;
		tag = event->data.scalar.tag;
		node->kind = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? TFEV_YAML_PLAIN : TFEV_YAML_STRING;
		node->text = (struct tfev_str){(const char *)event->data.scalar.value, event->data.scalar.length};
		TFEV_TRY(tfev_arena_keep(&reader->anchors.arena, &node->text, err));
	} else {
		bool is_mapping = event->type == YAML_MAPPING_START_EVENT;

		anchor = is_mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
		tag = is_mapping ? event->data.mapping_start.tag : event->data.sequence_start.tag;
		node->kind = is_mapping ? TFEV_YAML_MAPPING : TFEV_YAML_SEQUENCE;
		TFEV_TRY(set_anchor(reader, anchor, &circle, err));
		TFEV_TRY(read_items(reader, depth, node, err));
	}
	if (tag)
		TFEV_TRY(tfev_yaml_apply_tag(node, tfev_str((const char *)tag), &reader->anchors.arena, err));
	return set_anchor(reader, anchor, node, err);
}

static enum tfev_status make_node(struct reader *reader, const yaml_event_t *event, size_t depth,
                                  const struct tfev_yaml_node **node, struct tfev_error *err)
{
	switch (event->type) {
	case YAML_ALIAS_EVENT:
		return find_anchor(reader, event, node, err);
	case YAML_STREAM_START_EVENT:
	case YAML_DOCUMENT_START_EVENT:
	case YAML_DOCUMENT_END_EVENT:
		return read_node(reader, depth, node, err);
	case YAML_SCALAR_EVENT:
	case YAML_SEQUENCE_START_EVENT:
	case YAML_MAPPING_START_EVENT:
		break;
	default:
		return TFEV_END;
	}

	struct tfev_yaml_node *fresh = tfev_arena_alloc(&reader->anchors.arena, 1, sizeof *fresh);

	*node = fresh;
	return fresh ? fill_node(reader, event, depth, fresh, err) : tfev_no_memory(err);
}

/* Gives TFEV_END at the end of a sequence, of a mapping or of the input. */
static enum tfev_status read_node(struct reader *reader, size_t depth, const struct tfev_yaml_node **node,
                                  struct tfev_error *err)
{
	yaml_event_t event;

	TFEV_TRY(next_event(reader, &event, err));

	enum tfev_status status = make_node(reader, &event, depth, node, err);

	yaml_event_delete(&event);
	return status;
}

static enum tfev_status print_node(struct reader *reader, const struct tfev_yaml_node *node, size_t depth,
                                   struct tfev_buf *json, struct tfev_error *err);

static bool is_merge_key(const struct tfev_yaml_node *key)
{
	return key->kind == TFEV_YAML_PLAIN && tfev_str_is(key->text, "<<");
}

/* A key that is a sequence or a mapping is known by its JSON. */
static enum tfev_status put_member(struct reader *reader, const struct tfev_yaml_node *const pair[2],
                                   size_t depth, struct tfev_map *members, struct tfev_error *err)
{
	struct tfev_buf key = {0};
	enum tfev_status status = TFEV_OK;

	if (pair[0]->kind >= TFEV_YAML_SEQUENCE)
		status = print_node(reader, pair[0], depth + 1, &key, err);
	tfev_buf_add(&key, pair[0]->text);

	size_t size = key.size;
	const struct tfev_yaml_node **slot =
		key.failed ? NULL : tfev_map_put(members, tfev_buf_str(&key), sizeof *slot);

	tfev_buf_free(&key);
	TFEV_TRY(status);
	if (!slot)
		return tfev_no_memory(err);
	*slot = pair[1];
	return spend(reader, 1 + size, err);
}

/* Puts in the members of a mapping, or of the mappings in the sequence of a merge key. Whatever is put later
 * wins: a mapping's own members over merged ones, and the first of a sequence over the rest. */
static enum tfev_status gather_members(struct reader *reader, const struct tfev_yaml_node *node, size_t depth,
                                       struct tfev_map *members, struct tfev_error *err)
{
	TFEV_TRY(depth > TFEV_MAX_NESTING ? too_deep(err) : spend(reader, 1, err));
	if (node->kind == TFEV_YAML_SEQUENCE) {
		for (size_t i = node->count; i-- > 0;)
			TFEV_TRY(gather_members(reader, node->items[i], depth + 1, members, err));
		return TFEV_OK;
	}
	if (node->kind != TFEV_YAML_MAPPING)
		return tfev_fail(err, TFEV_INVALID, "bad YAML: << merges mappings, and \"%.*s\" is none",
		                 TFEV_FMT(node->text));

	for (size_t i = 0; i < node->count; i += 2)
		if (is_merge_key(node->items[i]))
			TFEV_TRY(gather_members(reader, node->items[i + 1], depth + 1, members, err));
	for (size_t i = 0; i < node->count; i += 2)
		if (!is_merge_key(node->items[i]))
			TFEV_TRY(put_member(reader, &node->items[i], depth, members, err));
	return TFEV_OK;
}

static enum tfev_status print_mapping(struct reader *reader, const struct tfev_yaml_node *node, size_t depth,
                                      struct tfev_buf *json, struct tfev_error *err)
{
	struct tfev_map members = {0};
	enum tfev_status status = gather_members(reader, node, depth, &members, err);

	tfev_buf_byte(json, '{');
	for (size_t i = 0; status == TFEV_OK && i < members.count; i++) {
		tfev_buf_repeat(json, ',', i > 0);
		tfev_escape_json(json, members.items[i].key);
		tfev_buf_byte(json, ':');
		status =
			print_node(reader, *(const struct tfev_yaml_node **)members.items[i].value, depth + 1, json, err);
	}
	tfev_buf_byte(json, '}');
	tfev_map_free(&members);
	return status;
}

static enum tfev_status print_sequence(struct reader *reader, const struct tfev_yaml_node *node, size_t depth,
                                       struct tfev_buf *json, struct tfev_error *err)
{
	tfev_buf_byte(json, '[');
	for (size_t i = 0; i < node->count; i++) {
		tfev_buf_repeat(json, ',', i > 0);
		TFEV_TRY(print_node(reader, node->items[i], depth + 1, json, err));
	}
	tfev_buf_byte(json, ']');
	return TFEV_OK;
}

static enum tfev_status print_node(struct reader *reader, const struct tfev_yaml_node *node, size_t depth,
                                   struct tfev_buf *json, struct tfev_error *err)
{
	TFEV_TRY(spend(reader, 2 + node->text.size, err));
	if (node->kind >= TFEV_YAML_SEQUENCE && depth >= TFEV_MAX_NESTING)
		return too_deep(err);
	if (node->kind == TFEV_YAML_MAPPING)
		return print_mapping(reader, node, depth, json, err);
	if (node->kind == TFEV_YAML_SEQUENCE)
		return print_sequence(reader, node, depth, json, err);
	(node->kind == TFEV_YAML_PLAIN ? tfev_yaml_add_plain : tfev_escape_json)(json, node->text);
	return TFEV_OK;
}

static bool is_empty(const struct tfev_yaml_node *node)
{
	return node->kind == TFEV_YAML_PLAIN && node->text.size == 0;
}

/* A stray "---" makes an empty document, which does not count. */
static enum tfev_status convert(struct reader *reader, struct tfev_buf *json, struct tfev_error *err)
{
	static const struct tfev_yaml_node nothing = {.kind = TFEV_YAML_PLAIN};
	const struct tfev_yaml_node *root = &nothing, *document;
	enum tfev_status status;

	if (reader->text.size > TFEV_MAX_YAML)
		return too_large(err);
	yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text.data,
	                             reader->text.size);
	while ((status = read_node(reader, 0, &document, err)) == TFEV_OK) {
		if (!is_empty(root) && !is_empty(document))
			return tfev_fail(err, TFEV_INVALID, "it holds several YAML documents, and tfev reads only one");
		root = is_empty(document) ? root : document;
	}
	TFEV_TRY(tfev_end_is_ok(status));
	reader->work = 0;
	TFEV_TRY(print_node(reader, root, 0, json, err));
	return tfev_buf_status(json, err);
}

enum tfev_status tfev_yaml_to_json(struct tfev_str yaml, const char *name, struct tfev_buf *json,
                                   struct tfev_error *err)
{
	struct reader reader = {.text = yaml.size ? yaml : TFEV_STR("")};

	if (!yaml_parser_initialize(&reader.parser))
		return tfev_no_memory(err);

	enum tfev_status status = convert(&reader, json, err);

	yaml_parser_delete(&reader.parser);
	tfev_map_free(&reader.anchors);
	return tfev_locate(err, status, "%s", name);
}

#else

enum tfev_status tfev_yaml_to_json(struct tfev_str yaml, const char *name, struct tfev_buf *json,
                                   struct tfev_error *err)
{
	return tfev_library_missing(TFEV_LIBRARY_YAML, name, err);
}

#endif
