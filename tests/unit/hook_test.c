/* Which objects a hook's script names. */
#include "remguard/charts/chart.h"
#include "unit.h"

static void add_target(Arena *arena, Buffer *text, const HookTarget *target)
{
    buffer_format(text, "%s%s", text->length ? "; " : "", target->resource ? target->resource : "unknown");
    if (!target->resource)
        return;
    if (target->namespace)
        buffer_format(text, " in %s", *target->namespace ? target->namespace : "all");
    EACH (requirement, target->selector)
        buffer_format(text, " %s%s=%s", requirement->key, requirement->negated ? "!" : "",
                      words_join(arena, &requirement->values, "|"));
    EACH (name, target->names)
        buffer_format(text, " %s", *name);
    buffer_format(text, "%s%s", target->is_filtered ? " perhaps" : "", target->may_be_more ? " or more" : "");
}

TEST(targets_are_exact_or_unknown)
{
    static const char *const cases[][2] = {
        {"kubectl delete pvc -l app=db,tier!=cache -n shop", "pvc in shop app=db tier!=cache"},
        {"kubectl delete pvc --selector='app in (a, b)' -A", "pvc in all app=a|b"},
        {"kubectl -nshop delete pvc -lapp=db", "pvc in shop app=db"},
        {"kubectl delete pvc --all --namespace=shop", "pvc in shop"},
        {"kubectl delete pvc a b --ignore-not-found", "pvc a b"},
        {"kubectl delete pvc/a pod/b hr/c", "pvc a; pod b; hr c"},
        {"kubectl delete deploy $NAME", "deploy $NAME or more"},
        {"kubectl get sts -o name | xargs kubectl delete -n $(cat namespace)", "sts in all or more"},
        {"kubectl delete deploy a --cascade=orphan", ""},
        {"R=db; kubectl delete pvc -l \"app=${R}\"", "pvc app=db"},
        {"for n in a b; do kubectl delete pvc $n; done", "pvc a b"},
        {"kubectl get pvc -l app=db -o name | xargs kubectl delete", "pvc app=db"},
        {"for c in $(kubectl get pvc -l app=db -o name); do kubectl delete $c; done", "pvc app=db"},
        {"kubectl get pvc -l a=b -o name | xargs -I{} kubectl delete pvc {}", "pvc a=b"},
        {"C=$(kubectl get pvc -l a=b); P=$(kubectl get pods); kubectl delete pvc $C", "pvc a=b"},
        {"kubectl get pvc -o name | grep db | xargs kubectl delete", "pvc perhaps"},
        {"kubectl delete pvc --field-selector metadata.name=a --all", "pvc perhaps"},
        {"i=2; while [ $i -ge 0 ]; do kubectl delete pvc a-$i; i=$((i-1)); done", "pvc a-2 perhaps or more"},
        {"A=db; if x; then A=web; fi; kubectl delete pvc -l app=$A", "pvc app=web perhaps or more"},
        {"A=none; . /etc/settings; kubectl delete pvc -l app=$A", "pvc app=none perhaps or more"},
        {"kubectl label pvc --all a=b; kubectl delete pvc -l a=b", "pvc a=b or more"},
        {"kubectl config set-context --current --namespace=a; kubectl delete pvc b", "pvc b or more"},
        {"kubectl get pvc -l a=b; kubectl get pods -o name | xargs kubectl delete pvc", "pvc a=b or more"},
        {"kubectl get pvc -l a=b -o name | xargs kubectl delete pv", "pvc a=b or more"},
        {"echo db | xargs -I x kubectl delete pvc -l app=x", "pvc app=x or more"},
        {"kubectl delete pvc -l app=$RELEASE", "unknown"},
        {"kubectl delete pvc -l app=db -n $(cat namespace)", "unknown"},
        {"kubectl delete pvc data-$NAME", "unknown"},
        {"kubectl $FLAGS delete pvc a", "unknown"},
        {"cat names | xargs kubectl delete pvc", "unknown"},
        {"for n in 0 1; do kubectl delete pvc data-$n-x; done", "unknown"},
        {"helm uninstall db", "unknown"},
        {"kubectl delete pvc a --dry-run=server", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Buffer text = {0};
        Deleted deleted = {0};
        script_deletes(&arena, &(ResourceTable){0}, cases[i][0], &deleted);
        EACH (target, deleted.targets)
            add_target(&arena, &text, target);
        assert_string_equal(arena_format(&arena, "%s: %s", cases[i][0], buffer_finish(&text, &arena)),
                            arena_format(&arena, "%s: %s", cases[i][0], cases[i][1]));
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(targets_are_exact_or_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
