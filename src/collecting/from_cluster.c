/* Evidence from a cluster: its objects, and notes of what the feeds could not show. */
#include "from_cluster.h"

static void note_gap(void *collector, const Feed *feed, Span span)
{
    collector_note(collector,
                   (Note){.type = NOTE_GAP, .span = span, .of_events = feed->resource == RESOURCE_EVENTS});
}

static void note_vanished(void *context, const Feed *feed)
{
    Collector *collector = context;
    if (feed->resource != RESOURCE_RELEASES)
        return;
    diagnose("%s: the watch has a gap since %s; listed the releases again", time_of_day(clock_now()).text,
             time_of_day(feed->whole_until).text);
    EACH_POINTER (history, collector->store.histories) {
        if (*feed->namespace && !equal(feed->namespace, history->namespace))
            continue;
        EACH_POINTER (instance, history->instances)
            if (instance->latest && !instance->deletion_watched &&
                !map_get(&feed->listed_uids, instance->uid))
                collector_note(collector, (Note){.type = NOTE_VANISHED,
                                                 .namespace = history->namespace,
                                                 .name = history->name,
                                                 .uid = instance->uid});
    }
}

static void note_permissions(Collector *collector, const Feed *feed, bool wanted_all)
{
    bool narrowed = wanted_all && *feed->namespace;
    if (feed->resource == RESOURCE_RELEASES && narrowed)
        collector_note(collector, (Note){.type = NOTE_NAMESPACES_FORBIDDEN});
    if (feed->resource == RESOURCE_EVENTS && (narrowed || feed->state == FEED_FORBIDDEN))
        collector_note(collector, (Note){.type = NOTE_EVENTS_FORBIDDEN});
    if (feed->resource == RESOURCE_EVENTS && feed->state == FEED_CURRENT)
        collector_note(collector, (Note){.type = NOTE_EVENTS_LISTED, .namespace = feed->namespace});
}

void add_release_feeds(Feeds *feeds, const char *namespace)
{
    feeds_add(feeds, RESOURCE_RELEASES, namespace);
    feeds_add(feeds, RESOURCE_EVENTS, namespace);
}

bool collector_read_cluster(Collector *collector, Feeds *feeds, const Criteria *criteria, bool to_watch,
                            Error *error)
{
    Reader *reader = &collector->reader;
    Words namespaces = selection_namespaces(reader->arena, &criteria->selection);
    bool children = !criteria->selection.no_children;
    reader->from_server = true;
    reader->arrival.watched = to_watch;
    feeds->objects = reader_handler(reader);
    if (collector->monitor_namespace && !to_watch)
        feeds_add(feeds, RESOURCE_MEMORY, collector->monitor_namespace)->is_optional = true;
    if (!to_watch)
        feeds_add(feeds, RESOURCE_CONTROLLERS, "")->is_optional = true;
    /* During a watch, children may appear anywhere. */
    FamilyReading reading = children && !to_watch
                                ? read_namespaces_of_family(collector, feeds, criteria, error)
                                : FAMILY_NEEDS_ALL_NAMESPACES;
    size_t of_family = feeds->all.count;
    if (reading == FAMILY_NEEDS_ALL_NAMESPACES)
        add_release_feeds(feeds, !children && namespaces.count == 1 ? namespaces.items[0] : "");
    if (reading == FAMILY_FAILED || !feeds_list(feeds, &namespaces, error))
        return false;
    for (size_t i = 0; i < feeds->all.count; i++)
        note_permissions(collector, feeds->all.items[i], children && i >= of_family);
    if (to_watch)
        collector_read_controller(collector, feeds->cluster);
    reader->arrival.during_watch = to_watch;
    feeds->listener = (FeedListener){collector, note_gap, note_vanished};
    return true;
}
