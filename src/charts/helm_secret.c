/* Helm's release Secret: base64 of base64 of gzip of JSON. Nothing of it but names reaches a message. */
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "chart_reader.h"
#include "remguard/base/encoding.h"
#include "remguard/charts/templates.h"

enum { INFLATED_RELEASE_LIMIT = 32 << 20 };
/* cJSON takes some 70 bytes for a value that is two bytes of text. */
enum { JSON_VALUE_LIMIT = 4000000, INFLATE_STEP = 256 << 10 };

bool is_helm_secret(const cJSON *object)
{
    return equal(tree_text(object, "kind"), "Secret") &&
           equal(tree_text(object, "type"), "helm.sh/release.v1");
}

const char *helm_secret_release(Arena *arena, const cJSON *secret, int64_t *version)
{
    const char *name = after(object_name(secret), "sh.helm.release.v1."),
               *suffix = name ? strrchr(name, '.') : NULL;
    if (!suffix || suffix[1] != 'v')
        return NULL;
    *version = strtoll(suffix + strlen(".v"), NULL, 10);
    return reference_text(arena, namespace_or_default(object_namespace(secret)),
                          arena_slice(tree_arena(), name, (size_t)(suffix - name)));
}

static const char *inflate_into(const Buffer *packed, Buffer *json)
{
    const int gzip_window = 16 + MAX_WBITS;
    z_stream stream = {.next_in = (const Bytef *)packed->data, .avail_in = (uInt)packed->length};
    int result = inflateInit2(&stream, gzip_window);
    while (result == Z_OK && json->length <= INFLATED_RELEASE_LIMIT) {
        stream.next_out = (Bytef *)buffer_room(json, INFLATE_STEP);
        stream.avail_out = INFLATE_STEP;
        result = inflate(&stream, Z_NO_FLUSH);
        buffer_commit(json, INFLATE_STEP - stream.avail_out);
    }
    inflateEnd(&stream);
    size_t commas = 0;
    for (size_t i = 0; i < json->length; i++)
        commas += json->data[i] == ',';
    if (json->length > INFLATED_RELEASE_LIMIT || commas > JSON_VALUE_LIMIT)
        return "inflates past the limit of 32 MiB or 4 million values";
    return result == Z_STREAM_END ? NULL : "is not gzip, or is cut short";
}

static bool read_manifest(ChartReader *reader, const char *name, const cJSON *owner, Error *error)
{
    const char *manifest = tree_text(owner, "manifest");
    return chart_read_manifests(reader, name, manifest, strlen(manifest), error);
}

/* What Helm stored of an install says nothing of an upgrade, but the chart's templates are stored too. */
static void doubt_upgrade(const ResourceTable *added, Chart *chart, const cJSON *release)
{
    SCOPED_BUFFER text = {0};
    bool differs = false;
    EACH_CHILD (file, tree_at(release, "chart.templates")) {
        differs |= base64_decode(tree_text(file, "data"), &text) && text_asks_for_action(buffer_text(&text));
        buffer_drop_front(&text, text.length);
    }
    Templates templates = {0};
    EACH_CHILD (file, differs ? tree_at(release, "chart.templates") : NULL) {
        if (base64_decode(tree_text(file, "data"), &text) && !ends_with(tree_text(file, "name"), "NOTES.txt"))
            templates_add(tree_arena(), &templates, added, tree_text(file, "name"), buffer_text(&text));
        buffer_drop_front(&text, text.length);
    }
    chart_add_doubts(chart, &templates, &(Unknowns){.is_upgrade_unseen = true});
}

static const char *read_release(const ResourceTable *added, Chart *chart, const char *name,
                                const Buffer *json)
{
    const cJSON *release = cJSON_ParseWithLength(json->data, json->length + 1);
    if (!cJSON_IsObject(release) || !*tree_text(release, "name"))
        return "is not a Helm release";
    chart->name = arena_text(&chart->arena, tree_text(release, "chart.metadata.name"));
    ChartReader reader = {.chart = chart, .resources = added, .stored = release, .is_past_hooks = true};
    Error error;
    bool ok = read_manifest(&reader, name, release, &error);
    reader.is_past_hooks = false;
    ok = ok && ALL_CHILDREN(hook, tree_member(release, "hooks"), read_manifest(&reader, name, hook, &error));
    chart_finish(&reader);
    if (!after(tree_text(release, "info.description"), "Upgrade"))
        doubt_upgrade(added, chart, release);
    return ok ? NULL : arena_format(&chart->arena, "has a manifest that can't be read: %s", error.text);
}

Chart *chart_from_secret(const ResourceTable *added, const cJSON *secret, const Place *place)
{
    Chart *chart = xcalloc(1, sizeof *chart);
    chart->name = "";
    chart->status = arena_text(&chart->arena, object_label(secret, "status"));
    const char *name =
        arena_format(&chart->arena, "Secret %s/%s", object_namespace(secret), object_name(secret));
    SCOPED_BUFFER stored = {0}, packed = {0}, json = {0};
    REWIND_AT_END(tree_arena());
    const char *fault = "is not base64";
    if (base64_decode(tree_text(secret, "data.release"), &stored) && base64_decode(stored.data, &packed))
        fault = inflate_into(&packed, &json);
    if (!fault)
        fault = read_release(added, chart, name, &json);
    if (fault) {
        Error error;
        error_set(&error, place, "%s: data.release %s", name, fault);
        chart->unreadable = arena_text(&chart->arena, error.text);
    }
    /* A line in a Secret is in no file that could be edited. */
    EACH (child, chart->children)
        (*child)->place.file = NULL;
    return chart;
}
