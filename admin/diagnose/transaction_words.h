#pragma once

// What findings and commands both say of an open transaction. The text is not yet printable.

#include "admin/snapshot/signals.h"

namespace regent {

/// "transaction 'billing-1'", or "a transaction of producer 7" if no coordinator has it as current.
std::string name_transaction(const OpenTransaction& transaction);
/// A clause, for one that is hanging.
std::string why_it_hangs(const OpenTransaction& transaction);
/// "drops at most 3 records, which were never committed", and any fence.
std::string price_of_abort(const OpenTransaction& transaction);
/// The words after "regent" that abort it.
std::string abort_words(const OpenTransaction& transaction);

}  // namespace regent
