#include "store/embedded/torn_tail.h"

#include <rocksdb/file_checksum.h>

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "store/embedded/directory.h"

namespace tally::embedded {
namespace {

// A log is a run of blocks, and a write is one or more fragments that each stay inside a block. A
// fragment's header holds a checksum (4 bytes), a length (2) and a type (1).
constexpr std::size_t kLogBlockBytes = 32768;
constexpr std::size_t kFragmentHeaderBytes = 7;
enum FragmentType : std::uint8_t { kWhole = 1, kFirstPart = 2, kMiddlePart = 3, kLastPart = 4 };

struct Fragment {
  std::uint8_t type;
  std::size_t end;
};

const unsigned char* Unsigned(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}

std::uint32_t MaskedChecksum(std::string_view bytes) {
  const auto crc = rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator({});
  crc->Update(bytes.data(), bytes.size());
  crc->Finalize();
  return std::rotr(boost::endian::load_big_u32(Unsigned(crc->GetChecksum().data())), 15) +
         0xA282EAD8U;
}

std::optional<Fragment> FragmentAt(std::string_view log, std::size_t at) {
  const std::string_view block = log.substr(at, kLogBlockBytes - at % kLogBlockBytes);
  if (block.size() < kFragmentHeaderBytes) return std::nullopt;
  const unsigned char* const header = Unsigned(&block.front());
  const std::size_t length = boost::endian::load_little_u16(header + 4);
  const std::uint8_t type = header[6];
  if (type < kWhole || type > kLastPart || kFragmentHeaderBytes + length > block.size() ||
      MaskedChecksum(block.substr(6, 1 + length)) != boost::endian::load_little_u32(header)) {
    return std::nullopt;
  }
  return Fragment{type, at + kFragmentHeaderBytes + length};
}

struct LogReport {
  std::size_t whole_bytes = 0;  // Up to the end of the last write before any flaw.
  bool only_zeros_follow = false;
  bool write_after_flaw = false;
};

LogReport Inspect(std::string_view log) {
  LogReport report;
  std::size_t at = 0;
  while (const std::optional<Fragment> fragment = FragmentAt(log, at)) {
    at = fragment->end;
    if (fragment->type == kWhole || fragment->type == kLastPart) report.whole_bytes = at;
    const std::size_t rest_of_block = kLogBlockBytes - at % kLogBlockBytes;
    if (rest_of_block < kFragmentHeaderBytes) at = std::min(at + rest_of_block, log.size());
  }
  report.only_zeros_follow = log.find_first_not_of('\0', report.whole_bytes) == log.npos;
  // The flaw may be in a length, so the next fragment could begin at any byte.
  for (; at < log.size() && !report.write_after_flaw; ++at) {
    const std::optional<Fragment> fragment = FragmentAt(log, at);
    report.write_after_flaw = fragment && fragment->type <= kFirstPart;
  }
  return report;
}

LogReport InspectFile(const std::filesystem::path& path) {
  std::string log(std::filesystem::file_size(path), '\0');
  std::ifstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file.read(log.data(), std::ssize(log));
  return Inspect(log);
}

}  // namespace

absl::Status CutTornTail(const std::filesystem::path& database) try {
  std::map<std::uint64_t, std::filesystem::path> logs;  // Oldest first.
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(database)) {
    if (path.extension() == ".log") logs[std::strtoull(path.stem().c_str(), nullptr, 10)] = path;
  }
  if (logs.empty()) {
    return Error(ErrorCode::kUnavailable,
                 "{} has lost its *.log files, which hold the latest writes; put them back, or "
                 "restore a backup into a new directory",
                 database.string());
  }
  std::erase_if(logs, [](const auto& log) { return std::filesystem::is_empty(log.second); });
  std::map<std::filesystem::path, std::size_t> cuts;
  for (const auto& [number, path] : logs) {
    const LogReport report = InspectFile(path);
    if (report.whole_bytes == std::filesystem::file_size(path)) continue;
    if (report.write_after_flaw || (number != logs.rbegin()->first && !report.only_zeros_follow)) {
      return Error(ErrorCode::kUnavailable,
                   "{} is damaged after byte {}, and later writes follow; restore a backup into a "
                   "new directory",
                   path.string(), report.whole_bytes);
    }
    cuts.emplace(path, report.whole_bytes);
  }
  for (const auto& [path, size] : cuts) {
    std::filesystem::resize_file(path, size);
    TALLY_RETURN_IF_ERROR(SyncPath(path));
  }
  return absl::OkStatus();
} catch (const std::exception& error) {
  return Error(ErrorCode::kUnavailable, "cannot check the logs in {}: {}", database.string(),
               error.what());
}

}  // namespace tally::embedded
