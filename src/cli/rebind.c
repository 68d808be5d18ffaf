#include <strings.h>

#include "run.h"

static ObjectId claim_named(const char *namespace, const char *name)
{
    return (ObjectId){"", "PersistentVolumeClaim", namespace, name};
}

static bool is_called(const char *word, const char *short_name, const char *kind)
{
    size_t length = strlen(kind);
    return equal(word, short_name) ||
           (strncasecmp(word, kind, length) == 0 && (!word[length] || equal(word + length, "s")));
}

/* A claim's namespace is left NULL where it is kubectl's default. */
static bool read_request(Run *run, Rebinding *rebinding)
{
    const Arguments *arguments = run->arguments;
    const char *operand = words_join(run->arena, &arguments->operands, "/"),
               *to = argument(arguments, OPTION_TO);
    Words parts = words_split(run->arena, operand, "/"),
          target = words_split(run->arena, or_else(to, ""), "/");
    const char *type = parts.count ? parts.items[0] : "";
    if (parts.count == 2 && is_called(type, "pv", "PersistentVolume"))
        rebinding->named = (ObjectId){"", "PersistentVolume", "", LAST(parts)};
    else if ((parts.count == 2 || (parts.count == 3 && arguments->operands.count == 1)) &&
             is_called(type, "pvc", "PersistentVolumeClaim"))
        rebinding->named = claim_named(
            parts.count == 3 ? parts.items[1] : argument(arguments, OPTION_NAMESPACE), LAST(parts));
    else
        return FAIL(&run->error, "rebind takes one claim or one volume, as pvc/NAME or pv/NAME");
    if (!to)
        return true;
    if (target.count != 2 || !ALL(part, target, is_kubernetes_name(*part, ".", LONGEST_NAME)))
        return FAIL(&run->error, "--to takes NAMESPACE/CLAIM, not \"%s\"", to);
    rebinding->to = claim_named(target.items[0], target.items[1]);
    return true;
}

static bool settle_namespace(Run *run, ObjectId *named)
{
    if (!named->namespace)
        named->namespace = cluster_default_namespace(&run->cluster, &run->error);
    return named->namespace;
}

ExitStatus rebind_main(const Arguments *arguments)
{
    Run run;
    Rebinding rebinding = {0};
    ResourceTable added = {0};
    Live live = {.cluster = &run.cluster, .added = &added};
    bool ok = run_begin_without_input(&run, arguments) && read_request(&run, &rebinding) &&
              cluster_open(&run.cluster, &run.error) && settle_namespace(&run, &rebinding.named);
    Plan plan = {run.arena, .flags = connection_as_flags(&run)};
    ok = ok && rebinding_choose(run.arena, &live, &rebinding, &run.error) &&
         plan_rebinding(&plan, &live, &rebinding, &run.error);
    if (ok) {
        const Output *output = &run.outputs.items[0];
        output->format->of_rebind(&output->screen, &(RebindReport){run_origin(&run), &rebinding, &plan});
    } else {
        rebinding_warn_of_loss(&plan, &live, &rebinding, &run.error);
    }
    live_free(&live);
    return run_end(&run, ok, EXIT_NOTHING_FOUND);
}
