/* What the nodes of a YAML document mean. libyaml gives only their text and tags. Private to format/yaml. */
#ifndef TFEV_FORMAT_YAML_VALUES_H
#define TFEV_FORMAT_YAML_VALUES_H

#include "base/arena.h"

/* An alias is the node that it names, so a node may have several parents. */
struct tfev_yaml_node {
	enum {
		TFEV_YAML_STRING,
		TFEV_YAML_PLAIN, /* A scalar whose text decides its type. */
		TFEV_YAML_SEQUENCE,
		TFEV_YAML_MAPPING,
	} kind;
	struct tfev_str text;
	const struct tfev_yaml_node **items; /* In a mapping, keys and values take turns. */
	size_t count;
};

/* Adds a plain scalar as JSON, with the type that PyYAML gives it: "on" is true, and 1_000, 0x10 and 1:30 are
 * numbers. But 1e-3 and -.5 are numbers too, and a date is a string. */
void tfev_yaml_add_plain(struct tfev_buf *json, struct tfev_str text);

/* Changes a whole node as its tag says. Of Python's objects, a path becomes its text, a class or function its
 * name, a NumPy scalar its number, and a kind of dict a mapping. Any other node stays as it is written. */
TFEV_MUST_USE enum tfev_status tfev_yaml_apply_tag(struct tfev_yaml_node *node, struct tfev_str tag,
                                                   struct tfev_arena *arena, struct tfev_error *err);

#endif
