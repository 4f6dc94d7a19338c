// The counting rules: one function for each operation. Each changes the workspace and fills in the
// step's result. If it fails, its caller rolls back whatever it had changed.
#pragma once

#include "core/step.h"

namespace tally {

// counting_rules.cc
absl::Status Apply(Step& step, const Increment& increment);
absl::Status Apply(Step& step, const Undo& undo);
absl::Status Apply(Step& step, const Once& once);

// key_rules.cc
absl::Status Apply(Step& step, const SetCount& set);
absl::Status Apply(Step& step, const DeleteKey& deletion);
absl::Status Apply(Step& step, const Merge& merge);
absl::Status Apply(Step& step, const EraseUser& erase);
absl::Status Apply(Step& step, const SettleGift& settle);
absl::Status Apply(Step& step, const FinishJob& finish);

// board_rules.cc
absl::Status Apply(Step& step, const ConfigureBoard& configure);
absl::Status Apply(Step& step, const ReadBoard& read);
absl::Status Apply(Step& step, const DeleteBoard& deletion);
absl::Status Apply(Step& step, const CreateToken& create);
absl::Status Apply(Step& step, const RevokeToken& revoke);
absl::Status Apply(Step& step, const PutCounter& put);
absl::Status Apply(Step& step, const PutMark& put);
absl::Status Apply(Step& step, const Retire& retire);

// reading_rules.cc
absl::Status Apply(Step& step, const ReadCount& read);
absl::Status Apply(Step& step, const ReadTotal& read);
absl::Status Apply(Step& step, const ReadHistory& read);
// These do only the point reads that the engine's queries start from.
absl::Status Apply(Step& step, const Rank& rank);  // `key`, `count` and `existed`.
absl::Status Apply(Step& step, const Range& range);
absl::Status Apply(Step& step, const IndexOf& index);  // `key`.

}  // namespace tally
