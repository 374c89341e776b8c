/* Writes the map of common/abi/map.h, and the module's descriptor, as assembly. */
#include "map.h"

#include "common/abi/module.h"
#include "options.h"
#include "placement.h"
#include "sharing.h"
#include "text.h"

namespace sled
{
namespace
{

const char *const marker_sections[] = {SLED_SECTION_BEFORE, SLED_SECTION_RECORDS,
                                       SLED_SECTION_AFTER};

/* The numbers of the functions that have records. */
std::vector<size_t> recorded;

std::string label(const char *role, size_t number)
{
    return std::string(".Lsled_") + role + std::to_string(number);
}

/* Linkers lay unknown sections out in the order they first meet them, so every object names all
   three before any record. */
void write_markers()
{
    for (size_t i = 0; i < SLED_COUNT(marker_sections); i++)
        fprintf(asm_out_file,
                "\t.pushsection %s,\"aR\",%%progbits\n\t.balign 4\n%s:\t.long 0\n\t.popsection\n",
                marker_sections[i], label("marker", i).c_str());
}

/* The function's own symbol will not do: it may be interposed, or bound to another object's copy.
   This gives a local one the same address. */
void define_start(tree function, size_t number)
{
    const std::string entry = sled_label(number, 0);
    const std::string lead = label("lead", number);

    fprintf(asm_out_file, "\t.set %s, %s-", lead.c_str(), entry.c_str());
    assemble_name(asm_out_file, get_fnname_from_decl(function));
    fprintf(asm_out_file, "\n\t.set %s, %s-%s\n", label("start", number).c_str(), entry.c_str(),
            lead.c_str());
}

void write_extent(const std::string &start, const std::string &end)
{
    fprintf(asm_out_file, "\t.long %s-.\n\t.long %s-%s\n", start.c_str(), end.c_str(),
            start.c_str());
}

void write_sled_words(const Record &record)
{
    const std::string start = label("start", record.number);
    const std::string cold_start = cold_label(record.number);

    for (size_t index = 0; index < record.sleds.size(); index++) {
        const Site &site = record.sleds[index];
        const int bits = site.kind | (site.form == SLED_FORM_RETURN ? SLED_WORD_RETURN_FORM : 0) |
                         (site.in_cold_part ? SLED_WORD_IN_COLD_PART : 0);
        /* The label of a return is past that instruction's one byte. */
        const char *back = site.form == SLED_FORM_RETURN ? "-1" : "";

        fprintf(asm_out_file, "\t.long (%s-%s%s)*%d+%d\n", sled_label(record.number, index).c_str(),
                (site.in_cold_part ? cold_start : start).c_str(), back, 1 << SLED_WORD_OFFSET_SHIFT,
                bits);
    }
}

void write_fields(const Record &record, const std::string &names)
{
    const unsigned flags =
        record.flags | (names.find('\0') != std::string::npos ? SLED_RECORD_SHARED : 0);
    const size_t number = record.number;
    const bool has_cold_part = record.flags & SLED_RECORD_COLD_PART;
    const bool is_coroutine = record.flags & SLED_RECORD_COROUTINE;
    const size_t size = sizeof(sled_record) + (has_cold_part ? sizeof(sled_cold_part) : 0) +
                        record.sleds.size() * sizeof(uint32_t) + ROUND_UP(names.size() + 1, 4) +
                        (is_coroutine ? sizeof record.resume_index_offset : 0);

    fprintf(asm_out_file, "\t.long %#zx\n", SLED_MAP_VERSION | size << SLED_RECORD_SIZE_SHIFT);
    write_extent(label("start", number), label("end", number));
    fprintf(asm_out_file, "\t.long %u\n\t.short %zu\n\t.byte %s+%u, %u\n", record.frame_size,
            record.sleds.size(), label("state", number).c_str(), flags, record.argument);
    if (has_cold_part)
        write_extent(cold_label(number), label("cold_end", number));
    write_sled_words(record);
    fprintf(asm_out_file, "\t.string %s\n\t.balign 4\n", quoted(names).c_str());
    if (is_coroutine)
        fprintf(asm_out_file, "\t.long %u\n", record.resume_index_offset);
}

/* All but the last NUL. A name too long for the record's size field is left to the symbol table. */
std::string names_in_map(tree function)
{
    constexpr size_t max_length = size_t{15} << 20;
    const std::set<std::string> others = other_names(function);
    const char *name = linker_name(function);
    std::string names = options().names && strlen(name) <= max_length ? name : "";

    if (others.empty())
        return names;
    for (const std::string &other : others)
        if (options().names && names.size() + other.size() <= max_length)
            names += '\0' + other;
    return names + '\0';
}

} // namespace

std::string sled_label(size_t function, size_t index)
{
    return label("", function) + "_" + std::to_string(index);
}

std::string cold_label(size_t function)
{
    return label("cold", function);
}

void write_record(tree function, const Record &record)
{
    const size_t number = record.number;
    const std::string record_label = label("record", number);
    section *const resumed = in_section;
    const Placement placement = place_record(function);

    if (recorded.empty())
        write_markers();
    recorded.push_back(number);
    if (record.flags & SLED_RECORD_COLD_PART) {
        switch_to_section(unlikely_text_section());
        fprintf(asm_out_file, "%s:\n", label("cold_end", number).c_str());
        keep_record_alive(placement, cold_label(number), record_label);
    }
    switch_to_section(function_section(function));
    fprintf(asm_out_file, "%s:\n", label("end", number).c_str());
    keep_record_alive(placement, sled_label(number, 0), record_label);
    define_start(function, number);

    /* The flag ? joins the function's COMDAT group, if it has one. */
    fprintf(asm_out_file, "\t.pushsection %s,\"a?\",%%progbits,unique,%u\n\t.balign 4\n%s:\n",
            SLED_SECTION_RECORDS, placement.section_id, record_label.c_str());
    write_fields(record, names_in_map(function));
    fputs("\t.popsection\n", asm_out_file);
    if (resumed)
        switch_to_section(resumed);
}

void finish_map(const std::vector<uint8_t> &live_state)
{
    if (recorded.empty())
        write_markers();
    for (const size_t number : recorded)
        fprintf(asm_out_file, "\t.set %s, %u\n", label("state", number).c_str(),
                live_state[number]);
}

std::string descriptor_text()
{
    std::string text = "\t.short " + std::to_string(sizeof(sled_module_descriptor)) + ", " +
                       std::to_string(SLED_MODULE_VERSION) + "\n";

    for (size_t i = 0; i < SLED_COUNT(marker_sections); i++)
        text += "\t.long " + label("marker", i) + "-.\n";
    return text;
}

} // namespace sled
