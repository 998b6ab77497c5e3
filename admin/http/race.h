#pragma once

// Finding a broker that answers among addresses of which some may be dead or frozen.

#include <functional>
#include <string>
#include <vector>

#include "cluster/sys/socket.h"

namespace regent {

/// How good an answer is. A `full` one wins at once; a lesser one wins only if no better one
/// follows soon.
enum class AnswerRank { least, partial, full };

/// Tries the address with this index. Each call is on a thread of its own.
using AddressTrial = std::function<Result<AnswerRank>(std::size_t at, const Deadline& deadline)>;

/// Tries the addresses in order with staggered starts, and returns the winner's index once every
/// trial has ended. The addresses must be printable, since the error quotes them. `stop` ends it
/// early.
Result<std::size_t> race_addresses(const std::vector<std::string>& addresses, Duration timeout,
                                   const AddressTrial& trial, const Interrupt* stop = nullptr);

}  // namespace regent
