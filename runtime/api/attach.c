/* Where a command arrives that sledctl has carried in by ptrace. It runs on a thread that was
   started for it, and that ends afterwards. */
#include "api/init.h"
#include "control/commands.h"
#include "os/tasks.h"
#include "session/job.h"

static void ignore_thread_job(void)
{
    hot.thread->ignored = true;
}

__attribute__((visibility("default"))) sled_control_entry libsled_private_command;

void libsled_private_command(const struct sled_control_packet *request,
                             struct sled_control_packet *reply, const struct sled_sights *sights)
{
    runtime_init();
    reply->header =
        (struct sled_control_header){SLED_CONTROL_MAGIC, SLED_CONTROL_VERSION,
                                     request->header.command, SLED_CONTROL_NOT_UNDERSTOOD};
    if (request->header.version != SLED_CONTROL_VERSION ||
        request->header.command >= SLED_CONTROL_COMMANDS)
        return;
    /* A command may call the program's own malloc, through the loader. */
    job_run_plain(ignore_thread_job);
    tasks_accept_sights(sights);
    runtime_adopt_modules();
    control_command_run(request, "", reply);
}
