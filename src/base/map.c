#include "remguard/base/map.h"

#include <stdlib.h>

#include "remguard/base/text.h"

struct MapSlot {
    uint64_t hash;
    const char *key;
    void *value;
};

static MapSlot *slot_for(const Map *map, const char *key, uint64_t hash)
{
    for (size_t i = (size_t)(hash ^ (hash >> 32));; i++) {
        MapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && equal(slot->key, key)))
            return slot;
    }
}

void *map_get(const Map *map, const char *key)
{
    return map->count ? slot_for(map, key, hash_text(0, key))->value : NULL;
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = GREATER(2 * old.capacity, 16);
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

void map_put(Map *map, const char *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    uint64_t hash = hash_text(0, key);
    MapSlot *slot = slot_for(map, key, hash);
    map->count += !slot->key;
    *slot = (MapSlot){hash, key, value};
}

bool map_add(Map *map, const char *key)
{
    if (map_get(map, key))
        return false;
    map_put(map, key, (void *)key);
    return true;
}

void *map_entry(Arena *arena, Map *map, const char *key, size_t size)
{
    void *value = map_get(map, key);
    if (!value)
        map_put(map, arena_text(arena, key), value = arena_zeroed(arena, 1, size));
    return value;
}

void map_remove(Map *map, const char *key)
{
    MapSlot *slot = map->count ? slot_for(map, key, hash_text(0, key)) : NULL;
    if (!slot || !slot->key)
        return;
    *slot = (MapSlot){0};
    map->count--;
    /* The entries behind it may have passed over it, so each is put in again. */
    for (size_t i = (size_t)(slot - map->slots) + 1; map->slots[i & (map->capacity - 1)].key; i++) {
        MapSlot moved = map->slots[i & (map->capacity - 1)];
        map->slots[i & (map->capacity - 1)] = (MapSlot){0};
        *slot_for(map, moved.key, moved.hash) = moved;
    }
}

void map_free(Map *map)
{
    free(map->slots);
    *map = (Map){0};
}
