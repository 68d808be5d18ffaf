/* A chart may render other objects for an upgrade than for an install, and a retry runs as an upgrade. */
#include "chart_reader.h"

static Object *same_object(const Chart *chart, const Object *wanted)
{
    EACH_POINTER (object, chart->objects)
        if (is_same_id(object->id, wanted->id) && !object->hook_event == !wanted->hook_event)
            return object;
    return NULL;
}

static bool has_child(const Chart *chart, const Release *wanted)
{
    return ANY(child, chart->children,
               equal((*child)->name, wanted->name) && equal((*child)->namespace, wanted->namespace));
}

static void move_new_children(Chart *chart, Chart *as_upgrade)
{
    REMOVE_IF(child, as_upgrade->children, !has_child(chart, *child),
              PUSH_IN(&chart->arena, chart->children, *child));
}

static void add_objects(Chart *chart, const Chart *as_upgrade)
{
    EACH_POINTER (object, chart->objects) {
        object->deleted_at &= ~(HelmActions)AT_UPGRADE_HOOKS;
        if (object->deleted_at & AT_DROP && !same_object(as_upgrade, object))
            object->deleted_at |= AT_FIRST_UPGRADE;
    }
    EACH_POINTER (object, as_upgrade->objects) {
        object->deleted_at &= ~(HelmActions)AT_INSTALL_HOOKS;
        Object *known = same_object(chart, object);
        if (known)
            known->deleted_at |= object->deleted_at;
        else
            PUSH_IN(&chart->arena, chart->objects, object);
    }
}

static void add_hooks(Chart *chart, const Chart *as_upgrade)
{
    EACH (effect, chart->effects)
        effect->actions &= ~(HelmActions)AT_UPGRADE_HOOKS;
    EACH (effect, as_upgrade->effects) {
        effect->actions &= ~(HelmActions)AT_INSTALL_HOOKS;
        HookEffect *known = FIND(own, chart->effects,
                                 is_same_id(own->hook->id, effect->hook->id) && own->kinds == effect->kinds);
        if (known)
            known->actions |= effect->actions;
        else
            PUSH_IN(&chart->arena, chart->effects, *effect);
    }
    EACH (gap, chart->gaps)
        gap->actions &= ~(HelmActions)AT_UPGRADE_HOOKS;
    EACH (gap, as_upgrade->gaps) {
        HelmActions actions = gap->actions & ~(HelmActions)AT_INSTALL_HOOKS;
        EACH (known, chart->gaps)
            if (equal(known->detail, gap->detail))
                actions &= ~known->actions;
        chart_add_gap(chart, gap->reason, actions, gap->detail);
    }
}

void chart_add_upgrade(Chart *chart, Chart *as_upgrade)
{
    add_objects(chart, as_upgrade);
    add_hooks(chart, as_upgrade);
    chart->hooks |= as_upgrade->hooks;
    move_new_children(chart, as_upgrade);
}
