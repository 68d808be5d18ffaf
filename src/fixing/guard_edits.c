/* The text of each guard, and its place in a manifest. */
#include "files.h"
#include "guards.h"
#include "splice.h"

Setting setting_of_guard(Arena *arena, WeakPoint weak)
{
    OwnerKind applier = weak.object->owner->kind;
    Setting setting = {
        words_split(arena,
                    weak.retention ? "spec persistentVolumeClaimRetentionPolicy" : "metadata annotations",
                    " "),
        weak.retention             ? "Retain"
        : applier == OWNER_RELEASE ? "keep"
                                   : "disabled"};
    PUSH_IN(arena, setting.keys,
            weak.retention                  ? weak.retention
            : applier == OWNER_RELEASE      ? "helm.sh/resource-policy"
            : applier == OWNER_RESOURCE_SET ? OPERATOR_GROUP "prune"
                                            : KUSTOMIZE_GROUP "prune");
    return setting;
}

const char *guard_text(Arena *arena, WeakPoint weak)
{
    Setting setting = setting_of_guard(arena, weak);
    return arena_format(arena, "%s%s: %s", weak.retention ? "" : "the annotation ", LAST(setting.keys),
                        setting.value);
}

static bool is_planned_like(const GuardPlans *plans, const Object *object, const GuardPlan *plan)
{
    return ANY(other, *plans,
               (*other)->weak.object == object && (*other)->weak.retention == plan->weak.retention);
}

/* One patch does for all objects of a kind, unless it would change one that is to stay as it is. */
static bool needs_name(const GuardPlans *plans, const GuardPlan *plan)
{
    return ANY(object, plan->weak.object->owner->objects,
               equal((*object)->id.kind, plan->weak.object->id.kind) &&
                   !is_planned_like(plans, *object, plan));
}

static const char *patch_lines(Arena *arena, const GuardPlans *plans, const GuardPlan *plan)
{
    ObjectId id = plan->weak.object->id;
    Setting setting = setting_of_guard(arena, plan->weak);
    Buffer text = {0};
    buffer_format(&text, "      - target:\n          kind: %s\n", id.kind);
    if (needs_name(plans, plan))
        buffer_format(&text, "          name: %s\n", id.name);
    buffer_format(&text, "        patch: |\n          kind: %s\n          metadata:\n            name: any\n",
                  id.kind);
    for (size_t i = !plan->weak.retention; i < setting.keys.count; i++)
        buffer_format(&text, "%*s%s:%s", (int)(10 + 2 * i), "", setting.keys.items[i],
                      i + 1 < setting.keys.count ? "\n" : "");
    buffer_format(&text, " %s\n", setting.value);
    return buffer_finish(&text, arena);
}

static const char *post_renderer(Arena *arena, const GuardPlans *plans)
{
    Words patches = {0};
    EACH_POINTER (plan, *plans)
        words_add_once(arena, &patches, patch_lines(arena, plans, plan));
    return arena_format(arena, "- kustomize:\n    patches:\n%s", words_join(arena, &patches, ""));
}

/* The document's object, if that is of the kind that the build made of it. */
static const YamlNode *root_of(Arena *arena, const char *text, const Object *object, YamlText *yaml)
{
    const YamlNode *root =
        yaml_text_parse(arena, text, yaml) && yaml->documents.count ? yaml->documents.items[0].root : NULL;
    /* An item of a List. */
    if (root && root->kind == NODE_SEQUENCE && root->children.count == 1)
        root = root->children.items[0];
    return root && equal(node_text(root, "kind"), object->id.kind) ? root : NULL;
}

/* `plans` are those of one document, and those of a release go into one post-renderer. */
static const char *with_guards(Arena *arena, const char *text, const GuardPlans *plans)
{
    EACH_POINTER (plan, *plans) {
        YamlText yaml;
        const YamlNode *root = text ? root_of(arena, text, plan->carrier, &yaml) : NULL;
        Setting setting = setting_of_guard(arena, plan->weak);
        if (!root)
            return NULL;
        if (plan->carrier != plan->weak.object)
            return spliced(arena, text,
                           splice_element(arena, &yaml, node_member(root, "spec"), "postRenderers",
                                          post_renderer(arena, plans)));
        text = spliced(arena, text, splice_setting(arena, &yaml, root, setting.keys, setting.value));
    }
    return text;
}

void make_guard_edits(Guarding *guarding)
{
    Arena *arena = guarding->fixing.arena;
    SCOPED_ARENA scratch = {0};
    SCOPED_MAP by_document = {0};
    LIST_OF(GuardPlans *) groups = {0};
    undo_edits(&guarding->fixing);
    EACH (plan, guarding->plans) {
        if (plan->why_not)
            continue;
        GuardPlans *group = map_entry(
            &scratch, &by_document, arena_format(&scratch, "%p", (void *)plan->site.document), sizeof *group);
        if (!group->count)
            PUSH_IN(&scratch, groups, group);
        PUSH_IN(&scratch, *group, plan);
    }
    EACH_POINTER (group, groups) {
        REWIND_AT_END(&scratch);
        Site site = group->items[0]->site;
        const char *text = with_guards(&scratch, site.document->original, group);
        if (text)
            site.document->text = arena_text(arena, text);
        EACH_POINTER (plan, *group)
            plan->why_not = text ? NULL
                                 : arena_format(arena, "%s doesn't have it in a form that can be edited",
                                                site.file->name);
    }
    publish_edits(&guarding->fixing);
}
