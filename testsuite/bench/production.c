/* Linked with calls.c: a function to arm a trigger on, and a second line of output, the peak of
   resident memory in KiB. With -DXRAY_FLIGHT, it also starts and saves XRay's flight recorder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void never_called(void);

void never_called(void)
{
    puts("never");
}

/* getrusage would count the parent's memory from before exec. */
__attribute__((destructor, no_instrument_function)) static void print_peak_memory(void)
{
    static const char key[] = "VmHWM:";
    FILE *const status = fopen("/proc/self/status", "r");
    char line[256];

    if (!status)
        return;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, sizeof key - 1) == 0)
            printf("%ld\n", strtol(line + sizeof key - 1, NULL, 10));
    fclose(status);
}

#ifdef XRAY_FLIGHT
/* XRay's headers are C++ only. */
int __xray_log_select_mode(const char *mode);
int __xray_log_init_mode(const char *mode, const char *options);
int __xray_patch(void);
int __xray_log_finalize(void);
int __xray_log_flushLog(void);

static void save_xray(void)
{
    __xray_log_finalize();
    __xray_log_flushLog();
}

__attribute__((constructor)) static void start_xray(void)
{
    __xray_log_select_mode("xray-fdr");
    __xray_log_init_mode("xray-fdr", "func_duration_threshold_us=0:grace_period_ms=0");
    __xray_patch();
    atexit(save_xray);
}
#endif
