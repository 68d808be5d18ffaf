/* For `explain`: what is about to happen to a release, from the cluster where it can be asked. */
#include "run.h"

static Incident incident_of(const Release *release, const Controller *controller)
{
    Incident incident = {.release = release, .spec = controller_spec(controller, &release->spec)};
    /* An older controller would drop the setting, and go on to uninstall. */
    incident.spec.can_retry &= controller->version || was_uninstall_unlocked(release);
    incident.outlook = release_outlook(release, &incident.spec);
    return incident;
}

static IncidentReport report_of(Run *run, const Incident *incident)
{
    IncidentReport report = {.outlook = incident->outlook,
                             .deletions = incident_deletions(run->arena, incident),
                             .gaps = incident->live ? incident->live->gaps : (Gaps){0},
                             .plan = {run->arena, .flags = connection_as_flags(run)}};
    plan_recovery(&report.plan, incident);
    return report;
}

bool incident_from_cluster(Run *run, Live *live, const Release *seen, IncidentReport *report)
{
    Operand operand = {arena_format(run->arena, "helmreleases." HELM_GROUP "/%s", seen->name),
                       seen->namespace};
    if (!live_read(live, &(Operands){&operand, 1, 0}, OF_TEARDOWN, IGNORED_ERROR) ||
        !live->asked.items[0]->release)
        return false;
    const LiveObject *read = live->asked.items[0];
    Incident incident = incident_of(read->release, &live->controller);
    incident.live = live;
    incident.managed = live_managed(live, read->object->id);
    incident.inventory = &live->inventory;
    incident.owner = inventory_find(&live->inventory, read->object->key)->as_owner;
    *report = report_of(run, &incident);
    return true;
}

IncidentReport incident_from_chart(Run *run, const Release *release, const LintRelease *with_chart)
{
    Incident incident = incident_of(release, &run->collector.store.controller);
    incident.managed = managed_by_labels(
        run->arena, (ObjectId){HELM_GROUP, "HelmRelease", release->namespace, release->name},
        &release->labels);
    incident.inventory = with_chart ? &with_chart->cluster->inventory : NULL;
    incident.owner = with_chart ? with_chart->owner : NULL;
    return report_of(run, &incident);
}
