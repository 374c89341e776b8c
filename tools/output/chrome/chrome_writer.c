/* Gives processes and tracks their ids in a Chrome export, and starts its events. */
#include "output/chrome/chrome_writer.h"

#include "output/digits.h"
#include "util/escape.h"

#include <inttypes.h>
#include <string.h>

static void write_name(struct chrome_writer *writer, const char *what, uint32_t tid,
                       const char *name)
{
    fprintf(writer->output,
            "%s{\"ph\":\"M\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32
            ",\"name\":\"%s\",\"args\":{\"name\":",
            writer->separator, writer->pid, tid, what);
    escape_json(writer->output, name);
    fputs("}}", writer->output);
    writer->separator = ",\n";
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
        write_name(writer, "process_name", track ? track->tag : 0, trace->name);
    }
    if (is_new)
        write_name(writer, "thread_name", track->tag, export_track_name(fiber, track));
    return (struct chrome_place){writer->pid, track ? track->tag : 0, 0};
}

void chrome_begin(struct chrome_writer *writer, struct chrome_place place, char phase, uint64_t ns)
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
    fwrite_unlocked(text, 1, (size_t)(end - text), writer->output);
}

void chrome_begin_named(struct chrome_writer *writer, struct chrome_place place, char phase,
                        uint64_t ns, uint32_t function)
{
    const uint32_t domain = writer->names.functions->all.items[function].domain;

    chrome_begin(writer, place, phase, ns);
    fputs_unlocked(export_name(&writer->names, function), writer->output);
    if (domain) {
        fputs_unlocked(",\"cat\":", writer->output);
        fputs_unlocked(export_name(&writer->names, domain), writer->output);
    }
}
