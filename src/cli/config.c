/* The file of lint's settings. A pull request may have written it, so it reaches neither the network nor
 * other folders. */
#include "lint_run.h"

static const char allowed[] = "no-build source var charts chart values release-name rendered feature-gate "
                              "default-retry-on-failure ignore disable fail-on strict allow-empty verbose "
                              "holds-data harmless";

typedef struct {
    Arguments *arguments;
    const Checkout *checkout;
    const char *file, *folder;
    cJSON *values;
    Error *error;
} Config;

static bool add_value(const Config *config, const Option *option, const char *name, const cJSON *node)
{
    Arena *arena = config->arguments->arena;
    Place place = {config->file, tree_line(node), false};
    if (!node->valuestring)
        return FAIL_AT(config->error, &place, "%s takes %s", option->name,
                       or_else(option->value, "true or false"));
    const char *value = node->valuestring;
    if (!option->value && cJSON_IsBool(node))
        value = cJSON_IsTrue(node) ? "true" : "false";
    if (!name && is_one_of(option->name, "source chart rendered") && strchr(value, '=')) {
        name = arena_slice(arena, value, strcspn(value, "="));
        value = strchr(value, '=') + 1;
    }
    if (is_one_of(option->name, "source chart charts values rendered")) {
        const char *real =
            checkout_resolve(arena, config->checkout,
                             *value == '/' ? value : path_join(arena, config->folder, value), config->error);
        if (!real)
            return FAIL_AT(config->error, &place, "%s: %s %s", option->name, value, config->error->text);
        value = checkout_name(arena, config->checkout, real);
        value = equal(value, "-") ? "./-" : value;
    }
    return arguments_add(config->arguments, option, name ? arena_format(arena, "%s=%s", name, value) : value,
                         config->error) ||
           FAIL_AT(config->error, &place, "%s", config->error->text);
}

static bool add_setting(const Config *config, const cJSON *setting)
{
    const char *key = setting->string;
    Place place = {config->file, tree_line(setting), false};
    const Option *option =
        strlen(key) > 1 ? option_named(key, strlen(key), config->arguments->command) : NULL;
    if (cJSON_IsNull(setting) || (option && cJSON_IsFalse(setting) && !is_one_of(key, allowed)))
        return true;
    if (!option || !is_one_of(key, allowed))
        return FAIL_AT(config->error, &place,
                       option ? "%s can be given only on the command line" : "%s is no setting of lint", key);
    if (option->id == OPTION_VALUES && cJSON_IsObject(setting)) {
        values_merge(config->values, setting);
        return true;
    }
    if (!cJSON_IsObject(setting) && !cJSON_IsArray(setting))
        return add_value(config, option, NULL, setting);
    return ALL_CHILDREN(element, setting,
                        add_value(config, option, cJSON_IsObject(setting) ? element->string : NULL, element));
}

/* The nearest, from the first folder of -f up to the top of its repository. */
static Words find_config(Arena *arena, const Checkout *checkout, const Revision *revision)
{
    const char *here = path_real(arena, ".");
    const char *top =
        !checkout->git_root && here && path_below(checkout->folder, here) ? here : checkout->root;
    Words names = words_split(arena, SETTINGS_FILE " " SETTINGS_FILES_IN_YAML, " "), found = {0};
    for (const char *folder = checkout->folder;
         !found.count && !equal(folder, "/") && path_below(folder, top); folder = path_folder(arena, folder))
        EACH (name, names)
            if (path_is_file(path_in_copy(arena, revision, path_join(arena, folder, *name))))
                PUSH_IN(arena, found, path_join(arena, folder, *name));
    return found;
}

bool config_apply(Arguments *arguments, const Revision *revision, cJSON *values, Error *error)
{
    Arena *arena = arguments->arena;
    const char **first_folder = FIND(path, arguments->values[OPTION_FILE], path_is_directory(*path));
    Checkout *checkout = first_folder ? checkout_open(arena, *first_folder) : NULL;
    Words files = checkout ? find_config(arena, checkout, revision) : (Words){0};
    EACH (file, files)
        PUSH_IN(arena, arguments->settings_files, checkout_name(arena, checkout, *file));
    if (files.count != 1)
        return !files.count || FAIL(error, "%s hold lint's settings; keep only one",
                                    words_prose(arena, &arguments->settings_files, files.count));
    const char *folder = path_folder(arena, files.items[0]);
    PUSH_IN(arena, checkout->readable, folder);
    PUSH_IN(arena, checkout->readable, path_in_copy(arena, revision, folder));
    Arguments from_file = {.arena = arena, .command = arguments->command};
    Config config = {&from_file, checkout, arguments->settings_files.items[0], folder, values, error};
    const char *file = revision ? path_in_copy(arena, revision, files.items[0]) : config.file;
    if (!checkout_resolve(arena, checkout, file, error))
        return FAIL(error, "%s %s", config.file, error->text);
    Manifests documents = {0};
    if (!manifests_read(arena, file, &documents, error))
        return false;
    if (!ALL(document, documents, ALL_CHILDREN(setting, document->object, add_setting(&config, setting))))
        return false;
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        PUSH_ALL_IN(arena, from_file.values[id], arguments->values[id]);
        arguments->values[id] = from_file.values[id];
    }
    return true;
}
