/* A pool of two threads that serves 40 jobs, of which one is slow. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct job {
    int id;
    struct job *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct job *first, **last = &first;
static int is_closed;

__attribute__((noipa)) void submit(struct job *job)
{
    pthread_mutex_lock(&lock);
    *last = job;
    last = &job->next;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

static struct job *take(void)
{
    pthread_mutex_lock(&lock);
    while (!first && !is_closed)
        pthread_cond_wait(&changed, &lock);

    struct job *job = first;

    if (job && !(first = job->next))
        last = &first;
    pthread_mutex_unlock(&lock);
    return job;
}

__attribute__((noipa)) int read_disk(int id)
{
    return usleep(id == 17 ? 400000 : 2000) == 0;
}

__attribute__((noipa)) int work(struct job *job)
{
    return read_disk(job->id) ? 200 : 500;
}

static void *serve(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (struct job *job; (job = take()); free(job))
        work(job);
    return NULL;
}

int main(void)
{
    pthread_t workers[2];

    for (int i = 0; i < 2; i++)
        pthread_create(&workers[i], NULL, serve, "worker");
    for (int id = 1; id <= 40; id++) {
        struct job *job = calloc(1, sizeof *job);

        job->id = id;
        submit(job);
    }
    pthread_mutex_lock(&lock);
    is_closed = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
}
