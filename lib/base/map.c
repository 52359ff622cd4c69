#include "base/map.h"

static uint64_t mix(uint64_t state)
{
	state *= UINT64_C(0x9E3779B97F4A7C15);
	return state ^ state >> 32;
}

uint64_t tfev_hash(struct tfev_str bytes, uint64_t seed)
{
	uint64_t state = mix(seed + bytes.size);
	uint64_t tail = 0;

	for (; bytes.size >= 8; bytes = tfev_str_skip(bytes, 8))
		state = mix(state ^ tfev_load64(bytes.data));
	for (size_t i = 0; i < bytes.size; i++)
		tail = tail << 8 | (uint8_t)bytes.data[i];
	return mix(mix(state ^ tail));
}

/* With the hash at hand, neither a collision nor growing has to fetch a key from elsewhere in memory. */
struct tfev_map_slot {
	uint32_t hash;
	uint32_t position; /* 0 if the slot is free, or else one more than an index into the items. */
};

static uint32_t hash_of(struct tfev_str key)
{
	return (uint32_t)tfev_hash(key, 0);
}

static struct tfev_map_entry *find_entry(const struct tfev_map *map, struct tfev_str key, uint32_t hash)
{
	size_t mask = map->slot_count - 1;

	for (size_t at = hash & mask; map->count && map->slots[at].position; at = (at + 1) & mask) {
		struct tfev_map_entry *entry = &map->items[map->slots[at].position - 1];

		if (map->slots[at].hash == hash && tfev_str_equal(entry->key, key))
			return entry;
	}
	return NULL;
}

static void add_slot(struct tfev_map *map, struct tfev_map_slot slot)
{
	size_t mask = map->slot_count - 1;
	size_t at = slot.hash & mask;

	while (map->slots[at].position)
		at = (at + 1) & mask;
	map->slots[at] = slot;
}

static bool make_room(struct tfev_map *map)
{
	if (map->count == map->capacity &&
	    !tfev_vec_grow(&map->items, &map->capacity, map->count + 1, sizeof *map->items))
		return false;
	if (map->count < map->slot_count / 2)
		return true;

	struct tfev_map_slot *old_slots = map->slots;
	size_t old_count = map->slot_count;
	size_t slot_count = TFEV_MAX(old_count * 2, 16);
	struct tfev_map_slot *slots = slot_count < UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;

	if (!slots)
		return false;

	map->slots = slots;
	map->slot_count = slot_count;
	for (size_t i = 0; i < old_count; i++)
		if (old_slots[i].position)
			add_slot(map, old_slots[i]);
	free(old_slots);
	return true;
}

void *tfev_map_find(const struct tfev_map *map, struct tfev_str key)
{
	const struct tfev_map_entry *entry = map->count ? find_entry(map, key, hash_of(key)) : NULL;

	return entry ? entry->value : NULL;
}

void *tfev_map_put(struct tfev_map *map, struct tfev_str key, size_t size)
{
	uint32_t hash = hash_of(key);
	const struct tfev_map_entry *entry = find_entry(map, key, hash);

	if (entry)
		return entry->value;
	if (!make_room(map))
		return NULL;

	void *value = tfev_arena_alloc(&map->arena, 1, size);

	key.data = tfev_arena_copy(&map->arena, key);
	if (!value || !key.data)
		return NULL;

	map->items[map->count++] = (struct tfev_map_entry){key, value};
	add_slot(map, (struct tfev_map_slot){hash, (uint32_t)map->count});
	return value;
}

static int compare_keys(const void *a, const void *b)
{
	return tfev_str_compare(((const struct tfev_map_entry *)a)->key, ((const struct tfev_map_entry *)b)->key);
}

void tfev_map_sort(struct tfev_map *map)
{
	if (map->count < 2)
		return;
	TFEV_SORT(*map, compare_keys);
	memset(map->slots, 0, map->slot_count * sizeof *map->slots);
	for (size_t i = 0; i < map->count; i++)
		add_slot(map, (struct tfev_map_slot){hash_of(map->items[i].key), (uint32_t)i + 1});
}

size_t tfev_map_search(const struct tfev_map *map, struct tfev_str key)
{
	size_t low = 0;

	for (size_t high = map->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (tfev_str_compare(map->items[middle].key, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void tfev_map_free(struct tfev_map *map)
{
	free(map->items);
	free(map->slots);
	tfev_arena_free(&map->arena);
	*map = (struct tfev_map){0};
}
