/* An address is spelt as inet_ntop spells it. */
/* Links: runtime/blocking/names.c runtime/common/text/text.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "blocking/names.h"
#include "os/system.h"

#include <arpa/inet.h>
#include <cmocka.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

size_t page_size = 4096;

bool system_readable(uintptr_t address)
{
    (void)address;
    return true;
}

static void every_pattern_of_zero_groups(void **state)
{
    (void)state;
    for (unsigned pattern = 0; pattern < 256; pattern++) {
        struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_port = htons(443)};
        char host[INET6_ADDRSTRLEN], expected[NAME_SIZE], name[NAME_SIZE] = "";

        for (unsigned group = 0; group < 8; group++)
            address.sin6_addr.s6_addr16[group] =
                htons((uint16_t)(pattern >> group & 1 ? 0xa0U << group : 0));
        /* It gives some of those that begin with six zero groups an obsolete form. */
        if (strchr(inet_ntop(AF_INET6, &address.sin6_addr, host, sizeof host), '.'))
            continue;
        snprintf(expected, sizeof expected, "[%s]:443", host);
        name_address(name, &address, sizeof address, true);
        assert_string_equal(name, expected);
    }
}

static void local_names_need_no_nul(void **state)
{
    struct sockaddr_un address = {AF_UNIX, "\0doorway"};
    char name[NAME_SIZE] = "";

    (void)state;
    name_address(name, &address, offsetof(struct sockaddr_un, sun_path) + 5, true);
    assert_string_equal(name, "unix:@door");
    memset(address.sun_path, 'a', sizeof address.sun_path);
    name_address(name, &address, sizeof address, true);
    assert_int_equal(strlen(name), strlen("unix:") + sizeof address.sun_path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_of_zero_groups),
        cmocka_unit_test(local_names_need_no_nul),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
