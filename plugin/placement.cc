/* Each code section has a section of records, and a relocation that points at it. So code keeps
   its records through --gc-sections, never the reverse, and --icf cannot put one sled in two. */
#include "placement.h"

#include "attributes.h"
#include "target/target.h"

namespace sled
{
namespace
{

/* The assembler's time is quadratic in the number of sections with one name, and in sections times
   .reloc directives. Past this many, code sections share their section of records where they can,
   and refer to it with an instruction that never runs. */
constexpr unsigned max_exact_sections = 4096;
constexpr unsigned sharers_past_that = 32;

unsigned last_id;
std::map<const section *, unsigned> ids_by_code;
std::set<std::pair<const section *, unsigned>> references;

unsigned id_for_new_code_section()
{
    static unsigned shared_id;
    static unsigned sharers;

    if (last_id < max_exact_sections)
        return ++last_id;
    if (sharers++ % sharers_past_that == 0)
        shared_id = ++last_id;
    return shared_id;
}

} // namespace

Placement place_record(tree function)
{
    const section *code = function_section(function);

    /* To the assembler these are sections of their own, even where they share a name. */
    if ((code->common.flags & SECTION_LINKONCE) || has_attribute(function, "retain"))
        return {++last_id};

    unsigned &id = ids_by_code[code];
    if (id == 0)
        id = id_for_new_code_section();
    return {id};
}

void keep_record_alive(Placement placement, const std::string &code, const std::string &record)
{
    if (!references.emplace(in_section, placement.section_id).second)
        return;
    if (placement.section_id <= max_exact_sections)
        fprintf(asm_out_file, "\t.reloc %s, %s, %s\n", code.c_str(), target::null_relocation(),
                record.c_str());
    else
        fprintf(asm_out_file, "\t%s\n", target::nop_referring_to(record).c_str());
}

} // namespace sled
