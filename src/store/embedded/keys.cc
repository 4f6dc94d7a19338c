#include "store/embedded/keys.h"

#include <boost/endian/conversion.hpp>

namespace tally::embedded {
namespace {

constexpr std::size_t kNumberBytes = 8;

void AppendNumber(std::uint64_t number, std::string& key) {
  boost::endian::native_to_big_inplace(number);
  key.append(reinterpret_cast<const char*>(&number), kNumberBytes);
}

void AppendLife(std::string_view board, Generation generation, std::string& key) {
  AppendNumber(generation, key.append(board) += '\0');
}

std::string_view UpToZero(std::string_view text) { return text.substr(0, text.find('\0')); }

Generation GenerationIn(std::string_view life) {
  return life.size() > kNumberBytes ? ParseNumberKey(life.substr(life.size() - kNumberBytes)) : 0;
}

}  // namespace

std::string RowKey(char kind, std::string_view name, std::string_view rest) {
  std::string key;
  key.reserve(1 + name.size() + rest.size());
  (key += kind).append(name).append(rest);
  return key;
}

std::string LifeKey(std::string_view board, Generation generation) {
  std::string key;
  AppendLife(board, generation, key);
  return key;
}

std::string_view LifeIn(std::string_view key) {
  return key.substr(0, UpToZero(key).size() + 1 + kNumberBytes);
}

void AssignSetKey(const SetName& set, std::string& key) {
  key.clear();
  AppendLife(set.board, set.generation, key);
  key.append(set.period) += '\0';
}

std::string SetKey(const SetName& set) {
  std::string key;
  AssignSetKey(set, key);
  return key;
}

std::string_view PeriodIn(std::string_view set_key) {
  return UpToZero(set_key.substr(LifeIn(set_key).size()));
}

SetName ParseSetKey(std::string_view set_key) {
  return {.board = std::string(UpToZero(set_key)),
          .generation = GenerationIn(LifeIn(set_key)),
          .period = std::string(PeriodIn(set_key))};
}

std::string MarkKey(const MarkName& name) {
  std::string key;
  key.reserve(3 + name.board.size() + kNumberBytes + name.key.size() + name.subject.size());
  AppendLife(name.board, name.generation, key += static_cast<char>(name.kind));
  (key.append(name.key) += '\0').append(name.subject);
  return key;
}

MarkName ParseMarkKey(std::string_view key) {
  const std::string_view life = LifeIn(key.substr(1));
  const std::string_view rest = key.substr(1 + life.size());
  return {.kind = static_cast<MarkKind>(key.front()),
          .board = std::string(UpToZero(life)),
          .generation = GenerationIn(life),
          .key = std::string(UpToZero(rest)),
          .subject = std::string(rest.substr(rest.find('\0') + 1))};
}

std::string NumberKey(std::uint64_t number) {
  std::string key;
  AppendNumber(number, key);
  return key;
}

std::uint64_t ParseNumberKey(std::string_view key) {
  std::uint64_t number = 0;
  key.copy(reinterpret_cast<char*>(&number), kNumberBytes);
  return boost::endian::big_to_native(number);
}

std::string KeyAfterAll(std::string_view prefix) {
  std::string key(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (key.empty()) return std::string(kNumberBytes, '\xFF');
  ++key.back();
  return key;
}

}  // namespace tally::embedded
