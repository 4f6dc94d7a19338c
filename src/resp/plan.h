// The commands that make up one request: their operations, and how to answer each in its turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/request.h"
#include "resp/writer.h"

namespace tally::resp {

// One command's operations with their results.
struct Answer {
  std::span<const Operation> operations;
  std::span<const Result> results;
};

// Writes exactly one reply.
using Replier = void (*)(const Answer& answer, Writer& out);

class Plan {
 public:
  // A point to go back to.
  struct Extent {
    std::size_t operations = 0;
    std::size_t steps = 0;
    std::size_t known_bytes = 0;
    std::size_t range_items = 0;
    bool has_query = false;
  };

  explicit Plan(Request& request) : request_(request) {}

  // A command either adds operations and then names their replier...
  template <typename Action>
  Action& Add(std::string_view board, bool with_previous = false) {
    Operation& operation = request_.operations.emplace_back();
    operation.board = board;
    operation.with_previous = with_previous;
    return operation.action.emplace<Action>();
  }
  void ReplyWith(Replier replier) {
    steps_.push_back({.replier = replier,
                      .operations_end = static_cast<std::uint32_t>(request_.operations.size()),
                      .known_end = static_cast<std::uint32_t>(known_.size())});
  }
  // ... or writes its reply here, to be sent after those before it.
  Writer& reply() { return known_; }

  // The last operation is a query, which may list this many counters.
  void NoteQuery(std::size_t range_items) {
    has_query_ = true;
    range_items_ += range_items;
  }
  [[nodiscard]] bool has_query() const { return has_query_; }
  [[nodiscard]] std::size_t range_items() const { return range_items_; }
  [[nodiscard]] std::size_t operations() const { return request_.operations.size(); }

  // A copy that lives as long as the plan's operations.
  std::string_view Keep(std::string_view text) { return request_.Keep(text); }

  [[nodiscard]] Extent extent() const {
    return {operations(), steps_.size(), known_.size(), range_items_, has_query_};
  }
  void Truncate(const Extent& extent);

  // Writes every reply, once the request has its results, and starts afresh.
  void Finish(Writer& out);
  // Gives back the memory of an empty plan.
  void Release();

 private:
  struct Step {
    Replier replier = nullptr;
    std::uint32_t operations_end = 0;
    std::uint32_t known_end = 0;  // The known replies up to here come before this one.
  };

  Request& request_;
  std::vector<Step> steps_;
  Writer known_;
  std::size_t range_items_ = 0;
  bool has_query_ = false;
};

}  // namespace tally::resp
