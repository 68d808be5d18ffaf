/* A hash map from strings to pointers. It owns neither; a zeroed Map is empty. */
#pragma once

#include "remguard/base/memory.h"

typedef struct MapSlot MapSlot;
typedef struct {
    MapSlot *slots;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const char *key);
void map_put(Map *map, const char *key, void *value);
/* For a Map that is a set of strings. False if the key was there already. */
bool map_add(Map *map, const char *key);
/* The key's value. A new key is copied into the arena, and gets a zeroed value of this size there. */
void *map_entry(Arena *arena, Map *map, const char *key, size_t size) __attribute__((returns_nonnull));
void map_remove(Map *map, const char *key);
void map_free(Map *map);
#define SCOPED_MAP __attribute__((cleanup(map_free))) Map
