#include "admin/server/records/route_table.h"

#include "admin/server/query.h"
#include "cluster/base/logging.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr SharedReadLimits record_read_limits{
    .most_running = 4, .most_callers = 24, .longest_wait = 20s};
/// A broker that takes longer is reported as silent, so that it cannot hold a caller for long.
constexpr Duration served_answer_wait = 10s;
/// A longer name does not fit in a string of Kafka's protocol, and would arrive cut short.
constexpr std::size_t most_wire_name_bytes = 32767;
constexpr std::size_t most_logged_request_bytes = 400;
/// Every topic is paired with every number, so a short URL could name hundreds of thousands.
constexpr std::size_t most_partitions_in_url = 10000;

using RouteParameters = std::vector<RecordRouteTable::Parameter>;

/// What is no number stays text, for the reader to refuse by its key.
Json number_or_text(const std::string& text) {
  const auto number = parse_integer(text);
  return number ? Json(*number) : Json(text);
}

/// `topic=a&partition=0&partition=1` names those partitions, and not all of the topic.
Status take_partition_parameters(const std::vector<std::string>& numbers, Json& given) {
  if (!given.contains("topics"))
    return fail(ErrorCode::invalid_input, "the parameter partition needs topic");
  if (given.at("topics").size() * numbers.size() > most_partitions_in_url) {
    return fail(ErrorCode::invalid_input,
                "a URL may name at most {} partitions, counting each number for each topic; post "
                "the list instead",
                most_partitions_in_url);
  }
  Json partitions = Json::array();
  for (const Json& topic : given.at("topics")) {
    for (const std::string& number : numbers) {
      partitions.push_back({{"topic", topic}, {"partition", number_or_text(number)}});
    }
  }
  given.erase("topics");
  given["partitions"] = std::move(partitions);
  return {};
}

Result<Json> keys_in_query(Query& query, const RouteParameters& parameters) {
  Json given = Json::object();
  for (const auto& [key, kind] : parameters) {
    if (kind == ParameterKind::boolean) {
      if (const auto value = query.boolean(key)) given[key] = *value;
    } else if (kind == ParameterKind::text || kind == ParameterKind::number) {
      const auto text = query.text(key);
      if (text) given[key] = kind == ParameterKind::text ? Json(*text) : number_or_text(*text);
    } else if (const auto texts = query.texts(key.substr(0, key.size() - 1)); texts.empty()) {
      continue;
    } else if (kind == ParameterKind::partitions) {
      REGENT_TRY(take_partition_parameters(texts, given));
    } else {
      for (const std::string& text : texts) {
        given[key].push_back(kind == ParameterKind::texts ? Json(text) : number_or_text(text));
      }
    }
  }
  return given;
}

bool has_overlong_text(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().size() > most_wire_name_bytes;
  return value.is_structured() && std::any_of(value.begin(), value.end(), has_overlong_text);
}

struct UnderstoodRequest {
  Json given;
  RecordsOptions options;
  RecordRouteTable::Work work;
};

Result<UnderstoodRequest> understand_request(const HttpRequest& request,
                                             const RouteParameters& parameters,
                                             const RecordRouteTable::Reader& reader) {
  Query query(request);
  REGENT_ASSIGN(given, request.method == "POST" ? parse_request_json(request.body)
                                                : keys_in_query(query, parameters));
  RecordsOptions options{.answer_wait = served_answer_wait};
  options.retry_time = query.duration(std::string(retry_parameter), 0s, longest_served_retry)
                           .value_or(options.retry_time);
  REGENT_TRY(query.finish());
  if (has_overlong_text(given)) {
    return fail(ErrorCode::invalid_input, "a name may have at most {} bytes", most_wire_name_bytes);
  }
  REGENT_ASSIGN(work, reader(given));
  return UnderstoodRequest{std::move(given), options, std::move(work)};
}

Result<HttpResponse> do_records_work(Backend& backend, const UnderstoodRequest& request) {
  REGENT_ASSIGN(records, backend.records(request.options));
  return request.work({backend, *records});
}

Result<HttpResponse> answer_records_read(const ApiCall& call, SharedReads<HttpResponse>& reads,
                                         const UnderstoodRequest& request) {
  const Json key = {audience_of(call.caller), call.request.path, request.options.retry_time.count(),
                    request.given};
  REGENT_ASSIGN(backend, call.reading());
  Backend& cluster = *backend;
  REGENT_ASSIGN(shared,
                reads.get(dump_json(key), 0s, [&] { return do_records_work(cluster, request); }));
  return *shared;
}

}  // namespace

RecordRouteTable::RecordRouteTable()
    : reads_(std::make_shared<SharedReads<HttpResponse>>(record_read_limits)) {}

void RecordRouteTable::add_read(std::string_view path, std::vector<Parameter> parameters,
                                Reader reader) {
  const auto answer = [reads = reads_, in_url = std::move(parameters),
                       read = std::move(reader)](const ApiCall& call) -> Result<HttpResponse> {
    REGENT_ASSIGN(request, understand_request(call.request, in_url, read));
    return answer_records_read(call, *reads, request);
  };
  routes_.push_back({"GET", path, answer});
  routes_.push_back({"POST", path, answer});
}

void RecordRouteTable::add_change(std::string_view path, Reader reader) {
  const auto answer = [reads = reads_,
                       read = std::move(reader)](const ApiCall& call) -> Result<HttpResponse> {
    REGENT_ASSIGN(request, understand_request(call.request, {}, read));
    if (request.given.value("dry_run", false)) return answer_records_read(call, *reads, request);
    REGENT_ASSIGN(backend, call.changing(/*dry_run=*/false));
    REGENT_ASSIGN(records, backend->records(request.options));
    // The brokers see only this server's login, so this line alone says who it was.
    log_info("{} asks for {}: {}", call.caller.principal.name, call.request.path,
             printable(dump_json(request.given).substr(0, most_logged_request_bytes)));
    return request.work({*backend, *records});
  };
  routes_.push_back({"POST", path, answer});
}

std::vector<TopicChoice> topic_choices(const OptionalNames& topics,
                                       const OptionalPartitions& partitions) {
  std::vector<TopicChoice> choices;
  if (topics) {
    for (const std::string& topic : *topics) choices.push_back({topic});
  }
  if (!partitions) return choices;
  std::map<std::string, std::vector<PartitionIndex>> by_topic;
  for (const auto& [topic, index] : *partitions) by_topic[topic].push_back(index);
  for (auto& [topic, indexes] : by_topic) choices.push_back({topic, std::move(indexes)});
  return choices;
}

Result<std::set<TopicPartition>> selected_partitions(RecordsBackend& records,
                                                     const OptionalNames& topics,
                                                     const OptionalPartitions& partitions,
                                                     bool partial) {
  if (!topics && !partitions) {
    REGENT_ASSIGN(directory, records.topics(std::nullopt));
    std::set<TopicPartition> all;
    for (const std::string& topic : directory.topics()) {
      REGENT_ASSIGN(of_topic, directory.partitions_of(topic));
      all.insert(of_topic.begin(), of_topic.end());
    }
    return all;
  }
  if (!partial) return existing_partitions(records, topic_choices(topics, partitions));
  if (!topics) return std::set<TopicPartition>(partitions->begin(), partitions->end());
  REGENT_ASSIGN(found, look_up_partitions(records, topic_choices(topics, partitions)));
  return keys_in(found);
}

Result<std::map<TopicPartition, Offset>> offsets_by_partition(
    const std::vector<PartitionOffset>& list, Offset least) {
  if (list.empty()) return fail(ErrorCode::invalid_input, "the request names no partition");
  std::map<TopicPartition, Offset> offsets;
  for (const auto& [topic, partition, offset] : list) {
    const TopicPartition name{topic, partition};
    if (offset < least) {
      return fail(ErrorCode::invalid_input, "{}: the offset must be {} or more, not {}",
                  printable(to_string(name)), least, offset);
    }
    if (!offsets.emplace(name, offset).second) {
      return fail(ErrorCode::invalid_input, "{} is named twice", printable(to_string(name)));
    }
  }
  return offsets;
}

std::vector<Route> record_routes() {
  RecordRouteTable table;
  add_log_routes(table);
  add_group_routes(table);
  add_transaction_routes(table);
  return table.take();
}

}  // namespace regent
