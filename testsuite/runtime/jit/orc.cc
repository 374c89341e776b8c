// Compares Sled's wire format with LLVM's own header, in both directions, on seeded random batches.
#include <llvm/ExecutionEngine/Orc/Shared/SimplePackedSerialization.h>

#include <llvm/ExecutionEngine/Orc/Shared/VTuneSharedStructs.h>

#include <cstdio>
#include <cstdlib>
#include <sled/jit.h>

using namespace llvm::orc;
using namespace llvm::orc::shared;

#define REQUIRE(claim) ((claim) ? (void)0 : (std::puts("false: " #claim), std::exit(1)))

namespace
{

uint64_t any()
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

uint32_t below(size_t end)
{
    return static_cast<uint32_t>((any() >> 32) % end);
}

VTuneMethodBatch random_batch()
{
    VTuneMethodBatch batch;

    batch.Strings.resize(below(5));
    for (std::string &string : batch.Strings)
        for (uint32_t left = below(20); left; left--)
            string += static_cast<char>(below(4) ? below(256) : 0);
    batch.Methods.resize(below(6));

    const size_t names = batch.Strings.size() + 1, count = batch.Methods.size();

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t later = below(count - i);

        batch.Methods[i] = {
            {},           ExecutorAddr(any()), any(),        any(),
            below(names), below(names),        below(names), later ? i + 1 + later : 0};
        for (uint32_t left = below(4); left; left--)
            batch.Methods[i].LineTable.emplace_back(any(), any());
    }
    return batch;
}

template <typename Tag, typename Value> std::string llvm_encode(const Value &value)
{
    std::string bytes(SPSArgList<Tag>::size(value), '\0');
    SPSOutputBuffer buffer(bytes.data(), bytes.size());

    REQUIRE(SPSArgList<Tag>::serialize(buffer, value));
    return bytes;
}

template <typename Tag, typename Value> Value llvm_decode(const std::string &bytes)
{
    SPSInputBuffer buffer(bytes.data(), bytes.size());
    Value value;

    REQUIRE(SPSArgList<Tag>::deserialize(buffer, value));
    return value;
}

void require_same(const sled_jit_batch &ours, const VTuneMethodBatch &theirs)
{
    REQUIRE(ours.method_count == theirs.Methods.size());
    REQUIRE(ours.string_count == theirs.Strings.size());
    for (size_t i = 0; i < ours.string_count; i++)
        REQUIRE(std::string(ours.strings[i], ours.string_lengths[i] + 1) ==
                theirs.Strings[i] + '\0');
    for (size_t i = 0; i < ours.method_count; i++) {
        const sled_jit_method &a = *sled_jit_method_at(&ours, i);
        const VTuneMethodInfo &b = theirs.Methods[i];

        REQUIRE(a.id == b.MethodID && a.address == b.LoadAddr.getValue());
        REQUIRE(a.code_size == b.LoadSize && a.name == b.NameSI && a.parent == b.ParentMI);
        REQUIRE(a.class_file == b.ClassFileSI && a.source_file == b.SourceFileSI);
        REQUIRE(a.line_count == b.LineTable.size());
        for (size_t j = 0; j < a.line_count; j++)
            REQUIRE(std::make_pair(a.lines[j].end, a.lines[j].line) == b.LineTable[j]);
    }
}

void compare_batch()
{
    const VTuneMethodBatch theirs = random_batch();
    const std::string bytes = llvm_encode<SPSVTuneMethodBatch>(theirs);
    sled_jit_batch *ours = sled_jit_decode(bytes.data(), bytes.size(), nullptr);
    std::string again(bytes.size(), '?');
    const long size = static_cast<long>(bytes.size());
    sled_jit_error error;

    REQUIRE(ours);
    require_same(*ours, theirs);
    REQUIRE(sled_jit_encode(ours, again.data(), again.size() - 1, nullptr) == size);
    REQUIRE(again == std::string(bytes.size(), '?'));
    REQUIRE(sled_jit_encode(ours, again.data(), again.size(), nullptr) == size);
    REQUIRE(again == bytes);
    require_same(*ours, llvm_decode<SPSVTuneMethodBatch, VTuneMethodBatch>(again));
    sled_jit_free(ours);
    for (size_t cut = 0; cut < bytes.size(); cut++)
        REQUIRE(!sled_jit_decode(bytes.data(), cut, &error) && !strncmp(error.text, "trunc", 5));
}

void compare_unloads()
{
    VTuneUnloadedMethodIDs theirs;
    sled_jit_range ours[4];
    sled_jit_error error;

    for (uint32_t left = below(5); left; left--)
        theirs.emplace_back(any(), any());

    const std::string bytes = llvm_encode<SPSVTuneUnloadedMethodIDs>(theirs);
    std::string again(bytes.size(), '?');

    REQUIRE(sled_jit_decode_unloads(bytes.data(), bytes.size(), ours, 4, nullptr) ==
            static_cast<long>(theirs.size()));
    for (size_t i = 0; i < theirs.size(); i++)
        REQUIRE(std::make_pair(ours[i].first, ours[i].count) == theirs[i]);
    REQUIRE(sled_jit_encode_unloads(ours, theirs.size(), again.data(), again.size(), nullptr) ==
            static_cast<long>(bytes.size()));
    REQUIRE(again == bytes);
    REQUIRE((llvm_decode<SPSVTuneUnloadedMethodIDs, VTuneUnloadedMethodIDs>(again) == theirs));
    for (size_t cut = 0; cut < bytes.size(); cut++)
        REQUIRE(sled_jit_decode_unloads(bytes.data(), cut, ours, 4, &error) == -1);
}

} // namespace

int main()
{
    for (int round = 0; round < 500; round++) {
        compare_batch();
        compare_unloads();
    }
}
