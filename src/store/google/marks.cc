#include "store/google/marks.h"

#include <algorithm>
#include <charconv>

#include "core/digest.h"
#include "store/google/draft.h"

namespace tally::google {
namespace {

constexpr const char* kSubjectField = "subject";
constexpr const char* kValueField = "value";
constexpr const char* kExpiryField = "expiry";
constexpr std::size_t kMarksPerStep = 1000;

// An index on a value that only rises takes 500 writes a second, so each expiry follows a bucket.
constexpr unsigned kExpiryBuckets = 16;
constexpr std::size_t kBucketBytes = 3;

Value ExpiryValue(std::uint64_t bucket, std::int64_t seconds) {
  return Value::Text(fmt::format("{:02} {:019}", bucket % kExpiryBuckets, seconds));
}

}  // namespace

Path MarkPath(const Layout& layout, const MarkName& name) {
  const Collection marks = layout.Marks(name.kind, name.board, name.generation);
  if (name.kind == MarkKind::kBoard) return marks.At(name.board);
  return marks.At("m" + Digest({name.key, "\n", name.subject}));
}

std::optional<Mark> DecodeMark(const Document* document) {
  if (document == nullptr) return std::nullopt;
  Mark mark = {.value = std::string(document->Text(kValueField))};
  if (const std::string_view expiry = document->Text(kExpiryField); expiry.size() > kBucketBytes) {
    std::from_chars(expiry.data() + kBucketBytes, expiry.data() + expiry.size(), mark.expires_at);
  }
  return mark;
}

void WriteMark(const Layout& layout, const MarkChange& change, const View& view, Writes& writes) {
  const Path path = MarkPath(layout, change.name);
  if (!change.mark) {
    if (view.Find(path) != nullptr) writes.IfUnchanged(path).remove = true;
    return;
  }
  auto& fields = writes.IfUnchanged(path).fields;
  fields[kValueField] = Value::Bytes(change.mark->value);
  // Only gifts are looked up by either.
  const bool indexed = change.name.kind == MarkKind::kGift;
  for (const auto& [field, text] :
       {std::pair(kKeyField, &change.name.key), std::pair(kSubjectField, &change.name.subject)}) {
    if (!text->empty()) fields[field] = Value{Value::Type::kText, 0, *text, indexed};
  }
  fields[kExpiryField] = std::nullopt;
  if (change.mark->expires_at != 0) {
    fields[kExpiryField] =
        ExpiryValue(std::hash<std::string>()(path.steps.back().id), change.mark->expires_at);
  }
}

absl::StatusOr<MarkPage> ScanMarksAt(const Context& context, const MarkQuery& query,
                                     Moment& moment) {
  Query scan = {.from = context.layout.Marks(query.kind, query.board, query.generation),
                .limit = std::clamp<std::size_t>(query.limit, 1, kMarksPerStep)};
  if (!query.key.empty()) scan.filters.push_back({kKeyField, {}, Value::Text(query.key)});
  if (!query.subject.empty()) {
    scan.filters.push_back({kSubjectField, {}, Value::Text(query.subject)});
  }
  if (!query.cursor.empty()) scan.after = Cursor{.path = scan.from.At(query.cursor)};
  TALLY_ASSIGN_OR_RETURN(const std::vector<Document> documents, context.database.Run(scan, moment));

  MarkPage page;
  for (const Document& document : documents) {
    MarkName name = {.kind = query.kind,
                     .key = std::string(document.Text(kKeyField)),
                     .subject = std::string(document.Text(kSubjectField))};
    if (query.kind == MarkKind::kBoard) {
      name.board = document.path.steps.back().id;
    } else if (query.kind != MarkKind::kToken) {
      name.board = query.board;
      name.generation = query.generation;
    }
    page.marks.push_back({std::move(name), *DecodeMark(&document)});
  }
  if (documents.size() == scan.limit) page.cursor = documents.back().path.steps.back().id;
  return page;
}

absl::StatusOr<bool> SweepMarks(const Context& context, const MarkName& like) {
  // Long enough that no server's clock still takes the mark for current.
  constexpr absl::Duration kGrace = absl::Minutes(10);
  const std::uint64_t bucket = context.environment.random();
  const std::int64_t cutoff = absl::ToUnixSeconds(context.environment.now() - kGrace);
  const Query query = {.from = context.layout.Marks(like.kind, like.board, like.generation),
                       .filters = {{kExpiryField, Filter::Is::kAtLeast, ExpiryValue(bucket, 0)},
                                   {kExpiryField, Filter::Is::kLess, ExpiryValue(bucket, cutoff)}},
                       .order = kExpiryField,
                       .distinct = true,
                       .limit = kMarksPerStep};
  Moment moment;
  TALLY_ASSIGN_OR_RETURN(const std::vector<Document> expired, context.database.Run(query, moment));
  if (expired.empty()) return false;
  std::vector<Write> writes;
  writes.reserve(expired.size());
  for (const Document& mark : expired) {
    writes.push_back({mark.path, Write::Guard::kVersion, mark.version, {}, true});
  }
  TALLY_RETURN_IF_ERROR(AsStatus(context.database.Commit(writes)));
  return true;
}

}  // namespace tally::google
