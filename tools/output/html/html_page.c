/* The HTML export: the files of page/ and the traces' figures, as one page. */
#include "output/export.h"
#include "output/html/html_data.h"

#include <stdlib.h>
#include <string.h>

#define INCLUDE(file) ".incbin \"tools/output/html/page/" file "\"\n"
#define EMBED(name, includes)  \
    extern const char(name)[]; \
    __asm__(".pushsection .rodata\n" #name ":\n" includes ".byte 0\n.popsection")

EMBED(html_page, INCLUDE("page.html"));
EMBED(html_style, INCLUDE("page.css") INCLUDE("calls.css"));
/* clang-format off */
EMBED(html_script,
      INCLUDE("data.js")
      INCLUDE("text.js")
      INCLUDE("cells.js")
      INCLUDE("address.js")
      INCLUDE("choice.js")
      INCLUDE("split.js")
      INCLUDE("looks.js")
      INCLUDE("bar_tree.js")
      INCLUDE("chart.js")
      INCLUDE("flame.js")
      INCLUDE("picker.js")
      INCLUDE("lanes.js")
      INCLUDE("strips.js")
      INCLUDE("waits.js")
      INCLUDE("story.js")
      INCLUDE("excess.js")
      INCLUDE("parts.js")
      INCLUDE("calls.js")
      INCLUDE("requests.js")
      INCLUDE("relatives.js")
      INCLUDE("table.js")
      INCLUDE("keys.js")
      INCLUDE("page.js"));
/* clang-format on */

/* Writes the page up to `marker`, and then `text` in its place. Returns the rest of the page. */
static const char *fill(FILE *output, const char *page, const char *marker, const char *text)
{
    const size_t before = (size_t)(strstr(page, marker) - page);

    fwrite(page, 1, before, output);
    fputs(text, output);
    return page + before + strlen(marker);
}

void export_html(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct overview report;
    struct xalloc_stream stream;

    (void)options;
    overview_gather(&report, traces);
    html_write_data(&report, xalloc_stream_open(&stream));
    overview_free(&report);

    char *data = xalloc_stream_close(&stream);
    const char *rest = fill(output, html_page, "/* STYLE */", html_style);

    rest = fill(output, rest, "/* DATA */", data);
    fputs(fill(output, rest, "/* SCRIPT */", html_script), output);
    free(data);
}
