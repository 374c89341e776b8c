/* An incident is a group of slow or stuck calls that overlap in time, or a signal. It gets one
   snapshot, once the other calls that were open in it have ended or have had a while to. A call
   that ends later still has that snapshot saved again. Call under LOCK_STORE. */
#ifndef SLED_RECORDER_SNAPSHOT_INCIDENT_H
#define SLED_RECORDER_SNAPSHOT_INCIDENT_H

#include "recorder/snapshot/overrun.h"
#include "recorder/snapshot/retention.h"

enum {
    INCIDENTS_MOST = 64,
    INCIDENT_PATIENCE_NS = 1000000000,
};

struct incident;

/* Needs no lock, as a trace begins. */
void incidents_reset(void);

/* The one that a call belongs to, or NULL. Unless `may_rewrite`, it is one that is waiting. */
struct incident *incident_find(const struct cause *cause, bool may_rewrite);

struct standing incident_standing_of(const struct cause *cause);

bool incidents_have_room(void);

/* `incident` is NULL for a new one. False if there is no room for that. */
bool incident_add(struct incident *incident, const struct cause *cause, uint64_t shortfall);

bool incidents_are_waiting(void);

/* Whether one that is waiting could be saved now, were it complete. */
bool incidents_may_go(void);

/* The next to be saved, or NULL if all must wait. With no `overrun`, none need. */
struct incident *incident_take(const struct overrun *overrun, struct snapshot_request *request,
                               struct standing *standing);

/* `file` is as retention_save returns it. */
void incident_give_back(struct incident *incident, uint64_t file);

#endif
