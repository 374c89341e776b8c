/* Functions' names, and strings for the assembler and for messages. */
#include "text.h"

#include "common/text/fortran.h"
#include "common/text/spelling.h"

namespace sled
{

const char *linker_name(tree function)
{
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
}

std::string demangled(const char *name)
{
    char fortran[SLED_FORTRAN_NAME_SIZE];

    if (sled_fortran_name(name, fortran, sizeof fortran))
        return fortran;

    char *text = cplus_demangle_v3(name, demangle_with_parameters);
    std::string result = text ? text : "";

    free(text);
    return result;
}

std::string quoted(const std::string &text)
{
    std::string result = "\"";

    for (const char byte : text) {
        char escape[sizeof "\\377"];

        if (ISPRINT(byte) && byte != '"' && byte != '\\') {
            result += byte;
        } else {
            snprintf(escape, sizeof escape, "\\%03o", static_cast<unsigned char>(byte));
            result += escape;
        }
    }
    return result + '"';
}

std::string suggestion(const std::string &word, const std::vector<const char *> &candidates,
                       const char *otherwise)
{
    sled_spelling spelling = {word.c_str(), word.size(), nullptr, 0};

    for (const char *candidate : candidates)
        sled_spelling_offer(&spelling, candidate);
    if (!sled_spelling_is_close(&spelling))
        return otherwise;
    return std::string("; did you mean '") + spelling.nearest + "'?";
}

} // namespace sled
