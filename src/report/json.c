#include "remguard/report.h"

static cJSON *evidence_of(const Case *c)
{
    cJSON *list = cJSON_CreateArray();
    EACH (sign, c->signs) {
        if (!is_evidence(*sign))
            continue;
        cJSON *entry = tree_append_object(list);
        tree_add_text(entry, "source", phrase_source(*sign));
        tree_add_text(entry, "time", sign_is_dated(*sign) ? time_text((*sign)->last).text : NULL);
        tree_add_text(entry, "text", phrase_evidence(tree_arena(), *sign));
    }
    return list;
}

static cJSON *release_of(const Case *c)
{
    cJSON *release = cJSON_CreateObject();
    tree_add_text(release, "namespace", c->dossier->namespace);
    tree_add_text(release, "name", c->dossier->name);
    tree_add_text(release, "uid", *c->uid ? c->uid : NULL);
    tree_add_text(release, "parent", c->parent_key);
    tree_add_text(release, "verdict", verdict_name(c->verdict));
    tree_add_text(release, "certainty", c->confirmed ? "confirmed" : "inferred");
    tree_add_text(release, "state", state_name(c->state));
    cJSON_AddNumberToObject(release, "teardowns", (double)c->teardowns);
    cJSON_AddNumberToObject(release, "rollbacks", (double)c->rollbacks);
    cJSON_AddNumberToObject(release, "failures", (double)c->failures);
    tree_add_text(release, "cause", c->why_unknown ? c->why_unknown : c->cause);
    cJSON_AddBoolToObject(release, "ignored", c->ignored);
    cJSON_AddItemToObject(release, "evidence", evidence_of(c));
    cJSON *spots = cJSON_AddArrayToObject(release, "blindSpots");
    EACH (spot, c->blind_spots) {
        cJSON *entry = tree_append_object(spots);
        tree_add_text(entry, "id", spot->id);
        tree_add_text(entry, "text", spot->text);
    }
    return release;
}

void report_json(const Screen *screen, const Report *report)
{
    const Assessment *assessment = report->assessment;
    FILE *out = screen->file;
    fprintf(out, "{\"schemaVersion\":1,\n \"summary\":{\"releases\":%zu", assessment->selected.count);
    for (Verdict verdict = VERDICT_COUNT; verdict-- > 0;)
        fprintf(out, ",\"%s\":%zu", verdict_name(verdict), assessment->verdicts[verdict]);
    JsonList releases = json_list_open(out, "},\n \"releases\":");
    EACH (c, assessment->selected)
        json_list_add(&releases, release_of(*c));
    fputs("\n ]}\n", out);
}
