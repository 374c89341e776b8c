/* Frames, which are named after their domain. */
#include "itt/collector/handles.h"
#include "itt/collector/tasks.h"
#include "itt/collector/times.h"
#include "recorder/annotations.h"

static struct label *label_of_frames(domain_handle handle)
{
    struct domain *domain = domain_from(handle);

    return domain ? &domain->label : NULL;
}

static uint64_t key_of_frame(const struct itt_id *id)
{
    return id ? key_of(id) : 0;
}

void collect_frame_begin_v3(domain_handle domain, const struct itt_id *id)
{
    annotate_span_begin(label_of_frames(domain), SLED_SPAN_FRAME, key_of_frame(id));
}

void collect_frame_end_v3(domain_handle domain, const struct itt_id *id)
{
    annotate_span_end(label_of_frames(domain), SLED_SPAN_FRAME, key_of_frame(id));
}

void collect_frame_submit_v3(domain_handle domain, const struct itt_id *id, uint64_t begin,
                             uint64_t end)
{
    static struct omission omission = {
        .line = "a submitted ITT frame is left out: its times must be in order, and from "
                "__itt_get_timestamp while this trace's clock was in use"};

    if (begin && times_convert(&begin) && times_convert(&end) && begin <= end)
        annotate_span(label_of_frames(domain), SLED_SPAN_FRAME, key_of_frame(id), begin, end);
    else
        times_report_omission(&omission);
}

domain_handle collect_frame_create(const char *domain)
{
    return collect_domain_create(domain);
}

void collect_frame_begin(domain_handle domain)
{
    collect_frame_begin_v3(domain, NULL);
}

void collect_frame_end(domain_handle domain)
{
    collect_frame_end_v3(domain, NULL);
}
