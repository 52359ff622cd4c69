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

/* The slot that holds key, or the free one where it belongs. */
static uint32_t *find_slot(const struct tfev_map *map, struct tfev_str key)
{
	size_t mask = map->slot_count - 1;
	size_t at = tfev_hash(key, 0) & mask;

	while (map->slots[at] && !tfev_str_equal(map->items[map->slots[at] - 1].key, key))
		at = (at + 1) & mask;
	return &map->slots[at];
}

static void fill_slots(struct tfev_map *map)
{
	memset(map->slots, 0, map->slot_count * sizeof *map->slots);
	for (size_t i = 0; i < map->count; i++)
		*find_slot(map, map->items[i].key) = (uint32_t)i + 1;
}

static bool make_room(struct tfev_map *map)
{
	if (map->count == map->capacity &&
	    !tfev_vec_grow(&map->items, &map->capacity, map->count + 1, sizeof *map->items))
		return false;
	if (map->count < map->slot_count / 2)
		return true;

	size_t slot_count = TFEV_MAX(map->slot_count * 2, 16);
	uint32_t *slots = slot_count < UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;
	if (!slots)
		return false;

	free(map->slots);
	map->slots = slots;
	map->slot_count = slot_count;
	fill_slots(map);
	return true;
}

void *tfev_map_find(const struct tfev_map *map, struct tfev_str key)
{
	uint32_t slot = map->count ? *find_slot(map, key) : 0;

	return slot ? map->items[slot - 1].value : NULL;
}

void *tfev_map_put(struct tfev_map *map, struct tfev_str key, size_t size)
{
	void *value = tfev_map_find(map, key);

	if (value || !make_room(map))
		return value;

	value = tfev_arena_alloc(&map->arena, 1, size);
	key.data = tfev_arena_copy(&map->arena, key);
	if (!value || !key.data)
		return NULL;

	map->items[map->count++] = (struct tfev_map_entry){key, value};
	*find_slot(map, key) = (uint32_t)map->count;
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
	fill_slots(map);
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
