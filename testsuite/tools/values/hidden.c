/* Defines what types.c only declares. */
struct hidden {
    long padding;
    int secret;
};

struct hidden *make_hidden(void);

struct hidden *make_hidden(void)
{
    static struct hidden hidden = {1, 42};

    return &hidden;
}
