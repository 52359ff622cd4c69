/* A hash table from bytes to structs, which also lists its entries in the order they were added. The map owns
 * keys and values, and neither ever moves. Nothing can be removed. A zeroed map is empty. */
#ifndef TFEV_BASE_MAP_H
#define TFEV_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

struct tfev_map_entry {
	struct tfev_str key; /* The key has a NUL after it. */
	void *value;
};

struct tfev_map {
	struct tfev_map_entry *items;
	size_t count, capacity;
	struct tfev_map_slot *slots;
	size_t slot_count;
	struct tfev_arena arena; /* Callers may keep here whatever should live as long as the map. */
};

/* The value under key, or NULL. */
void *tfev_map_find(const struct tfev_map *map, struct tfev_str key);

/* The value under key; a missing key is first added, with `size` zeroed bytes. NULL if memory ran out. */
TFEV_MUST_USE void *tfev_map_put(struct tfev_map *map, struct tfev_str key, size_t size);

/* Puts items in bytewise order of their keys. */
void tfev_map_sort(struct tfev_map *map);

/* For a sorted map: the index of the first key that is not below `key`, or `count`. */
size_t tfev_map_search(const struct tfev_map *map, struct tfev_str key);

void tfev_map_free(struct tfev_map *map);

/* Well mixed in every bit, but no defence against chosen input. */
uint64_t tfev_hash(struct tfev_str bytes, uint64_t seed);

#endif
