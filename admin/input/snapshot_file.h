#pragma once

#include "admin/input/source_text.h"
#include "admin/snapshot/snapshot.h"

namespace regent {

/// What --snapshot takes: the JSON of `regent snapshot`, a plan, or the text of kafka-topics.sh
/// --describe. The last gives a snapshot whose `described` says what is uncertain.
Result<Snapshot> parse_snapshot_file(const SourceText& source);

}  // namespace regent
