#include <doctest/doctest.h>

#include "admin/http/api.h"
#include "admin/records/api_requests.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

using NameList = std::vector<std::string>;

Json schema_file(const std::string& name) {
  return *parse_json(*read_saved_text("schemas/" + name));
}

NameList listed_names(std::string_view list) {
  NameList names;
  while (!list.empty()) names.emplace_back(take_name(list));
  return names;
}

/// The properties of the schema in openapi.json that a request or response body refers to.
NameList body_properties(const Json& api, const Json& body) {
  const auto reference = body.at("content").at("application/json").at("schema").at("$ref");
  const Json& schema = api.at(Json::json_pointer(reference.get<std::string>().substr(1)));
  NameList names;
  for (const auto& property : schema.at("properties").items()) names.push_back(property.key());
  return names;
}

template <class Request>
void check_route(const Json& api) {
  const std::string path(path_for(Request{}));
  CAPTURE(path);
  CHECK(std::holds_alternative<Request>(*request_for(path)));
  const Json& post = api.at("paths").at(path).at("post");
  CHECK(body_properties(api, post.at("requestBody")) == listed_names(Request::field_names));
  CHECK(body_properties(api, post.at("responses").at("200")) ==
        listed_names(Request::Reply::field_names));
}

template <class... Requests>
void check_routes(const Json& api, const std::variant<Requests...>& /*any*/) {
  (check_route<Requests>(api), ...);
}

TEST_CASE("the schemas enumerate what the code does") {
  const Json definitions = schema_file("common.schema.json").at("$defs");
  const std::map<std::string, std::string_view> enums = {
      {"error_code", enum_names(ErrorCode{})},
      {"event_kind", enum_names(EventKind{})},
      {"reason", enum_names(Reason{})},
      {"capability", enum_names(Capability{})},
      {"config_scope", enum_names(ConfigScope{})},
      {"config_source", enum_names(ConfigSource{})},
      {"log_level", enum_names(LogLevel{})},
      {"job_state", enum_names(JobState{})},
      {"election_type", enum_names(ElectionType{})},
      {"election_result", enum_names(ElectionResult{})},
      {"obstacle", enum_names(Obstacle{})}};
  for (const auto& each : enums) {
    CHECK_MESSAGE(definitions.at(each.first).at("enum") == Json(listed_names(each.second)),
                  each.first);
  }
}

TEST_CASE("the schema of access enumerates what the code does") {
  const Json definitions = schema_file("access.schema.json").at("$defs");
  const auto listed = [&](const char* name) { return definitions.at(name).at("enum"); };
  CHECK(listed("resource_type") == Json(listed_names(enum_names(ResourceKind{}))));
  CHECK(listed("operation") == Json(listed_names(enum_names(AclOperation{}))));
  CHECK(listed("mechanism") == Json(listed_names(enum_names(ScramMechanism{}))));
}

template <class... Requests>
void check_record_requests() {
  const Json api = schema_file("openapi.json");
  const Json requests = schema_file("record-requests.schema.json");
  const auto check = [&](std::string_view path, std::string_view fields) {
    CAPTURE(path);
    const Json& body = api.at("paths").at(std::string(path)).at("post").at("requestBody");
    const auto reference =
        body.at("content").at("application/json").at("schema").at("$ref").get<std::string>();
    const Json& schema = requests.at(Json::json_pointer(reference.substr(reference.find('#') + 1)));
    NameList names;
    for (const auto& property : schema.at("properties").items()) names.push_back(property.key());
    CHECK(names == listed_names(fields));
  };
  (check(Requests::path, Requests::field_names), ...);
}

TEST_CASE("the requests about groups, offsets and transactions are described with their fields") {
  check_record_requests<
      ListTopicsQuery, OffsetsQuery, DeleteRecordsChange, LogDirsQuery, MoveReplicasChange,
      ListGroupsQuery, DescribeGroupsQuery, GroupOffsetsQuery, ResetOffsetsChange,
      DeleteGroupsChange, DeleteOffsetsChange, ListTransactionsQuery, DescribeTransactionQuery,
      ProducersQuery, OpenTransactionsQuery, AbortTransactionChange, TerminateTransactionChange>();
}

TEST_CASE("every admin request has a route, described with its own fields") {
  check_routes(schema_file("openapi.json"), AdminRequest{});
}

TEST_CASE("a request travels without its defaults and arrives whole") {
  const DrainBroker undrain{.broker = BrokerId{0}, .drained = false};
  const std::string body = encode_admin_request(undrain);
  CHECK(body == R"({"broker":0,"drained":false})");
  AdminRequest received = DrainBroker{.broker = BrokerId{5}};
  REQUIRE(decode_admin_request(body, received).ok());
  CHECK(as_json(std::get<DrainBroker>(received)) == as_json(undrain));
}

}  // namespace
}  // namespace regent
