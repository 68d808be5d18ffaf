/* Turns the values of lint's flags into what they mean. */
#include "lint_settings.h"

#define DEFAULT_TIME_LIMIT (2 * MINUTE)

static Words comma_separated(const Run *run, OptionId id)
{
    return words_split(run->memory, words_join(run->memory, &run->arguments->values[id], ","), ",");
}

static bool read_disabled(Run *run, Words *disabled)
{
    *disabled = comma_separated(run, OPTION_DISABLE);
    EACH (id, *disabled)
        if (!rule_named(*id))
            return FAIL(&run->error, "--disable: \"%s\" is no rule; kubectl remguard lint --rules lists them",
                        *id);
    return true;
}

static bool read_gates(Run *run, Controller *gates)
{
    Words settings = comma_separated(run, OPTION_FEATURE_GATE);
    EACH (setting, settings)
        if (!controller_set_gate(gates, *setting))
            return FAIL(&run->error, "--feature-gate takes NAME or NAME=true|false, not \"%s\"", *setting);
    return true;
}

/* A value is never repeated in a message, as that of a variable may be a secret. */
static bool read_assignments(Run *run, const char *flag, Assignments *assignments)
{
    const Option *option = option_named(flag, strlen(flag), run->arguments->command);
    EACH (text, run->arguments->values[option->id]) {
        size_t length = strcspn(*text, "=");
        if (!length || !(*text)[length])
            return FAIL(&run->error, "--%s takes %s", flag, option->value);
        PUSH_IN(run->memory, *assignments,
                (Assignment){arena_slice(run->memory, *text, length), *text + length + 1});
    }
    return true;
}

static bool check_folders(Run *run, Repositories *repositories, const Renderer *renderer)
{
    EACH (source, repositories->sources) {
        if (!path_is_directory(source->value))
            return FAIL(&run->error, "--source %s: %s is no folder", source->name, source->value);
        source->value = path_real(run->memory, source->value);
    }
    EACH (chart, renderer->charts)
        if (!is_chart_folder(run->memory, chart->value) && !path_is_file(chart->value))
            return FAIL(&run->error, "--chart %s: %s is neither a folder with a Chart.yaml nor an archive",
                        chart->name, chart->value);
    EACH (root, renderer->chart_roots)
        if (!path_is_directory(*root))
            return FAIL(&run->error, "--charts: %s is no folder", *root);
    return true;
}

static bool read_values(Run *run, cJSON *values)
{
    EACH (path, run->arguments->values[OPTION_VALUES]) {
        Manifests documents = {0};
        if (!manifests_read(run->memory, *path, &documents, &run->error))
            return false;
        EACH (document, documents)
            values_merge(values, document->object);
    }
    return true;
}

bool lint_settings_read(Run *run, LintSettings *settings, Repositories *repositories, Renderer *renderer)
{
    const Arguments *arguments = run->arguments;
    repositories->runner = (JobRunner){run->memory, DEFAULT_TIME_LIMIT, has_switch(arguments, OPTION_FETCH)};
    renderer->chart_roots = arguments->values[OPTION_CHARTS];
    repositories->starts_no_program = has_switch(arguments, OPTION_NO_BUILD);
    return read_disabled(run, &settings->disabled) && read_gates(run, &settings->given_gates) &&
           duration_option(run, OPTION_TIMEOUT, "timeout", &repositories->runner.time_limit) &&
           read_assignments(run, "source", &repositories->sources) &&
           read_assignments(run, "var", &repositories->variables) &&
           read_assignments(run, "chart", &renderer->charts) && check_folders(run, repositories, renderer) &&
           read_values(run, settings->values);
}
