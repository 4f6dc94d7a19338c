#include "store/postgres/statement.h"

#include <endian.h>
#include <libpq-fe.h>

#include <array>
#include <bit>

namespace tally::postgres {
namespace {

struct TypeOids {
  Oid element;
  Oid array;
};

// Fixed in PostgreSQL's catalog, and in the order of Type.
constexpr std::array<TypeOids, 4> kTypeOids = {{{20, 1016}, {25, 1009}, {17, 1001}, {27, 1010}}};
constexpr std::size_t kArrayHeaderBytes = 20;
constexpr std::size_t kRowAddressBytes = 6;

TypeOids OidsOf(Type type) { return kTypeOids[static_cast<std::size_t>(type)]; }

void AppendBigEndian(std::string& out, std::uint64_t number, std::size_t width) {
  const auto bytes = std::bit_cast<std::array<char, 8>>(htobe64(number));
  out.append(bytes.end() - width, width);
}

}  // namespace

Parameter::Parameter(std::int64_t number) : oid_(OidsOf(Type::kBigint).element) {
  AppendBigEndian(bytes_, number, sizeof number);
}

Parameter::Parameter(std::string text) : Parameter(OidsOf(Type::kText).element, std::move(text)) {}

Array::Array(Type type) : type_(type), bytes_(kArrayHeaderBytes, '\0') {}

void Array::Add(std::int64_t number) {
  const std::size_t width = type_ == Type::kRowAddress ? kRowAddressBytes : sizeof number;
  AppendBigEndian(bytes_, width, 4);
  AppendBigEndian(bytes_, number, width);
  ++size_;
}

void Array::Add(std::string_view bytes) {
  AppendBigEndian(bytes_, bytes.size(), 4);
  bytes_ += bytes;
  ++size_;
}

Parameter Array::Take() {
  // One dimension, no nulls, the type of the elements, their number, and the first index.
  std::string header;
  for (const std::int64_t field :
       std::array<std::int64_t, 5>{1, 0, OidsOf(type_).element, size_, 1}) {
    AppendBigEndian(header, field, 4);
  }
  bytes_.replace(0, header.size(), header);
  return {OidsOf(type_).array, std::move(bytes_)};
}

std::int64_t Row::Number(int column) const {
  std::uint64_t number = 0;
  for (const char byte : Text(column)) number = number << 8U | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(number);
}

std::string_view Row::Text(int column) const {
  return {PQgetvalue(result_, index_, column),
          static_cast<std::size_t>(PQgetlength(result_, index_, column))};
}

}  // namespace tally::postgres
