/* Reads a text file the way people save one: any line ending, a byte order mark, stray spaces. */
#include "lines.h"

namespace sled
{
namespace
{

constexpr size_t max_file_size = size_t{64} << 20;

/* Returns why the file cannot be read, or null. */
const char *read_bytes(const char *path, std::string &bytes)
{
    const std::unique_ptr<FILE, int (*)(FILE *)> file(fopen(path, "rb"), fclose);
    char block[BUFSIZ];

    if (!file)
        return xstrerror(errno);
    while (const size_t size = fread(block, 1, sizeof block, file.get())) {
        bytes.append(block, size);
        if (bytes.size() > max_file_size)
            return "it is larger than the limit of 64 MiB";
    }
    return ferror(file.get()) ? xstrerror(errno) : nullptr;
}

/* Windows shells redirect output as UTF-16. Returns why it cannot be converted, or null. */
const char *convert_from_utf16(std::string &bytes)
{
    std::string text(bytes.size() * 2, '\0');
    char *from = &bytes[0];
    char *to = &text[0];
    size_t unread = bytes.size();
    size_t room = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");

    if (reinterpret_cast<intptr_t>(converter) == -1)
        return "it is UTF-16; save it as UTF-8";
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    bytes = text.substr(0, text.size() - room);
    return unread == 0 ? nullptr : "it is damaged UTF-16; save it as UTF-8";
}

void replace_all(std::string &text, const std::string &from, const char *to)
{
    std::string result;
    size_t start = 0;

    for (size_t at = 0; (at = text.find(from, start)) != std::string::npos;
         start = at + from.size())
        result.append(text, start, at - start).append(to);
    text = result.append(text, start, std::string::npos);
}

} // namespace

std::string trimmed(const std::string &text)
{
    const char *const spaces = " \t\f\v";
    const size_t first = text.find_first_not_of(spaces);

    if (first == std::string::npos)
        return "";
    return text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

Lines::Lines(const char *path)
{
    const char *fault = read_bytes(path, text);

    if (!fault && (text.compare(0, 2, "\xff\xfe") == 0 || text.compare(0, 2, "\xfe\xff") == 0))
        fault = convert_from_utf16(text);
    if (fault) {
        error_at(UNKNOWN_LOCATION, "sled: cannot read %qs: %s", path, fault);
        text.clear();
        return;
    }
    replace_all(text, "\xef\xbb\xbf", ""); /* byte order marks, also of concatenated files */
    replace_all(text, "\xc2\xa0", " ");    /* no-break spaces, pasted from web pages */
    replace_all(text, "\r\n", "\n");
}

bool Lines::next(std::string &line)
{
    if (start >= text.size())
        return false;

    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    line = trimmed(text.substr(start, end - start));
    start = end + 1;
    return true;
}

} // namespace sled
