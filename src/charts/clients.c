/* What one run of kubectl or helm in a hook deletes. */
#include "script.h"

#define NAME_CHARACTERS LOWER_CASE DIGITS ".-"

/* A script that lists more often is not followed, so that the work stays in proportion to its length. */
enum { MOST_LISTINGS = 16 };

static const char flags_with_values[] =
    "-n --namespace -l --selector --field-selector -o --output -f --filename -k --kustomize --raw --timeout "
    "--grace-period --context --kube-context --kubeconfig --cluster --user -s --server --token --as "
    "--as-group --as-uid --request-timeout --cache-dir --certificate-authority --client-certificate "
    "--client-key --tls-server-name -v --v --template --sort-by --chunk-size";

/* These verbs delete nothing that their arguments don't name. */
static const char plain_verbs[] =
    "annotate api-resources auth delete describe get label logs patch rollout scale "
    "version wait";

typedef struct {
    Words positional;
    const char *namespace, *selector; /* NULL if not given */
    bool is_dry_run, takes_all, is_filtered;
    bool has_unknown_flags, has_variable;
} Invocation;

static bool is_dry_run(const char *word)
{
    const char *value = after(word, "--dry-run=");
    return value ? is_one_of(value, "client server unchanged true True TRUE t T 1")
                 : equal(word, "--dry-run");
}

/* With $NAME, ${NAME} and Kubernetes' $(NAME) filled in, as far as they are known. */
static const char *filled_in(Scan *scan, const char *word)
{
    Buffer text = {0};
    for (const char *dollar = NULL; (dollar = strchr(word, '$'));) {
        bool is_bracketed = dollar[1] == '{' || dollar[1] == '(';
        const char *name = dollar + 1 + is_bracketed, *end = name + strspn(name, ALPHANUMERIC "_");
        const char *value = map_get(&scan->variables, arena_slice(&scan->arena, name, (size_t)(end - name)));
        /* A loop's variable has several values. */
        if (!value || !*value || ends_with(value, ",") || (is_bracketed && *end != '}' && *end != ')'))
            break;
        buffer_format(&text, "%.*s%s", (int)(dollar - word), word, value);
        word = end + is_bracketed;
    }
    buffer_format(&text, "%s", word);
    return buffer_finish(&text, &scan->arena);
}

/* As "-l VALUE", "-lVALUE", "-l=VALUE", "--selector VALUE" or "--selector=VALUE". Otherwise NULL. */
static const char *value_of(const char *word, const char *next, const char *letter, const char *name)
{
    const char *of_name = after(word, name), *rest = of_name ? of_name : after(word, letter);
    if (!rest || (of_name && *rest && *rest != '='))
        return NULL;
    return *rest ? rest + (*rest == '=') : next;
}

static void read_flag(Scan *scan, Invocation *invocation, const char *word, const char *next)
{
    invocation->is_filtered |= after(word, "--field-selector") || strstr(word, "?(") || strstr(next, "?(");
    const char *namespace = value_of(word, next, "-n", "--namespace"),
               *selector = value_of(word, next, "-l", "--selector");
    if (namespace)
        invocation->namespace = filled_in(scan, namespace);
    if (selector)
        invocation->selector = filled_in(scan, selector);
    if (is_one_of(word, "-A --all-namespaces --all-namespaces=true"))
        invocation->namespace = "";
    invocation->takes_all |= is_one_of(word, "--all --all=true");
    invocation->is_dry_run |= is_dry_run(word);
    /* A variable may hold several flags. */
    invocation->has_unknown_flags |= *word == '$' || (!selector && strchr(word, ' ') && !strchr(word, '='));
}

static Invocation read_arguments(Scan *scan, const Words *words, size_t first)
{
    Invocation invocation = {.has_variable = ANY(word, *words, strchr(*word, '$'))};
    for (size_t i = first; i < words->count; i++) {
        const char *word = expanded(scan, words->items[i]);
        /* Before the verb, an unknown variable can only hold flags. */
        if (*word != '-' && (*word != '$' || invocation.positional.count)) {
            PUSH_IN(&scan->arena, invocation.positional, word);
            continue;
        }
        read_flag(scan, &invocation, word, i + 1 < words->count ? words->items[i + 1] : "");
        i += is_one_of(word, flags_with_values);
    }
    return invocation;
}

static bool is_name(const char *word)
{
    return !word[strspn(word, NAME_CHARACTERS)];
}

bool is_only_an_owner(const HookTarget *target)
{
    return !(target->kinds & ~(LossKinds)(LOSS_SECRETS | LOSS_STATEFUL_SETS));
}

static HookTarget target_of(Scan *scan, const Invocation *invocation, const char *resource,
                            const Words *names)
{
    Arena *arena = scan->kept;
    HookTarget target = {.kinds = loss_of_resource(scan->resources, resource),
                         .is_filtered = invocation->is_filtered,
                         .has_variable = invocation->has_variable};
    const char *namespace = invocation->namespace;
    if (namespace && !equal(namespace, OWN_NAMESPACE))
        target.namespace = arena_text(arena, namespace);
    bool is_known =
        !invocation->has_unknown_flags && (!target.namespace || is_name(target.namespace)) &&
        (!invocation->selector || requirements_parse(arena, invocation->selector, &target.selector));
    EACH (word, *names) {
        /* A loop's variable has all its values. */
        Words values = words_split(arena, filled_in(scan, *word), ",");
        is_known &= values.count && ALL(name, values, is_name(*name) && !map_get(&scan->listed_types, *name));
        PUSH_ALL_IN(arena, target.names, values);
    }
    target.resource = is_known || is_only_an_owner(&target) ? arena_text(arena, resource) : NULL;
    target.may_be_more = !is_known;
    if (invocation->has_unknown_flags || (target.namespace && !is_name(target.namespace)))
        target.namespace = "";
    return target;
}

/* "pvc,secret NAME..." or "pvc/a secret/b", after the verb. */
static HookTargets targets_of(Scan *scan, const Invocation *invocation)
{
    const Words *positional = &invocation->positional;
    HookTargets targets = {0};
    for (size_t i = 1; i < positional->count && (i == 1 || strchr(positional->items[i], '/')); i++) {
        EACH_OF (type, words_split(&scan->arena, positional->items[i], ", ")) {
            const char *slash = strchr(*type, '/'), *name = slash ? slash + 1 : NULL;
            Words names =
                slash ? (Words){&name, 1, 0} : (Words){positional->items + 2, positional->count - 2, 0};
            const char *resource = arena_slice(&scan->arena, *type, strcspn(*type, "/"));
            PUSH_IN(&scan->arena, targets, target_of(scan, invocation, resource, &names));
        }
    }
    return targets;
}

static void add_target(Scan *scan, HookTarget target)
{
    scan->deleted |= target.kinds;
    PUSH_IN(&scan->arena, scan->targets, target);
}

/* A variable that holds what was listed has the name of its type for a value. */
static bool takes_listed(Scan *scan, const Invocation *invocation)
{
    const Words *positional = &invocation->positional;
    const char *last = LAST(*positional), *slash = strchr(last, '/');
    if (positional->count == 2 && !slash)
        return !invocation->selector && !invocation->takes_all;
    Words values = words_split(&scan->arena, slash ? slash + 1 : last, ",");
    return positional->count <= 3 && values.count == 1 &&
           (map_get(&scan->listed_types, values.items[0]) || equal(values.items[0], "{}"));
}

/* What xargs passes on comes from the latest list. */
static const char *listed_type(Scan *scan, const Invocation *invocation)
{
    const char *type = invocation->positional.items[1];
    bool is_piped = !invocation->has_variable && !equal(just_listed(scan), type);
    return is_piped ? "" : arena_slice(&scan->arena, type, strcspn(type, "/,"));
}

/* A variable may hold the result of any listing, so each listing of the kind is a target. */
static void add_listed_targets(Scan *scan, const HookTarget *deleted, const char *type)
{
    LossKinds kinds = deleted->kinds;
    size_t count = COUNT_IF(listing, scan->listings, listing->kinds == kinds);
    if (!count || scan->listings.count > MOST_LISTINGS) {
        add_target(scan, (HookTarget){.kinds = kinds});
        return;
    }
    EACH (listing, scan->listings) {
        HookTarget target = *listing;
        target.is_filtered |= count > 1 || scan->filters_listed;
        target.may_be_more = !target.resource || !equal(target.resource, type);
        target.has_variable |= deleted->has_variable;
        if (target.kinds == kinds)
            add_target(scan, target);
    }
}

/* A manifest's names and namespaces are not read. */
static HookTargets targets_in_manifest(Scan *scan, const char *manifest)
{
    HookTargets targets = {0};
    Words words = words_split(&scan->arena, manifest, " \t\r\n");
    for (size_t i = 1; i < words.count; i++)
        if (equal(words.items[i - 1], "kind:"))
            PUSH_IN(&scan->arena, targets,
                    target_of(scan, &(Invocation){.has_unknown_flags = true}, words.items[i], &(Words){0}));
    return targets;
}

static bool takes_a_file(const Words *words)
{
    for (size_t i = 0; i + 1 < words->count; i++)
        if (is_one_of(words->items[i], "-f --filename -k --kustomize") && !equal(words->items[i + 1], "-"))
            return true;
    return false;
}

static void note_listing(Scan *scan, const Invocation *invocation)
{
    scan->filters_listed &= scan->listings.count > 0;
    EACH_OF (target, targets_of(scan, invocation))
        if (!is_only_an_owner(target) && scan->listings.count <= MOST_LISTINGS)
            PUSH_IN(&scan->arena, scan->listings, *target);
    scan->listed = invocation->positional.items[1];
    scan->commands_since_listed = 0;
    EACH_OF (type, words_split(&scan->arena, scan->listed, ","))
        map_add(&scan->listed_types, *type);
}

static void scan_deletion(Scan *scan, const ShellCommand *command, Invocation *invocation)
{
    Words *positional = &invocation->positional;
    /* As behind xargs, with or without its {}. */
    if (positional->count == 1 && !takes_a_file(&command->words))
        PUSH_IN(&scan->arena, *positional, just_listed(scan));
    else if (positional->count > 1 && equal(positional->items[1], "{}"))
        positional->items[1] = just_listed(scan);
    bool is_named = !command->document && positional->count > 1;
    HookTargets targets =
        is_named ? targets_of(scan, invocation) : targets_in_manifest(scan, or_else(command->document, ""));
    if (!is_named && !command->document)
        PUSH_IN(&scan->arena, targets, (HookTarget){.kinds = LOSS_UNCLEAR});
    bool orphans = words_contain(&command->words, "--cascade=orphan") ||
                   words_contain(&command->words, "--cascade=false");
    EACH (target, targets) {
        bool is_listed = is_named && takes_listed(scan, invocation);
        target->may_be_more |= is_listed && is_only_an_owner(target);
        if (orphans && is_only_an_owner(target))
            scan->deleted |= target->kinds & LOSS_SECRETS;
        else if (is_listed && !is_only_an_owner(target))
            add_listed_targets(scan, target, listed_type(scan, invocation));
        else
            add_target(scan, *target);
    }
}

void scan_kubectl(Scan *scan, const ShellCommand *command, size_t first)
{
    Invocation invocation = read_arguments(scan, &command->words, first);
    const char *verb = invocation.positional.count ? invocation.positional.items[0] : "";
    if (equal(verb, "get") && invocation.positional.count > 1)
        note_listing(scan, &invocation);
    scan->changes_what_is_selected |= is_one_of(verb, "label patch config apply replace create edit");
    if (!is_one_of(verb, plain_verbs))
        scan->deleted |= LOSS_UNREAD;
    if (equal(verb, "delete") && !invocation.is_dry_run)
        scan_deletion(scan, command, &invocation);
}

void scan_helm(Scan *scan, const Words *words, size_t first)
{
    Invocation invocation = read_arguments(scan, words, first);
    if (invocation.positional.count && !invocation.is_dry_run &&
        is_one_of(invocation.positional.items[0], "uninstall delete del un"))
        add_target(scan, (HookTarget){.kinds = LOSS_RELEASES});
}
