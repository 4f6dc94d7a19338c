// The keys of the database's rows, as docs/storage-format.md lists them.
//
// A *life* is a board's name, a zero byte and a generation. Every row of a generation has it right
// after the row's kind, so a few ranges hold them all. A *set key* is a life, a period and a zero.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/records.h"

namespace tally::embedded {

// The kinds of row in Family::kSets. Those in Family::kMarks are the values of MarkKind.
inline constexpr char kCheckpointRow = 'c';
inline constexpr char kHeaderRow = 'h';
inline constexpr char kPageRow = 'p';
inline constexpr char kRetirementRow = 'r';

std::string RowKey(char kind, std::string_view name = {}, std::string_view rest = {});

std::string LifeKey(std::string_view board, Generation generation);
// The life that a set key, or a row's key less its kind, begins with.
std::string_view LifeIn(std::string_view key);

// Replaces `key`, whose memory it reuses.
void AssignSetKey(const SetName& set, std::string& key);
std::string SetKey(const SetName& set);
std::string_view PeriodIn(std::string_view set_key);
SetName ParseSetKey(std::string_view set_key);

std::string MarkKey(const MarkName& name);
MarkName ParseMarkKey(std::string_view key);

// Sorts as the number does.
std::string NumberKey(std::uint64_t number);
std::uint64_t ParseNumberKey(std::string_view key);

// The least key that is greater than `key`, and than all that begin with `prefix`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }
std::string KeyAfterAll(std::string_view prefix);

}  // namespace tally::embedded
