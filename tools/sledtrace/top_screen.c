/* The only file that uses ncurses. */
#include "sledtrace/top_screen.h"

#include "util/escape.h"

#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    HEADING_LINE = 2, /* after the summary */
    FIRST_ROW_LINE,
    ESCAPE = 27,
    DELETE = 127,
    ESCAPE_DELAY_MS = 50,
};

/* By enum top_order. */
static const char order_keys[] = "stnmp";

static struct {
    SCREEN *screen;
    pid_t owner; /* a forked child must leave the terminal alone */
    int held_messages, real_errors;
} terminal;

static void hold_messages(void)
{
    terminal.held_messages = memfd_create("messages", MFD_CLOEXEC);
    terminal.real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (terminal.held_messages >= 0 && terminal.real_errors >= 0)
        dup2(terminal.held_messages, STDERR_FILENO);
}

static void release_messages(void)
{
    char bytes[BUFSIZ];

    fflush(stderr);
    dup2(terminal.real_errors, STDERR_FILENO);
    lseek(terminal.held_messages, 0, SEEK_SET);
    for (ssize_t size; (size = read(terminal.held_messages, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, (size_t)size, stderr);
    close(terminal.held_messages);
    close(terminal.real_errors);
}

bool top_screen_open(void)
{
    /* Every command writes UTF-8. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) ||
        !(terminal.screen = newterm(NULL, stdout, stdin)))
        return false;
    terminal.owner = getpid();
    hold_messages();
    atexit(top_screen_close);
    if (!tigetstr("cup")) {
        top_screen_close();
        return false;
    }
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    return true;
}

void top_screen_close(void)
{
    if (terminal.owner != getpid())
        return;
    terminal.owner = 0;
    endwin();
    delscreen(terminal.screen);
    release_messages();
}

static size_t rows_in_sight(const struct top_table *table)
{
    return (size_t)MAX(LINES - FIRST_ROW_LINE - 1 - (table->figures->lack != NULL), 1);
}

static size_t chosen_line(const struct top_screen *screen, const struct top_table *table)
{
    for (size_t i = 0; screen->has_choice && i < table->lines.count; i++)
        if (table->lines.items[i].function == screen->chosen)
            return i;
    return 0;
}

static void write_remark(const char *remark, FILE *output)
{
    escape_terminal(output, remark);
    fputc('\n', output);
}

static void write_footer(const struct top_screen *screen, FILE *output)
{
    const struct top_view *view = &screen->view;

    if (screen->is_typing || (*view->filter && !view->shows_callers)) {
        fputc('/', output);
        escape_terminal(output, view->filter);
        fputs(screen->is_typing ? "_  Enter keeps it, Esc clears it" : "  ", output);
    }
    if (!screen->is_typing)
        fprintf(output, "q quit  c callers  %s  by %s: s self t total n calls m p50 p p99",
                view->shows_callers ? "Esc back" : "/ filter", top_order_names[view->order]);
}

/* Inserting a line cuts it at the edge, where adding it would wrap. */
static void put_lines(char *text, int line)
{
    for (const char *next; line < LINES && (next = strsep(&text, "\n")); line++)
        mvinsstr(line, 0, next);
}

static void draw_footer(const struct top_screen *screen)
{
    struct xalloc_stream stream;

    write_footer(screen, xalloc_stream_open(&stream));

    char *text = xalloc_stream_close(&stream);

    move(LINES - 1, 0);
    clrtoeol();
    put_lines(text, LINES - 1);
    free(text);
}

void top_screen_draw(struct top_screen *screen, const struct top_table *table, pid_t pid,
                     const char *remark)
{
    const size_t chosen = chosen_line(screen, table), room = rows_in_sight(table);
    struct xalloc_stream stream;
    FILE *output = xalloc_stream_open(&stream);

    screen->first = MIN(screen->first, chosen);
    screen->first = MAX(screen->first + room, chosen + 1) - room;
    top_table_write_summary(table, pid, output);
    top_table_write_heading(table, output);
    top_table_write_lines(table, screen->first, room, (size_t)COLS, output);
    top_table_write_lack(table, output);
    if (remark && !table->figures->functions.all.count)
        write_remark(remark, output);

    char *text = xalloc_stream_close(&stream);

    erase();
    put_lines(text, 0);
    mvchgat(HEADING_LINE, 0, -1, A_BOLD, 0, NULL);
    if (table->lines.count)
        mvchgat(FIRST_ROW_LINE + (int)(chosen - screen->first), 0, -1, A_REVERSE, 0, NULL);
    draw_footer(screen);
    refresh();
    free(text);
}

static bool is_enter(int key)
{
    return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
    return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static void type_filter(struct top_screen *screen, int key)
{
    char *filter = screen->view.filter;
    size_t length = strlen(filter);

    if (key == ESCAPE) {
        length = 0;
    } else if (is_backspace(key)) {
        /* With the later bytes of a character in UTF-8. */
        while (length && ((unsigned char)filter[--length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key < KEY_MIN && length + 1 < sizeof screen->view.filter) {
        filter[length++] = (char)key;
    }
    filter[length] = '\0';
    screen->is_typing = key != ESCAPE && !is_enter(key);
}

/* How many lines the key moves the cursor down. */
static long step_of(int key, const struct top_table *table)
{
    switch (key) {
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_NPAGE:
        return (long)rows_in_sight(table);
    case KEY_PPAGE:
        return -(long)rows_in_sight(table);
    case KEY_END:
        return (long)table->lines.count;
    case KEY_HOME:
        return -(long)table->lines.count;
    default:
        return 0;
    }
}

static void move_cursor(struct top_screen *screen, const struct top_table *table, long step)
{
    const long line = (long)chosen_line(screen, table) + step;

    screen->has_choice = line > 0 && table->lines.count;
    if (screen->has_choice)
        screen->chosen = table->lines.items[MIN((size_t)line, table->lines.count - 1)].function;
}

static void show_callers(struct top_screen *screen, const struct top_table *table)
{
    const uint32_t function = table->lines.count
                                  ? table->lines.items[chosen_line(screen, table)].function
                                  : READING_NO_CALLER;

    if (function == READING_NO_CALLER)
        return;
    screen->view.shows_callers = true;
    screen->view.callee = function;
    screen->has_choice = false;
}

static void go_back(struct top_screen *screen)
{
    if (!screen->view.shows_callers)
        *screen->view.filter = '\0';
    screen->has_choice = screen->view.shows_callers;
    screen->chosen = screen->view.callee;
    screen->view.shows_callers = false;
}

enum top_key top_screen_take_key(struct top_screen *screen, const struct top_table *table)
{
    const int key = getch();
    const char *order = key > 0 && key < DELETE ? strchr(order_keys, key) : NULL;

    if (key == ERR)
        return TOP_NO_KEY;
    if (screen->is_typing) {
        type_filter(screen, key);
    } else if (key == 'q') {
        return TOP_KEY_QUIT;
    } else if (order) {
        screen->view.order = (enum top_order)(order - order_keys);
        screen->has_choice = false;
    } else if (key == '/') {
        screen->is_typing = true;
        screen->has_choice = screen->view.shows_callers = false;
    } else if (key == 'c' || key == KEY_RIGHT || is_enter(key)) {
        show_callers(screen, table);
    } else if (key == ESCAPE || key == KEY_LEFT || is_backspace(key)) {
        go_back(screen);
    } else if (step_of(key, table)) {
        move_cursor(screen, table, step_of(key, table));
    }
    return TOP_KEY_TAKEN;
}
