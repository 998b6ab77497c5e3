#pragma once

// Makes routes of functions that take a request of admin/records/api_requests.h.

#include "admin/http/request_body.h"
#include "admin/operations/group_guards.h"
#include "admin/records/api_requests.h"
#include "admin/records/documents.h"
#include "admin/server/route.h"
#include "admin/server/shared_reads.h"

namespace regent {

struct RecordsCall {
  Backend& backend;
  RecordsBackend& records;
};

/// How a key of a request is given in a URL. A list's parameter is repeated, and lacks the final s.
enum class ParameterKind { text, number, boolean, texts, numbers, partitions };

template <class Field>
constexpr ParameterKind parameter_kind() {
  if constexpr (json_detail::is_a<Field, std::optional>) {
    return parameter_kind<typename Field::value_type>();
  } else if constexpr (std::same_as<Field, std::vector<TopicPartition>>) {
    return ParameterKind::partitions;
  } else if constexpr (json_detail::is_a<Field, std::vector>) {
    return NumericId<typename Field::value_type> ? ParameterKind::numbers : ParameterKind::texts;
  } else if constexpr (std::same_as<Field, bool>) {
    return ParameterKind::boolean;
  } else {
    return std::same_as<Field, std::string> || NamedEnum<Field> ? ParameterKind::text
                                                                : ParameterKind::number;
  }
}

class RecordRouteTable {
 public:
  template <class Request>
  using Answer = Result<HttpResponse> (*)(const RecordsCall&, const Request&);
  using Keys = std::vector<std::string>;

  RecordRouteTable();

  /// A read takes its keys from the URL of a GET, or from the body of a POST.
  template <class Request>
  void add_read(Answer<Request> answer, const Keys& required = {}) {
    std::vector<Parameter> parameters;
    std::string_view names = Request::field_names;
    Request().visit_fields([&]<class... Field>(const Field&...) {
      (parameters.push_back({std::string(take_name(names)), parameter_kind<Field>()}), ...);
    });
    add_read(Request::path, std::move(parameters), reader_for(answer, required));
  }

  template <class Request>
  void add_change(Answer<Request> answer, const Keys& required) {
    add_change(Request::path, reader_for(answer, required));
  }

  std::vector<Route> take() { return std::move(routes_); }

  struct Parameter {
    std::string key;
    ParameterKind kind = ParameterKind::text;
  };
  /// A request that has been understood, and waits for a backend.
  using Work = std::function<Result<HttpResponse>(const RecordsCall&)>;
  using Reader = std::function<Result<Work>(const Json& given)>;

 private:
  template <class Request>
  static Reader reader_for(Answer<Request> answer, const Keys& required) {
    return [answer, required](const Json& given) -> Result<Work> {
      REGENT_ASSIGN(read, json_as<Request>(given));
      REGENT_TRY(check_request_keys(given, as_json(read), required));
      return Work([answer, request = std::move(read)](const RecordsCall& call) {
        return answer(call, request);
      });
    };
  }

  void add_read(std::string_view path, std::vector<Parameter> parameters, Reader reader);
  void add_change(std::string_view path, Reader reader);

  std::shared_ptr<SharedReads<HttpResponse>> reads_;
  std::vector<Route> routes_;
};

/// Whole topics and single partitions as one list.
std::vector<TopicChoice> topic_choices(const OptionalNames& topics,
                                       const OptionalPartitions& partitions);

/// The partitions that a read names, or all if it has neither list. Without `partial` they must
/// exist.
Result<std::set<TopicPartition>> selected_partitions(RecordsBackend& records,
                                                     const OptionalNames& topics,
                                                     const OptionalPartitions& partitions,
                                                     bool partial);

/// Refuses an empty list, a partition that is repeated, and an offset below `least`.
Result<std::map<TopicPartition, Offset>> offsets_by_partition(
    const std::vector<PartitionOffset>& list, Offset least);

void add_log_routes(RecordRouteTable& table);
void add_group_routes(RecordRouteTable& table);
void add_transaction_routes(RecordRouteTable& table);

}  // namespace regent
