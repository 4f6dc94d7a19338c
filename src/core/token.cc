#include "core/token.h"

#include <array>

#include "core/json.h"
#include "core/key.h"

namespace tally {
namespace {

constexpr std::string_view kSecretPrefix = "tally_";
constexpr std::size_t kSecretSuffixBytes = 1 + 32;
constexpr auto kTokenRights = std::to_array({Right::kRead, Right::kIncrement, Right::kAdmin});

absl::StatusOr<Grants> GrantsFrom(const json::value* rights) {
  if (rights == nullptr || !rights->is_object() || rights->get_object().empty() ||
      rights->get_object().size() > kMaxItems) {
    return Error(ErrorCode::kInvalid,
                 R"(rights must name 1 to {} boards, or "*" for all, as in {{"likes": ["read"]}})",
                 kMaxItems);
  }
  Grants grants;
  for (const auto& member : rights->get_object()) {
    const std::string board = member.key();
    if (board != "*") TALLY_RETURN_IF_ERROR(CheckBoardName(board));
    TALLY_ASSIGN_OR_RETURN(grants[board],
                           json::RightsFrom("rights on " + board, member.value(), kTokenRights));
  }
  return grants;
}

json::object GrantsToJson(const Grants& grants) {
  json::object object;
  for (const auto& [board, rights] : grants) object[board] = json::ToJson(rights);
  return object;
}

}  // namespace

absl::StatusOr<Token> ParseToken(std::string_view json) {
  TALLY_ASSIGN_OR_RETURN(json::object object, json::ParseObject(json));
  for (const auto& member : object) {
    if (member.key() != "name" && member.key() != "rights") {
      return Error(ErrorCode::kInvalid, "unknown field {}; a token has a name and rights",
                   Quote(member.key()));
    }
  }
  Token token;
  TALLY_ASSIGN_OR_RETURN(token.name, json::Text("name", object["name"], kMaxKeyBytes));
  TALLY_RETURN_IF_ERROR(CheckTokenName(token.name));
  TALLY_ASSIGN_OR_RETURN(token.grants, GrantsFrom(object.if_contains("rights")));
  return token;
}

absl::Status CheckTokenName(std::string_view name) {
  // Without dots, no secret looks like a JSON Web Token.
  if (CheckBoardName(name).ok() && name.find_first_of(".:") == std::string_view::npos) {
    return absl::OkStatus();
  }
  return Error(ErrorCode::kInvalid,
               "{} is no token name: use 1 to {} letters, digits, _ and -, starting with a letter "
               "or digit",
               Quote(name), kMaxBoardNameBytes);
}

std::string MakeSecret(std::string_view name, std::uint64_t random, std::uint64_t more_random) {
  return fmt::format("{}{}_{:016x}{:016x}", kSecretPrefix, name, random, more_random);
}

std::string_view NameInSecret(std::string_view secret) {
  if (!secret.starts_with(kSecretPrefix) ||
      secret.size() <= kSecretPrefix.size() + kSecretSuffixBytes) {
    return {};
  }
  secret.remove_prefix(kSecretPrefix.size());
  secret.remove_suffix(kSecretSuffixBytes);
  return CheckTokenName(secret).ok() ? secret : std::string_view();
}

std::string EncodeToken(const Token& token) {
  json::object record;
  record["digest"] = token.secret_digest;
  record["rights"] = GrantsToJson(token.grants);
  return json::Serialize(record);
}

absl::StatusOr<Token> DecodeToken(std::string_view name, std::string_view value) {
  json::object record = json::ParseObject(value).value_or(json::object());
  absl::StatusOr<std::string> digest = json::Text("digest", record["digest"], kMaxKeyBytes);
  absl::StatusOr<Grants> grants = GrantsFrom(record.if_contains("rights"));
  if (!digest.ok() || !grants.ok()) {
    return Error(ErrorCode::kUnavailable,
                 "the record of token {} is damaged, or from a newer Tally", name);
  }
  return Token{std::string(name), *std::move(digest), *std::move(grants)};
}

MarkName TokenMarkName(std::string_view name) {
  return {.kind = MarkKind::kToken, .key = std::string(name)};
}

TokenInfo InfoOf(const Token& token) {
  return {.name = token.name, .rights_json = json::Serialize(GrantsToJson(token.grants))};
}

Rights RightsOn(const Grants& grants, std::string_view board) {
  Rights rights;
  for (const std::string_view name : {board, std::string_view("*")}) {
    if (const auto found = grants.find(name); found != grants.end()) rights.Add(found->second);
  }
  if (rights.Has(Right::kAdmin)) {
    rights.Add(Right::kRead);
    rights.Add(Right::kIncrement);
  }
  if (rights.Has(Right::kRead)) rights.Add(Right::kRank);
  return rights;
}

}  // namespace tally
