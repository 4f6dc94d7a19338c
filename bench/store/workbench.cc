#include "workbench.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/window.h"

namespace tally::bench {
namespace {

constexpr std::size_t kDigits = 12;
constexpr std::uint64_t kLargePrime = 2'654'435'761;

std::uint64_t Mix(std::uint64_t number) {
  const std::uint64_t spread = number * 0x9E3779B97F4A7C15U;
  const __uint128_t product = __uint128_t{spread} * (number ^ 0xD6E8FEB86659FD93U);
  return static_cast<std::uint64_t>(product >> 64U ^ product);
}

template <std::uint64_t kBase>
void WriteDigits(std::uint64_t number, char* out) {
  for (std::size_t i = kDigits; i-- > 0; number /= kBase)
    out[i] = "0123456789abcdef"[number % kBase];
}

}  // namespace

Workbench::Workbench(const Shape& shape) : shape_(shape), drawn_(shape.keys) {
  for (std::uint32_t board = 0; board < shape.boards; ++board) {
    sets_.push_back({.board = fmt::format("board-{}", board), .generation = board + 1});
  }
  if (shape.windows) {
    const absl::CivilDay today = absl::ToCivilDay(absl::Now(), absl::UTCTimeZone());
    for (const auto unit : {Window::Unit::kDay, Window::Unit::kWeek}) {
      sets_.push_back({set().board, set().generation, PeriodOf(unit, today)});
    }
  }
  Open();
}

void Workbench::Open() { store_ = directory_.Open(embedded::Tuning{}).value(); }

std::uint64_t Workbench::Random() { return Mix(++draws_); }

std::span<const std::uint64_t> Workbench::NextKeys(bool ascending) {
  keys_.clear();
  for (; keys_.size() < kBatchItems && next_key_ < shape_.keys; ++next_key_) {
    keys_.push_back(ascending ? next_key_ : next_key_ * kLargePrime % shape_.keys);
  }
  return keys_;
}

std::span<const std::uint64_t> Workbench::RandomKeys() {
  keys_.clear();
  const double span = std::log(static_cast<double>(shape_.keys));
  for (std::size_t i = 0; i < kBatchItems; ++i) {
    std::uint64_t key = Random();
    if (shape_.zipf) {
      key = static_cast<std::uint64_t>(std::exp(std::ldexp(key, -64) * span)) * kLargePrime;
    }
    key %= shape_.keys;
    if (!drawn_[key]) keys_.push_back(key);
    drawn_[key] = true;
  }
  for (const std::uint64_t key : keys_) drawn_[key] = false;
  return keys_;
}

std::span<CounterRead> Workbench::ReadsOf(std::span<const std::uint64_t> keys) {
  const std::size_t length = shape_.prefix.size() + kDigits;
  key_bytes_.resize(keys.size() * length);
  reads_.clear();
  char* out = key_bytes_.data();
  for (const std::uint64_t number : keys) {
    char* const digits = std::ranges::copy(shape_.prefix, out).out;
    shape_.hashed ? WriteDigits<16>(Mix(number), digits) : WriteDigits<10>(number, digits);
    for (std::size_t set = number % shape_.boards; set < sets_.size(); set += shape_.boards) {
      reads_.push_back({static_cast<std::uint32_t>(set), {out, length}});
    }
    out += length;
  }
  return reads_;
}

void Workbench::Read(std::span<const std::uint64_t> keys) {
  TALLY_CHECK(store_->Read({.sets = sets_, .counters = ReadsOf(keys)}).ok());
}

void Workbench::Increment(std::span<const std::uint64_t> keys, bool likes) {
  const auto start = std::chrono::steady_clock::now();
  const std::span<CounterRead> reads = ReadsOf(keys);
  std::vector<MarkRead> gifts;
  for (const CounterRead& read : likes ? reads : reads.first(0)) {
    gifts.push_back({{MarkKind::kGift, set().board, set().generation, std::string(read.key),
                      fmt::format("{:016x}subjec", Random())}});
  }
  const std::unique_ptr<Transaction> transaction = store_->Begin({});
  TALLY_CHECK(transaction->Read({.sets = sets_, .counters = reads, .marks = gifts}).ok());

  batch_.sets = sets_;
  batch_.counters.clear();
  batch_.marks.clear();
  for (const CounterRead& read : reads) {
    const Count amount = 1 + static_cast<Count>(Random() % shape_.largest_amount);
    batch_.counters.push_back({read.set, CounterChange::Kind::kAdd, read.exists, read.key,
                               read.count, read.count + amount, read.hint});
  }
  for (MarkRead& gift : gifts) batch_.marks.push_back({std::move(gift.name), Mark{"a gift"}});
  TALLY_CHECK(transaction->Commit(batch_).outcome == Outcome::kApplied);
  longest_ = std::max<decltype(longest_)>(longest_, std::chrono::steady_clock::now() - start);
}

void Workbench::Fill() {
  while (!NextKeys().empty()) Increment(keys_);
}

void Workbench::Report(benchmark::State& state) const {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  state.counters["resident_MB"] = pages * getpagesize() / 1e6;
  state.counters["longest_ms"] = longest_.count();
}

}  // namespace tally::bench
