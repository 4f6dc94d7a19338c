// Heads and lanes as they are stored: JSON in a text field, so that the console shows it plainly.
// Each record lists its members once, for both directions.
#include <boost/json/serialize.hpp>
#include <concepts>

#include "fetch/json_fields.h"
#include "store/google/ledger.h"

namespace tally::google {
namespace {

constexpr const char* kLogField = "log";
constexpr const char* kStateField = "state";

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void Members(Is<WriteLog> auto& log, auto&& member) {
  member("sequence", log.sequence);
  member("ids", log.ids);
}

void Members(Is<Summary> auto& summary, auto&& member) {
  member("total", summary.total);
  member("size", summary.size);
}

void Members(Is<Placement> auto& placement, auto&& member) {
  member("document", placement.document);
  member("field", placement.field);
  member("total_document", placement.total_document);
  member("create_documents", placement.create_documents);
}

void Members(Is<ChangedKeys> auto& changed, auto&& member) {
  member("keys", changed.keys);
  member("any", changed.any);
  member("bytes", changed.bytes);
}

void Members(Is<Posting> auto& posting, auto&& member) {
  member("generation", posting.generation);
  member("period", posting.period);
  member("added", posting.added);
  member("pending", posting.pending);
}

void Members(Is<LaneEntry> auto& entry, auto&& member) {
  member("sequence", entry.sequence);
  member("postings", entry.postings);
  member("changed", entry.changed);
}

void Members(Is<GenerationState> auto& state, auto&& member) {
  member("summary", state.summary);
  member("placement", state.placement);
  member("retired", state.retired);
  member("kept_until", state.kept_until);
  member("strangers", state.strangers);
  member("extension", state.extension);
  member("recounts", state.recounts);
  member("counted_until", state.counted_until);
  member("owes_recount", state.owes_recount);
  member("partly_counted", state.partly_counted);
}

void Members(Is<std::pair<Generation, GenerationState>> auto& item, auto&& member) {
  member("generation", item.first);
  member("state", item.second);
}

void Members(Is<News> auto& news, auto&& member) {
  member("number", news.number);
  member("time", news.time);
  member("changed", news.changed);
}

void Members(Is<Head> auto& head, auto&& member) {
  member("board", head.board);
  member("time", head.time);
  member("counted", head.counted);
  member("open_lanes", head.open_lanes);
  member("folded", head.folded);
  member("generations", head.generations);
  member("news", head.news);
  member("paused_until", head.paused_until);
  member("paused_by", head.paused_by);
}

// What a container holds, with a map's key made writable.
template <typename Container>
struct ItemOf {
  using Type = Container::value_type;
};
template <typename Key, typename Mapped>
struct ItemOf<std::map<Key, Mapped>> {
  using Type = std::pair<Key, Mapped>;
};

template <typename T>
boost::json::value ToStored(const T& value) {
  if constexpr (std::integral<T> || std::same_as<T, std::string>) {
    return boost::json::value(value);
  } else if constexpr (std::same_as<T, absl::Time>) {
    return absl::ToUnixMicros(value);
  } else if constexpr (std::same_as<T, std::optional<absl::Time>>) {
    return value ? ToStored(*value) : nullptr;
  } else if constexpr (std::ranges::range<T>) {
    boost::json::array items;
    for (const auto& item : value) items.push_back(ToStored<typename ItemOf<T>::Type>(item));
    return items;
  } else {
    boost::json::object members;
    Members(value, [&](const char* name, const auto& member) { members[name] = ToStored(member); });
    return members;
  }
}

// False if the JSON has another shape.
template <typename T>
bool FromStored(const boost::json::value& json, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = json == boost::json::value(true);
    return json.is_bool();
  } else if constexpr (std::integral<T>) {
    value = json.is_int64() ? static_cast<T>(json.get_int64()) : 0;
    return json.is_int64();
  } else if constexpr (std::same_as<T, std::string>) {
    value = TextOf(json);
    return json.is_string();
  } else if constexpr (std::same_as<T, absl::Time>) {
    value = absl::FromUnixMicros(json.is_int64() ? json.get_int64() : 0);
    return json.is_int64();
  } else if constexpr (std::same_as<T, std::optional<absl::Time>>) {
    return json.is_null() || FromStored(json, value.emplace());
  } else if constexpr (std::ranges::range<T>) {
    for (const boost::json::value& item : ItemsOf(json)) {
      typename ItemOf<T>::Type loaded{};
      if (!FromStored(item, loaded)) return false;
      value.insert(value.end(), std::move(loaded));
    }
    return json.is_array();
  } else {
    bool sound = true;
    Members(value, [&](const char* name, auto& member) {
      sound &= FromStored(Member(json, name), member);
    });
    return sound;
  }
}

absl::Status Damaged(const Document& document) {
  return Error(ErrorCode::kUnavailable,
               "Tally's own document {} has been altered; restore the database from a backup",
               document.path.ToString());
}

template <typename T>
absl::Status LoadField(const Document* document, const char* field, T& value) {
  if (document == nullptr || document->Find(field) == nullptr) return absl::OkStatus();
  return FromStored(ParseOrNull(document->Text(field)), value) ? absl::OkStatus()
                                                               : Damaged(*document);
}

template <typename T>
Value AsField(const T& value) {
  return Value::Text(serialize(ToStored(value))).Unindexed();
}

}  // namespace

absl::StatusOr<WriteLog> DecodeLog(const Document* document) {
  WriteLog log;
  TALLY_RETURN_IF_ERROR(LoadField(document, kLogField, log));
  return log;
}

absl::StatusOr<Head> DecodeHead(const Document* document) {
  Head head;
  TALLY_RETURN_IF_ERROR(LoadField(document, kStateField, head));
  TALLY_ASSIGN_OR_RETURN(head.log, DecodeLog(document));
  if (head.folded.size() < head.open_lanes) return Damaged(*document);
  return head;
}

absl::StatusOr<Lane> DecodeLane(const Document* document) {
  Lane lane;
  TALLY_RETURN_IF_ERROR(LoadField(document, kStateField, lane.entries));
  TALLY_ASSIGN_OR_RETURN(lane.log, DecodeLog(document));
  return lane;
}

Summary DecodePeriod(const Document* document) {
  if (document == nullptr) return {};
  return {document->Integer("total").value_or(0), document->Integer("size").value_or(0)};
}

void Encode(const WriteLog& log, Write& write) { write.fields[kLogField] = AsField(log); }

void Encode(const Head& head, Write& write) {
  Encode(head.log, write);
  write.fields[kStateField] = AsField(head);
  write.fields[kTimeField] = Value::Integer(absl::ToUnixMicros(head.time));
  write.fields[kBusyField] = Value::Integer(head.open_lanes > 0 || head.has_chores() ? 1 : 0);
}

void Encode(const Lane& lane, Write& write) {
  Encode(lane.log, write);
  write.fields[kStateField] = AsField(lane.entries);
}

void EncodePeriod(const Summary& summary, Write& write) {
  write.fields["total"] = Value::Integer(summary.total).Unindexed();
  write.fields["size"] = Value::Integer(summary.size).Unindexed();
}

}  // namespace tally::google
