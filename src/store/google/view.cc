#include "store/google/view.h"

#include <utility>

namespace tally::google {

void View::Want(const Path& path) {
  if (asked_.insert(path).second) paths_.push_back(path);
}

void View::WantChildren(const Path& parent, std::string collection) {
  if (asked_.insert(parent.Child(collection, "")).second) {
    queries_.push_back({.from = {parent, std::move(collection)}});
  }
}

absl::Status View::Fetch() {
  TALLY_ASSIGN_OR_RETURN(auto found, database_.Get(paths_, moment_));
  TALLY_ASSIGN_OR_RETURN(auto lists, database_.Run(queries_, moment_));
  paths_.clear();
  queries_.clear();
  lists.push_back(std::move(found));
  for (std::vector<Document>& list : lists) {
    for (Document& document : list)
      documents_.try_emplace(Path(document.path), std::move(document));
  }
  return absl::OkStatus();
}

const Document* View::Find(const Path& path) const {
  const auto found = documents_.find(path);
  return found == documents_.end() ? nullptr : &found->second;
}

std::vector<const Document*> View::Children(const Path& parent, std::string collection) const {
  std::vector<const Document*> children;
  const auto end = documents_.lower_bound(parent.Child(collection + '\0', ""));
  for (auto at = documents_.lower_bound(parent.Child(std::move(collection), "")); at != end; ++at) {
    if (at->first.steps.size() == parent.steps.size() + 1) children.push_back(&at->second);
  }
  return children;
}

absl::Duration View::Age(const Path& path) const {
  const Document* document = Find(path);
  return document == nullptr ? absl::InfiniteDuration() : time() - document->updated;
}

Write& Writes::IfUnchanged(const Path& path) {
  Write& write = Always(path);
  const Document* document = view_.Find(path);
  write.guard = document == nullptr ? Write::Guard::kMissing : Write::Guard::kVersion;
  if (document != nullptr) write.version = document->version;
  return write;
}

Write& Writes::IfExists(const Path& path) {
  Write& write = Always(path);
  if (write.guard == Write::Guard::kNone) write.guard = Write::Guard::kExists;
  return write;
}

Write& Writes::Always(const Path& path) {
  return writes_.try_emplace(path, Write{.path = path}).first->second;
}

std::vector<Write> Writes::Take() {
  std::vector<Write> writes;
  writes.reserve(writes_.size());
  for (auto& [path, write] : std::exchange(writes_, {})) writes.push_back(std::move(write));
  return writes;
}

}  // namespace tally::google
