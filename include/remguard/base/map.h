/* A hash map from strings to pointers. It owns neither; a zeroed Map is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct MapSlot MapSlot;
typedef struct {
    MapSlot *slots;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const char *key);
void map_put(Map *map, const char *key, void *value);
/* For a Map that is a set of strings. False if the key was there already. */
bool map_add(Map *map, const char *key);
void map_remove(Map *map, const char *key);
void map_free(Map *map);
#define SCOPED_MAP __attribute__((cleanup(map_free))) Map
