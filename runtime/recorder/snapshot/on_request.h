/* A snapshot that the program or sledctl asks for, and waits for. */
#ifndef SLED_RECORDER_SNAPSHOT_ON_REQUEST_H
#define SLED_RECORDER_SNAPSHOT_ON_REQUEST_H

/* From ordinary code. Returns 0 or an error number, as snapshot_save; or ENOTSUP, quietly, if there
   is no flight recording. */
int on_request_save(const char *path, char *saved_path);

#endif
