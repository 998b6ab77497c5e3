#pragma once

// `regent transactions`. Its queries are apart from its views, since kafka-transactions.sh has
// others.

#include "admin/records/documents.h"
#include "cli/framework/context.h"

namespace regent {

Command transactions_command();

namespace transaction_flags {
using RequiredIntegerFlag = Flag<std::int32_t, FlagType::integer, Occurs::required>;
constexpr TextFlag duration_filter{"--duration-filter", "DURATION",
                                   "Only those begun longer ago, as in 5m, or in milliseconds"};
constexpr TextFlag id_pattern{"--transactional-id-pattern", "REGEX", "Only the ids that match"};
constexpr RequiredTextFlag id{"--transactional-id", "ID", "The producer's transactional.id"};
constexpr RequiredTextFlag id_to_end{"--transactionalId", "ID", "The producer's transactional.id"};
constexpr RequiredTextFlag topic{"--topic", "T", "The topic"};
constexpr RequiredIntegerFlag partition{"--partition", "N", "The partition"};
constexpr IntegerFlag only_partition{"--partition", "N", "Only this partition of --topic"};
constexpr BrokerFlag broker_id{"--broker-id", "N", "Ask this broker's replicas, not the leaders"};
constexpr IntegerFlag idle_minutes{"--max-transaction-timeout", "MINUTES",
                                   "Only those not written to for longer than this"};
constexpr TextFlag start_offset{"--start-offset", "OFFSET", "Where the transaction begins"};
constexpr TextFlag producer_id{"--producer-id", "ID", "Its producer, in place of --start-offset"};
constexpr IntegerFlag producer_epoch{"--producer-epoch", "N", "Refuse unless it has this epoch"};
constexpr TextFlag coordinator_epoch{"--coordinator-epoch", "N",
                                     "Has no effect: the partition's own is used"};
}  // namespace transaction_flags

Result<TransactionList> listed_transactions(Context& context);
Result<TransactionRecord> named_transaction(Context& context);
Result<std::vector<ActiveProducer>> named_partitions_producers(Context& context);

struct HangingTransactions {
  std::vector<OpenTransaction> found;
  std::vector<Error> gaps;  ///< Partitions not searched, and transactions that may be hanging.
};
/// `default_idle` applies without --max-transaction-timeout.
Result<HangingTransactions> hanging_transactions(Context& context,
                                                 std::optional<Duration> default_idle);

/// Kafka's script prints nothing when it has ended a transaction.
enum class EndingOutput { printed, silent };
Result<ExitCode> run_abort(Context& context, EndingOutput output);
Result<ExitCode> run_force_termination(Context& context, EndingOutput output);

}  // namespace regent
