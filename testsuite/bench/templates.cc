// A log analyser that leaves nearly all its work to the standard library's templates: regular
// expressions, variants, containers, function objects and sorting. The argument is how many rounds.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <regex>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace
{

using Value = std::variant<long, std::string, std::vector<long>>;
using Record = std::map<std::string, Value>;
using Records = std::vector<std::shared_ptr<Record>>;

template <typename... Cases> struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <typename... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

long weight_of(const Value &value)
{
    return std::visit(
        Overloaded{[](long number) { return number; },
                   [](const std::string &text) { return static_cast<long>(text.size()); },
                   [](const std::vector<long> &list) {
                       return std::accumulate(list.begin(), list.end(), 0L);
                   }},
        value);
}

Records parse(long round)
{
    static const std::regex form(R"((\w+) /item/(\d+) (\d+)ms)");
    Records records;

    for (long i = 0; i < 200; i++) {
        const std::string line = std::string(i % 3 ? "GET" : "PUT") + " /item/" +
                                 std::to_string((i + round) * 7919 % 1009) + " " +
                                 std::to_string(i * 31 % 97) + "ms";
        std::smatch parts;

        if (std::regex_match(line, parts, form))
            records.push_back(std::make_shared<Record>(
                Record{{"verb", parts.str(1)},
                       {"item", std::stol(parts.str(2))},
                       {"times", std::vector<long>(3, std::stol(parts.str(3)))}}));
    }
    return records;
}

template <typename Key>
long summarise(Records records, const std::function<Key(const Record &)> &key_of)
{
    std::unordered_map<Key, long> totals;

    std::stable_sort(records.begin(), records.end(), [&](const auto &one, const auto &other) {
        return key_of(*one) < key_of(*other);
    });
    for (const auto &record : records)
        for (const auto &[name, value] : *record)
            totals[key_of(*record)] += weight_of(value);
    return totals.at(key_of(*records.front()));
}

} // namespace

int main(int argc, char **argv)
{
    const long rounds = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
    long sum = 0;

    for (long round = 0; round < rounds; round++) {
        const Records records = parse(round);

        sum += summarise<long>(
            records, [](const Record &record) { return std::get<long>(record.at("item")); });
        sum += summarise<std::string>(
            records, [](const Record &record) { return std::get<std::string>(record.at("verb")); });
    }
    std::printf("%ld\n", sum);
}
