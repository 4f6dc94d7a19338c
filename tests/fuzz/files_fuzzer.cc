// Files to import and backups to restore: any bytes crash nothing.
#include <boost/json/parse.hpp>
#include <cstdint>

#include "transfer/backup_format.h"
#include "transfer/read_rows.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace transfer = tally::transfer;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto take = [](const auto& /*anything*/) { return absl::OkStatus(); };
  transfer::ReadRows(text, {}, take).IgnoreError();

  transfer::BackupVerifier verifier;
  if (verifier.Feed(text, take).ok()) verifier.Finish().IgnoreError();
  boost::system::error_code error;
  transfer::ParseRecord(boost::json::parse(text, error)).IgnoreError();
  return 0;
}
