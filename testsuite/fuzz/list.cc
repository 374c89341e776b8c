/* Fuzzes XRay's attribute lists. */
#include "no_gcc.h"

#include "../../plugin/list.h"
#include "../../plugin/text.h"
#include "fuzz.h"

unsigned errorcount;

/* The real one's file needs GCC. The options' harness reaches the spelling code behind it. */
std::string sled::suggestion(const std::string &, const std::vector<const char *> &,
                             const char *otherwise)
{
    return otherwise;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sled::AttributeList list;

    errorcount = 0;
    list.read(fuzz_file(data, size));
    fuzz_require(errorcount <= 1, "only the first mistake is reported");

    const sled::Listed original = list.find("parse", "parse()", "src/main.c");
    const sled::Listed clone = list.find("parse.isra.0", "parse() [clone .isra.0]", "src/main.c");

    fuzz_require(clone >= original, "a clone is listed wherever its original is");
    return 0;
}
