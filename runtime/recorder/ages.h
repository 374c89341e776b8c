/* Lets `sledctl stacks` tell how long calls have been open. The fast path keeps a call's time only
   in its event, so the tool reads the thread's buffer; frames are dated as a buffer is given up. */
#ifndef SLED_RECORDER_AGES_H
#define SLED_RECORDER_AGES_H

/* As a session starts. */
void ages_show_layout(void);

/* In a job, as the calling thread's buffer fills. */
void ages_date_open_calls(void);

#endif
