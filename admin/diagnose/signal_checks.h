#pragma once

// What the checks of a snapshot's signals share. Not for use outside this folder.

#include "admin/diagnose/examination.h"
#include "admin/snapshot/signals.h"

namespace regent {

/// The signals, after listing their gaps of this kind as checks not made. Null if there are none.
const Signals* signals_for(Examination& exam, FindingCode code, SignalKind kind);

/// The time of the snapshot by the cluster's clock. Call it only if signals_for() gave some.
WallTime cluster_time(const Examination& exam);

/// A broker's whole-number setting, where it differs from the built-in default.
std::optional<std::int64_t> broker_number(const Examination& exam, BrokerId id,
                                          const std::string& key);

/// A topic's settings as the first of its brokers that is up has them.
TopicSettings settings_of(const Examination& exam, const Topic& topic);

/// A finding offers a command for no more topics than this.
inline constexpr std::size_t most_topic_remedies = 20;

}  // namespace regent
