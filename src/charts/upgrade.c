/* A chart may render other objects for an upgrade than for an install, and a retry runs as an upgrade. */
#include "chart_reader.h"

static Loss *same_loss(const Chart *chart, const Loss *wanted)
{
    EACH (loss, chart->losses)
        if (equal(loss->text, wanted->text))
            return loss;
    return NULL;
}

static bool renders(const Chart *chart, const char *object)
{
    EACH (loss, chart->losses)
        if (loss->occasions & AT_CLEANUP && equal(loss->object, object))
            return true;
    return false;
}

static bool has_child(const Chart *chart, const Release *wanted)
{
    EACH (child, chart->children)
        if (equal((*child)->name, wanted->name) && equal((*child)->namespace, wanted->namespace))
            return true;
    return false;
}

static void move_new_children(Chart *chart, Chart *as_upgrade)
{
    size_t left = 0;
    EACH (child, as_upgrade->children) {
        if (has_child(chart, *child))
            as_upgrade->children.items[left++] = *child;
        else
            PUSH_IN(&chart->memory, chart->children, *child);
    }
    as_upgrade->children.count = left;
}

void chart_add_upgrade(Chart *chart, Chart *as_upgrade)
{
    for (size_t i = 0, count = chart->losses.count; i < count; i++) {
        chart->losses.items[i].occasions &= ~(Occasions)AT_UPGRADE_HOOKS;
        Loss dropped = chart->losses.items[i];
        if (!(dropped.occasions & AT_DROP) || renders(as_upgrade, dropped.object))
            continue;
        dropped.occasions = AT_FIRST_UPGRADE;
        dropped.text = arena_format(
            &chart->memory, "%s is rendered only for an install, so an upgrade deletes it", dropped.object);
        chart_add_loss(chart, dropped);
    }
    EACH (loss, as_upgrade->losses) {
        loss->occasions &= ~(Occasions)AT_INSTALL_HOOKS;
        Loss *known = same_loss(chart, loss);
        if (known)
            known->occasions |= loss->occasions;
        else
            chart_add_loss(chart, *loss);
    }
    EACH (name, as_upgrade->rights_not_judged)
        words_add_once(&chart->memory, &chart->rights_not_judged, *name);
    chart->hooks |= as_upgrade->hooks;
    move_new_children(chart, as_upgrade);
}
