#pragma once

// Finding a broker that answers among addresses of which some may be dead or frozen.

#include <functional>
#include <string>
#include <vector>

#include "cluster/sys/socket.h"

namespace regent {

/// What an answer is worth. A `full` one wins at once, and a lesser one only if no better comes
/// soon after.
enum class AnswerRank { least, partial, full };

/// Tries the address with this index. Each call is on a thread of its own.
using AddressTrial = std::function<Result<AnswerRank>(std::size_t at, const Deadline& deadline)>;

/// Tries the addresses in order, without waiting long for one before adding the next, and gives
/// the winner's index. Every trial has ended by then. The addresses are printable, for the error.
Result<std::size_t> race_addresses(const std::vector<std::string>& addresses, Duration timeout,
                                   const AddressTrial& trial);

}  // namespace regent
