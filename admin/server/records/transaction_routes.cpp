#include "admin/backend/partial_change.h"
#include "admin/server/records/route_table.h"

namespace regent {
namespace {

Status require_cluster_transactions(const RecordsCall& call) {
  return require_transactions(call.backend.identity().kind);
}

Result<HttpResponse> answer_transaction_listing(const RecordsCall& call,
                                                const ListTransactionsQuery& query) {
  REGENT_TRY(require_cluster_transactions(call));
  if (query.longer_than_ms.value_or(0ms) < 0ms) {
    return fail(ErrorCode::invalid_input, "longer_than_ms: expected 0 or more");
  }
  REGENT_ASSIGN(list, call.records.list_transactions(query));
  return json_response(transaction_list_json(std::move(list)));
}

Result<HttpResponse> answer_transaction_description(const RecordsCall& call,
                                                    const DescribeTransactionQuery& query) {
  REGENT_TRY(require_cluster_transactions(call));
  REGENT_ASSIGN(record, call.records.describe_transaction(query.transactional_id));
  return json_response(described_transaction_json(record));
}

Result<HttpResponse> answer_producers(const RecordsCall& call, const ProducersQuery& query) {
  REGENT_TRY(require_cluster_transactions(call));
  REGENT_TRY(existing_partitions(call.records, {{query.topic, {query.partition}}}));
  REGENT_ASSIGN(producers, call.records.producers({query.topic, query.partition}, query.broker));
  return json_response(producers_document(producers));
}

Result<HttpResponse> answer_open_transactions(const RecordsCall& call,
                                              const OpenTransactionsQuery& query) {
  REGENT_TRY(require_cluster_transactions(call));
  REGENT_ASSIGN(partitions,
                selected_partitions(call.records, query.topics, query.partitions, query.partial));
  if (query.broker && !query.partitions) {
    REGENT_ASSIGN(directory, call.records.topics(std::nullopt));
    if (!directory.replica_holders().contains(*query.broker) &&
        !contains(directory.live_brokers(), *query.broker)) {
      return fail(ErrorCode::unknown_broker, "there is no broker {}", *query.broker);
    }
    const TopicDirectory& known = directory;
    std::erase_if(partitions, [&](const TopicPartition& name) {
      return known.check(name) &&
             !contains(known.entries().at(name.topic).partitions[name.partition].replicas,
                       *query.broker);
    });
  }
  REGENT_ASSIGN(open, call.records.open_transactions(partitions, query.broker));
  return json_response(open_transactions_document(std::move(open)));
}

Result<HttpResponse> answer_abort(const RecordsCall& call, const AbortTransactionChange& change) {
  REGENT_TRY(require_cluster_transactions(call));
  if (!change.start_offset && !change.producer_id) {
    return fail(ErrorCode::invalid_input, "give start_offset or producer_id");
  }
  REGENT_TRY(existing_partitions(call.records, {{change.topic, {change.partition}}}));
  REGENT_ASSIGN(planned, call.records.plan_abort({{change.topic, change.partition},
                                                  change.start_offset,
                                                  change.producer_id,
                                                  change.producer_epoch}));
  if (!change.may_fence) REGENT_TRY(require_no_fence(planned));
  if (!change.dry_run) REGENT_TRY(perhaps_partly_made(call.records.abort_hanging(planned)));
  return json_response(abort_json(planned, change.dry_run));
}

Result<HttpResponse> answer_termination(const RecordsCall& call,
                                        const TerminateTransactionChange& change) {
  REGENT_TRY(require_cluster_transactions(call));
  REGENT_ASSIGN(record, call.records.describe_transaction(change.transactional_id));
  if (!change.dry_run)
    REGENT_TRY(perhaps_partly_made(call.records.fence_producer(change.transactional_id)));
  return json_response(termination_json(record, change.dry_run));
}

}  // namespace

void add_transaction_routes(RecordRouteTable& table) {
  table.add_read(answer_transaction_listing);
  table.add_read(answer_transaction_description, {"transactional_id"});
  table.add_read(answer_producers, {"topic", "partition"});
  table.add_read(answer_open_transactions);
  table.add_change(answer_abort, {"topic", "partition"});
  table.add_change(answer_termination, {"transactional_id"});
}

}  // namespace regent
