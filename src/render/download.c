/* Charts from HTTP and OCI repositories, through helm pull and a cache. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "locate.h"
#include "remguard/base/encoding.h"
#include "remguard/programs/cache.h"
#include "remguard/programs/scratch.h"

enum { DOWNLOADS_AT_ONCE = 8 };
/* A range or a moving tag is looked up again after this long. */
#define RANGE_LIFETIME DAY

struct Download {
    const char *address, *chart, *version;
    bool is_insecure;
    const char *folder;  /* in the cache; the chart is the one folder in it */
    const char *partial; /* beside that, until it is whole */
    const char *failure;
    Job *job;
};

static const char *chart_in(Arena *arena, const char *folder)
{
    Words names = folder_names(arena, folder);
    EACH (name, names)
        if (is_chart_folder(arena, path_join(arena, folder, *name)))
            return path_real(arena, path_join(arena, folder, *name));
    return NULL;
}

/* An empty file beside the chart is named for its digest, so that a damaged chart is fetched again. */
static const char *cached_chart(Renderer *renderer, const char *folder)
{
    Arena *arena = renderer->repositories->runner.arena;
    const char *chart = chart_in(arena, folder);
    return chart && path_is_file(path_join(arena, folder, digest_of_chart(renderer, chart))) ? chart : NULL;
}

static bool is_stale(Arena *arena, const Download *download)
{
    const char *version = download->version;
    Words numbers = words_split(arena, arena_slice(arena, version, strcspn(version, "-+")), ".");
    bool is_exact =
        strstr(download->address, "@sha256:") ||
        (numbers.count == 3 && !strpbrk(version, "<>=~^*|, ") && !is_one_of(numbers.items[2], "x X"));
    struct stat status;
    return !is_exact && stat(download->folder, &status) == 0 &&
           clock_now() - status.st_mtime * SECOND > RANGE_LIFETIME;
}

static const char *why_not_fetched(const Renderer *renderer, const Download *download)
{
    const char *address = download->address;
    if (strstr(address, "${") || strstr(download->chart, "${") || strstr(download->version, "${"))
        return "its chart's address or version depends on a variable; add --var NAME=VALUE";
    if (!after(address, "oci://") &&
        !(*download->chart && (after(address, "https://") || after(address, "http://"))))
        return "its chart's address is neither HTTP nor OCI; add --charts DIR or --rendered NAME=FILE";
    if (*download->chart == '-' || strstr(download->chart, "..") || strchr(download->chart, ':') ||
        *download->chart == '/')
        return "its chart's name is not valid";
    return renderer->repositories->runner.may_fetch ? NULL
                                                    : "its chart is remote; add --fetch, or --charts DIR";
}

ChartLocation downloaded_chart(Renderer *renderer, const char *address, const char *chart,
                               const char *version, bool is_insecure)
{
    Arena *arena = renderer->repositories->runner.arena;
    if (ends_with(address, "/"))
        address = arena_slice(arena, address, strlen(address) - 1);
    const char *key = sha256_hex(arena, arena_format(arena, "%s\n%s\n%s", address, chart, version));
    Download *download = map_get(&renderer->downloads, key);
    if (!download) {
        download =
            ARENA_COPY(arena, (Download){address, chart, version, is_insecure,
                                         .folder = path_join(arena, cache_folder(arena, "charts"), key)});
        download->failure = why_not_fetched(renderer, download);
        map_put(&renderer->downloads, key, download);
        if (!download->failure && (!cached_chart(renderer, download->folder) || is_stale(arena, download)))
            PUSH_IN(arena, renderer->due_downloads, download);
    }
    const char *folder = cached_chart(renderer, download->folder);
    const char *failure = download->failure ? download->failure : "its chart was not fetched";
    return (ChartLocation){.folder = folder, .why_not = folder ? NULL : failure};
}

static Job *run_helm(const JobRunner *runner, const Words *arguments)
{
    Job *job = helm_job(runner, arguments);
    /* With no repository added, helm fails. A download that needs one then says so. */
    job->blames_input = false;
    job_run(runner, job, "reading chart repositories");
    return job;
}

/* helm uses a login only for a repository that is asked for by the name that the user gave it. */
static Assignments named_repositories(const Renderer *renderer)
{
    const JobRunner *runner = &renderer->repositories->runner;
    Arena *arena = runner->arena;
    Words listing = words_split(arena, "repo list --output=json", " "),
          update = words_split(arena, "repo update --", " ");
    const char *list = run_helm(runner, &listing)->output;
    Assignments named = {0};
    EACH_CHILD (repository, cJSON_Parse(list ? list : "")) {
        const char *name = tree_text(repository, "name");
        EACH (download, renderer->due_downloads) {
            const char *rest = after(tree_text(repository, "url"), (*download)->address);
            if (rest && (!*rest || equal(rest, "/"))) {
                PUSH_IN(arena, named, (Assignment){name, (*download)->address});
                words_add_once(arena, &update, name);
            }
        }
    }
    if (named.count)
        run_helm(runner, &update);
    return named;
}

static Job *pull_job(const JobRunner *runner, const Download *download, const Assignments *named)
{
    Arena *arena = runner->arena;
    Words arguments = words_split(arena, "pull --untar", " ");
    const char *prefix = after(download->address, "oci://") ? download->address : NULL;
    EACH (repository, *named)
        prefix = equal(repository->value, download->address) ? repository->name : prefix;
    PUSH_FORMAT(arena, arguments, "--untardir=%s", download->partial);
    if (*download->version)
        PUSH_FORMAT(arena, arguments, "--version=%s", download->version);
    if (download->is_insecure)
        PUSH_IN(arena, arguments, "--plain-http");
    if (!prefix)
        PUSH_FORMAT(arena, arguments, "--repo=%s", download->address);
    PUSH_IN(arena, arguments, "--");
    PUSH_IN(arena, arguments, prefix ? path_join(arena, prefix, download->chart) : download->chart);
    return helm_job(runner, &arguments);
}

static void finish_download(Renderer *renderer, Download *download)
{
    Arena *arena = renderer->repositories->runner.arena;
    const Job *job = download->job;
    const char *chart = job->output ? chart_in(arena, download->partial) : NULL,
               *stale = chart_in(arena, download->folder);
    if (chart) {
        scratch_write(path_join(arena, download->partial, digest_of_chart(renderer, chart)), "");
        map_remove(&renderer->digests, stale ? stale : "");
        remove_folder(download->folder);
        rename(download->partial, download->folder);
    } else {
        download->failure =
            arena_format(arena, "its chart could not be fetched: %s",
                         job->failure ? failure_masked(arena, job->failure) : "it has no Chart.yaml");
    }
    remove_folder(download->partial);
}

bool downloads_run(Renderer *renderer)
{
    const JobRunner *runner = &renderer->repositories->runner;
    Arena *arena = runner->arena;
    if (!renderer->due_downloads.count)
        return false;
    Assignments named = named_repositories(renderer);
    Jobs jobs = {0};
    EACH (entry, renderer->due_downloads) {
        Download *download = *entry;
        char *partial = arena_format(arena, "%s-XXXXXX", download->folder);
        if (!make_folders(arena, cache_folder(arena, "charts")) || !mkdtemp(partial)) {
            download->failure =
                arena_format(arena, "cannot write to %s: %s; XDG_CACHE_HOME says where charts are kept",
                             cache_folder(arena, "charts"), strerror(errno));
            continue;
        }
        download->partial = path_real(arena, partial);
        PUSH_IN(arena, jobs, download->job = pull_job(runner, download, &named));
    }
    jobs_run(runner, &jobs, DOWNLOADS_AT_ONCE, "fetching charts");
    EACH (download, renderer->due_downloads)
        if ((*download)->job)
            finish_download(renderer, *download);
    renderer->due_downloads.count = 0;
    return true;
}
