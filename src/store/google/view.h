// Documents as of one moment, fetched in few round trips, and the writes that follow from them.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "store/google_api/database.h"

namespace tally::google {

class View {
 public:
  explicit View(Database& database, Moment moment = {}) : database_(database), moment_(moment) {}

  // Both take effect at the next Fetch. A path is fetched once, however often it is wanted.
  void Want(const Path& path);
  void WantChildren(const Path& parent, std::string collection);
  absl::Status Fetch();

  // Null if it does not exist.
  [[nodiscard]] const Document* Find(const Path& path) const;
  [[nodiscard]] std::vector<const Document*> Children(const Path& parent,
                                                      std::string collection) const;

  // Only after a fetch.
  [[nodiscard]] absl::Time time() const { return *moment_; }
  [[nodiscard]] Moment& moment() { return moment_; }
  // How long the document has been left alone: for ever, if it does not exist.
  [[nodiscard]] absl::Duration Age(const Path& path) const;

 private:
  Database& database_;
  Moment moment_;
  std::set<Path> asked_;
  std::vector<Path> paths_;
  std::vector<Query> queries_;
  std::map<Path, Document> documents_;
};

// One commit. Changes to one document, as when two boards share it, become one write.
class Writes {
 public:
  explicit Writes(const View& view) : view_(view) {}

  // Applied only if the document is still as the view shows it.
  Write& IfUnchanged(const Path& path);
  Write& IfExists(const Path& path);
  Write& Always(const Path& path);

  [[nodiscard]] std::vector<Write> Take();

 private:
  const View& view_;
  std::map<Path, Write> writes_;
};

}  // namespace tally::google
