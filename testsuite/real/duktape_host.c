/* Runs a script in Duktape, with print(text), and visit(callback), which an error can pass. */
#include <duktape.h>
#include <stdio.h>

static duk_ret_t print(duk_context *context)
{
    puts(duk_to_string(context, 0));
    return 0;
}

static duk_ret_t visit(duk_context *context)
{
    duk_call(context, 0);
    return 1;
}

int main(int argc, char **argv)
{
    static char script[1 << 16];
    FILE *const file = argc == 2 ? fopen(argv[1], "r") : NULL;

    if (!file || !fread(script, 1, sizeof script - 1, file) || !feof(file)) {
        fputs("usage: duktape_host SCRIPT, of under 64 KiB\n", stderr);
        return 2;
    }

    duk_context *const context = duk_create_heap_default();

    duk_push_c_function(context, print, 1);
    duk_put_global_string(context, "print");
    duk_push_c_function(context, visit, 1);
    duk_put_global_string(context, "visit");

    const int failed = duk_peval_string(context, script);

    if (failed)
        fprintf(stderr, "%s\n", duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
