#pragma once

#include "admin/diagnose/command_writer.h"
#include "cli/framework/context.h"

namespace regent {

/// Kafka's lines for an election, in the words of the script that the command was called as.
std::string election_lines(const Elections& elections, ElectionType type, bool as_kafka,
                           bool preferred_script);

/// What a dry run would do; for an unclean one, the loss with each candidate.
std::string election_preview(const Elections& elections, const ElectLeaders& request);

/// "An unclean election of orders-0 loses at least 5 records." Empty if nothing would be elected.
std::string price_sentence(const Elections& elections, const ElectLeaders& request);

/// The `partitions` of schemas/elect.schema.json. Until it is `held`, `elected` is `would_elect`.
Json elections_json(const Elections& elections, const ElectLeaders& request, bool held);

}  // namespace regent
