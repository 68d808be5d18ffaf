#include "remguard/programs/versions.h"

#include "remguard/programs/scratch.h"

static const char template[] =
    "{{ $best := \"\" }}{{ range .Values.versions }}"
    "{{ if regexMatch `^v?(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}([-+][0-9A-Za-z.+-]+)?$` . }}"
    "{{ if and (semverCompare $.Values.range .) (or (not $best) (gt ((semver .).Compare (semver $best)) 0)) "
    "}}"
    "{{ $best = . }}{{ end }}{{ end }}{{ end }}best: <{{ $best }}>";

const char *highest_version_in(const JobRunner *runner, const Words *versions, const char *range)
{
    Arena *arena = runner->arena;
    if (!versions->count)
        return NULL;
    const char *chart = scratch_folder(arena, "range"), *templates = path_join(arena, chart, "templates");
    cJSON *values = cJSON_CreateObject();
    tree_put(values, "versions", cJSON_CreateStringArray(versions->items, (int)versions->count));
    tree_add_text(values, "range", range);
    make_folders(arena, templates);
    scratch_write(path_join(arena, chart, "Chart.yaml"), "{apiVersion: v2, name: range, version: 1.0.0}");
    scratch_write(path_join(arena, chart, "values.yaml"), cJSON_PrintUnformatted(values));
    scratch_write(path_join(arena, templates, "a.yaml"), template);
    Job *job = helm_job(runner, &(Words){(const char *[]){"template", chart}, 2, 0});
    job_run(runner, job, "comparing versions");
    EACH (version, *versions)
        if (job->output && strstr(job->output, arena_format(arena, "best: <%s>", *version)))
            return *version;
    return NULL;
}
