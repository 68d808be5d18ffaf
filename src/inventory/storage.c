/* Whether a custom resource asks its operator for volumes. Operators agree on no schema, only on words. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "remguard/inventory/kinds.h"

static bool mentions(const char *key, const char *const *words)
{
    for (; *words; words++)
        if (strcasestr(key, *words))
            return true;
    return false;
}

static bool is_quantity(const cJSON *node)
{
    const char *text = tree_text(node, "");
    return cJSON_IsNumber(node) ? node->valuedouble > 0 : isdigit((unsigned char)*text) || after(text, "${");
}

static bool is_storage_field(const cJSON *node, const char *key, const char *parent)
{
    static const char *const places[] = {"storage", "volume", "disk", "persist", "pvc", NULL};
    static const char *const templates[] = {"claimtemplate", "claimspec", "pvctemplate", "pvcspec", NULL};
    static const char *const amounts[] = {"size", "capacity", NULL};
    if (strcasestr(key, "storageclass"))
        return *tree_text(node, "") != '\0';
    if (mentions(key, templates))
        return node->child != NULL;
    if (!is_quantity(node))
        return false;
    return equal(key, "storage") || (mentions(key, places) && mentions(key, amounts)) ||
           (is_one_of(key, "size capacity") && mentions(parent, places));
}

static bool holds_storage(const cJSON *node, const char *name)
{
    static const char *const fleeting[] = {"ephemeral", "emptydir", NULL};
    if (cJSON_IsFalse(tree_member(node, "enabled")) || mentions(name, fleeting))
        return false;
    EACH_CHILD (member, node) {
        const char *key = cJSON_IsObject(node) ? member->string : name;
        if ((!mentions(key, fleeting) && is_storage_field(member, key, name)) || holds_storage(member, key))
            return true;
    }
    return false;
}

/* A policy or a schedule describes the volumes of what it starts, such as a backup's scratch space. */
bool declares_storage(const char *kind, const cJSON *spec)
{
    return !ends_with(kind, "Policy") && !ends_with(kind, "Schedule") && holds_storage(spec, "spec");
}

static bool is_size(const cJSON *node, const char *key, const char *parent)
{
    return is_storage_field(node, key, parent) && is_quantity(node);
}

static bool is_class(const cJSON *node, const char *key, const char *parent)
{
    (void)node, (void)parent;
    return strcasestr(key, "storageclass");
}

static const char *first_text(const cJSON *node, const char *name,
                              bool (*is_wanted)(const cJSON *, const char *, const char *))
{
    EACH_CHILD (member, node) {
        const char *key = cJSON_IsObject(node) ? member->string : name;
        const char *found = cJSON_IsString(member) && is_wanted(member, key, name)
                                ? member->valuestring
                                : first_text(member, key, is_wanted);
        if (found)
            return found;
    }
    return NULL;
}

/* It is printed, so it must be a quantity and nothing else. */
const char *declared_size(const cJSON *spec)
{
    const char *size = first_text(spec, "spec", is_size);
    return size && is_one_of(size + strspn(size, "0123456789."), "Ki Mi Gi Ti Pi k M G T P") ? size : NULL;
}

const char *declared_storage_class(const cJSON *spec)
{
    return first_text(spec, "spec", is_class);
}

double quantity_in(const char *text)
{
    static const char units[] = "KMGTPE";
    char *end = NULL;
    double number = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end == 'k' ? 'K' : *end) : NULL;
    if (end == text || (*end && !unit))
        return NAN;
    return unit ? number * pow(end[1] == 'i' ? 1024 : 1000, (double)(unit - units + 1)) : number;
}

double quantity_of(const cJSON *node)
{
    return cJSON_IsNumber(node) ? node->valuedouble : quantity_in(tree_text(node, ""));
}
