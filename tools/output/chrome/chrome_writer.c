/* Gives processes and tracks their ids in a Chrome export, and starts its events. */
#include "output/chrome/chrome_writer.h"

#include "output/digits.h"

#include <string.h>

static void write_name(struct chrome_writer *writer, const char *what, uint32_t tid,
                       const char *name)
{
    struct json *json = &writer->json;

    json_break(json, "\n");
    json_open_object(json, NULL);
    json_string(json, "ph", "M");
    json_number(json, "pid", writer->pid);
    json_number(json, "tid", tid);
    json_string(json, "name", what);
    json_open_object(json, "args");
    json_string(json, "name", name);
    json_close_object(json);
    json_close_object(json);
}

struct chrome_place chrome_place(struct chrome_writer *writer, const struct trace *trace,
                                 struct track *track)
{
    const bool is_new = track && !track->tag;
    char fiber[TRACK_NAME_SIZE];

    if (is_new)
        track->tag = export_claim_tid(&writer->ids, track);
    if (writer->trace != trace) {
        writer->trace = trace;
        writer->pid = export_claim_pid(&writer->ids, trace);
        write_name(writer, "process_name", track ? track->tag : 0, trace_title(trace));
    }
    if (is_new)
        write_name(writer, "thread_name", track->tag, export_track_name(fiber, track));
    return (struct chrome_place){writer->pid, track ? track->tag : 0, 0};
}

/* There are millions of these, so each is put together in one piece. A process's name comes first.
 */
void chrome_begin(struct chrome_writer *writer, struct chrome_place place, char phase, uint64_t ns,
                  const char *quoted_name)
{
    char text[128];
    char *end = stpcpy(text, ",\n{\"ph\":\"");

    *end++ = phase;
    end = put_number(stpcpy(end, "\",\"pid\":"), place.pid, 1);
    end = put_number(stpcpy(end, ",\"tid\":"), place.tid, 1);
    end = put_number(stpcpy(end, ",\"ts\":"), ns / 1000, 1);
    end = put_number(stpcpy(end, "."), ns % 1000, 3);
    if (place.picoseconds)
        end = put_number(end, place.picoseconds, 3);
    end = stpcpy(end, ",\"name\":");
    fwrite_unlocked(text, 1, (size_t)(end - text), writer->json.output);
    fputs_unlocked(quoted_name, writer->json.output);
}

void chrome_begin_named(struct chrome_writer *writer, struct chrome_place place, char phase,
                        uint64_t ns, uint32_t function)
{
    const uint32_t domain = writer->names.functions->all.items[function].domain;

    chrome_begin(writer, place, phase, ns, export_name(&writer->names, function));
    if (domain)
        json_verbatim(&writer->json, "cat", export_name(&writer->names, domain));
}
