#include "server/stores.h"

#include <algorithm>
#include <array>

#include "core/key.h"
#include "store/embedded/open.h"
#include "store/google/open.h"
#include "store/postgres/open.h"

namespace tally {
namespace {

constexpr auto kStoreKinds = std::to_array<StoreKind>({
    {"", "embedded", OpenEmbeddedStore},
    {"postgres", "PostgreSQL", OpenPostgresStore},
    {"postgresql", "PostgreSQL", OpenPostgresStore},
    {"firestore", "Firestore", OpenGoogleStore},
    {"datastore", "Datastore", OpenGoogleStore},
});

}  // namespace

absl::StatusOr<StoreKind> KindOfStore(std::string_view location) {
  const std::size_t end = location.find("://");
  const std::string_view scheme = end == std::string_view::npos ? "" : location.substr(0, end);
  const auto* kind = std::ranges::find(kStoreKinds, scheme, &StoreKind::scheme);
  if (kind != kStoreKinds.end() && end != 0 && !location.empty()) return *kind;
  // The rest of it may hold a password.
  return Error(ErrorCode::kInvalid,
               "--store must be a directory, or begin with postgres://, firestore:// or "
               "datastore://, not {}",
               Quote(scheme));
}

}  // namespace tally
