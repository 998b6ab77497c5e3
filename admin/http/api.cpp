#include "admin/http/api.h"

#include <array>

#include "admin/http/request_body.h"
#include "cluster/base/json_text.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

struct RequestRoute {
  std::string_view path;
  AdminRequest blank;
  std::vector<std::string> required;
};

/// In the order of AdminRequest's alternatives.
const std::array<RequestRoute, std::variant_size_v<AdminRequest>>& request_routes() {
  static const std::array routes = {
      RequestRoute{"/v1/topics/create", CreateTopic{}, {"topic"}},
      RequestRoute{"/v1/topics/add-partitions", AddPartitions{}, {"topic", "partitions"}},
      RequestRoute{"/v1/topics/delete", DeleteTopics{}, {"topics"}},
      RequestRoute{"/v1/configs/alter", AlterConfigs{}, {"scope"}},
      RequestRoute{"/v1/leaders/elect", ElectLeaders{}, {"type"}},
      RequestRoute{"/v1/reassignments/start", StartReassignment{}, {"partitions"}},
      RequestRoute{"/v1/reassignments/cancel", CancelReassignment{}, {}},
      RequestRoute{"/v1/brokers/stop", StopBrokers{}, {"brokers"}},
      RequestRoute{"/v1/brokers/drain", DrainBroker{}, {"broker"}},
      RequestRoute{"/v1/brokers/forget", ForgetBroker{}, {"broker"}},
      RequestRoute{"/v1/quorum/add", AddVoter{}, {"broker"}},
      RequestRoute{"/v1/quorum/remove", RemoveVoter{}, {"broker"}},
      RequestRoute{"/v1/metadata/copy", CopyMetadata{}, {}},
      RequestRoute{"/v1/topics/undelete", UndeleteTopic{}, {"topic"}},
      RequestRoute{"/v1/acls/list", ListAcls{}, {}},
      RequestRoute{"/v1/acls/alter", AlterAcls{}, {}},
      RequestRoute{"/v1/users/list", ListUsers{}, {}},
      RequestRoute{"/v1/users/alter", AlterUsers{}, {}},
      RequestRoute{"/v1/quotas/list", ListQuotas{}, {}},
      RequestRoute{"/v1/quotas/alter", AlterQuotas{}, {"changes"}}};
  return routes;
}

Json request_json(const AdminRequest& request) {
  return std::visit([](const auto& typed) { return as_json(typed); }, request);
}

std::vector<std::string> keys_of(const Json& object) {
  std::vector<std::string> keys;
  for (auto entry = object.begin(); entry != object.end(); ++entry) keys.push_back(entry.key());
  return keys;
}

Status check_keys(const Json& given, const Json& understood,
                  const std::vector<std::string>& required, std::string_view place) {
  for (const std::string& key : keys_of(given)) {
    if (understood.contains(key)) continue;
    const auto meant = nearest(key, keys_of(understood));
    return fail(ErrorCode::invalid_input, "{} has the unknown key \"{}\"; {}", place,
                printable(key),
                meant ? fmt::format("did you mean \"{}\"?", *meant)
                      : "it may have " + join(keys_of(understood), ", "));
  }
  for (const std::string& key : required) {
    if (given.contains(key)) continue;
    return fail(ErrorCode::invalid_input, "{} lacks the key \"{}\"", place, key);
  }
  return {};
}

/// Checks the objects inside `given`. One in a list needs all its keys.
Status check_inner_keys(const Json& given, const Json& understood, const std::string& path) {
  for (const auto& entry : given.items()) {
    const Json& inner = entry.value();
    if (!inner.is_structured() || !understood.contains(entry.key())) continue;
    const Json& known = understood.at(entry.key());
    const std::string place = path + printable(entry.key());
    if (inner.is_object()) {
      REGENT_TRY(check_keys(inner, known, {}, place));
      REGENT_TRY(check_inner_keys(inner, known, place + '.'));
    }
    for (std::size_t at = 0; inner.is_array() && at < inner.size() && inner[at].is_object(); ++at) {
      const std::string element = fmt::format("{}[{}]", place, at);
      REGENT_TRY(check_keys(inner[at], known.at(at), keys_of(known.at(at)), element));
      REGENT_TRY(check_inner_keys(inner[at], known.at(at), element + '.'));
    }
  }
  return {};
}

int http_status_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_usage:
    case ErrorCode::invalid_input:
    case ErrorCode::invalid_config:
    case ErrorCode::invalid_topic:
    case ErrorCode::invalid_partitions:
    case ErrorCode::invalid_replication_factor:
    case ErrorCode::invalid_assignment:
      return 400;
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
    case ErrorCode::unknown_broker:
    case ErrorCode::unknown_job:
    case ErrorCode::unknown_group:
    case ErrorCode::not_found:
      return 404;
    case ErrorCode::topic_exists:
    case ErrorCode::already_exists:
    case ErrorCode::unsafe:
    case ErrorCode::confirmation_required:
    case ErrorCode::wrong_cluster:
    case ErrorCode::broker_down:
    case ErrorCode::reassignment_in_progress:
      return 409;
    case ErrorCode::not_authorized:
      return 403;
    case ErrorCode::unsupported:
      return 501;
    case ErrorCode::unreachable:
    case ErrorCode::no_controller:
    case ErrorCode::store_unavailable:
    case ErrorCode::fenced:
      return 503;
    case ErrorCode::outcome_unknown:
    case ErrorCode::timed_out:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

std::string_view path_for(const AdminRequest& request) {
  return request_routes().at(request.index()).path;
}

std::optional<AdminRequest> request_for(std::string_view path) {
  for (const RequestRoute& route : request_routes()) {
    if (route.path == path) return route.blank;
  }
  return std::nullopt;
}

std::vector<std::string_view> admin_request_paths() {
  std::vector<std::string_view> paths;
  paths.reserve(request_routes().size());
  for (const RequestRoute& route : request_routes()) paths.push_back(route.path);
  return paths;
}

bool is_dry_run(const AdminRequest& request) {
  return std::visit([](const auto& typed) { return typed.dry_run; }, request);
}

Error change_on_read_only(std::string_view path) {
  return fail(ErrorCode::internal,
              "a connection that only reads was about to send {}, which was stopped", path);
}

Error not_joined(BrokerId broker) {
  return fail(ErrorCode::no_controller, "broker {} has not reached a controller since it started",
              broker);
}

std::string encode_admin_request(const AdminRequest& request) {
  // Omit defaults, so that an older broker refuses a request only if it uses a newer field.
  const RequestRoute& route = request_routes().at(request.index());
  const Json defaults = request_json(route.blank);
  Json body = request_json(request);
  for (const std::string& key : keys_of(defaults)) {
    const bool required = std::count(route.required.begin(), route.required.end(), key) > 0;
    if (!required && body.at(key) == defaults.at(key)) body.erase(key);
  }
  return dump_json(body);
}

Status decode_admin_request(std::string_view body, AdminRequest& request) {
  // These errors quote the text that is wrong, which here may be a salted password.
  const auto discreet = [&](Error error) {
    if (!std::holds_alternative<AlterUsers>(request)) return error;
    const std::string& text = error.message;
    error.message = text.substr(0, std::min(text.find("; last read"), text.find(", found ")));
    return error;
  };
  const Result<Json> parsed = parse_request_json(body);
  if (!parsed) return discreet(parsed.error());
  const Json& given = *parsed;
  const Status read = std::visit([&](auto& typed) { return read_json(given, typed); }, request);
  if (!read) return discreet(read.error());
  return check_request_keys(given, request_json(request),
                            request_routes().at(request.index()).required);
}

Status check_request_keys(const Json& given, const Json& understood,
                          const std::vector<std::string>& required) {
  REGENT_TRY(check_keys(given, understood, required, "the request"));
  return check_inner_keys(given, understood, "");
}

std::string encode_admin_reply(const AdminReply& reply) {
  return std::visit([](const auto& typed) { return json_text(typed); }, reply) + '\n';
}

Result<AdminReply> decode_admin_reply(std::string_view body, const AdminRequest& request) {
  REGENT_ASSIGN(parsed, parse_json(body));
  AdminReply reply = std::visit(
      []<class Request>(const Request&) { return AdminReply(typename Request::Reply{}); }, request);
  const Json& json = parsed;
  REGENT_TRY(std::visit([&](auto& typed) { return read_json(json, typed); }, reply));
  return reply;
}

HttpResponse error_response(const Error& error, std::optional<int> status) {
  return {status.value_or(http_status_for(error.code)),
          dump_json(Json{{"error", as_json(error)}}) + '\n'};
}

std::optional<Error> error_in(const HttpResponse& response) {
  if (response.status == 200) return std::nullopt;
  const Result<Json> body = parse_json(response.body);
  if (body && body->contains("error") && body->at("error").is_object()) {
    std::string code;
    std::string message;
    const Json& error = body->at("error");
    if (read_json_key(error, "code", code) && read_json_key(error, "message", message)) {
      return Error{enum_named<ErrorCode>(code).value_or(ErrorCode::failed), message};
    }
  }
  return fail(ErrorCode::failed, "HTTP status {}, not from Regent's admin API", response.status);
}

void attach_warnings(HttpResponse& response, const std::vector<std::string>& warnings) {
  // Proxies commonly allow 4 KiB for all the headers of a response.
  constexpr std::size_t most_bytes = 3 * kibibyte;
  std::string list;
  for (const std::string& warning : warnings) {
    std::string quoted = Json(warning).dump(-1, ' ', true, Json::error_handler_t::replace);
    // httplib decodes a percent sign in a header, as if it were in a URL.
    for (std::size_t at = 0; (at = quoted.find('%', at)) != std::string::npos;) {
      quoted.replace(at, 1, "\\u0025");
    }
    if (list.size() + quoted.size() > most_bytes) continue;
    list += (list.empty() ? "[" : ",") + quoted;
  }
  if (!list.empty()) response.headers[std::string(warnings_header)] = list + ']';
}

std::vector<std::string> warnings_in(const HttpResponse& response) {
  const auto header = response.headers.find(std::string(warnings_header));
  if (header == response.headers.end()) return {};
  const Result<Json> list = parse_json(header->second);
  std::vector<std::string> warnings;
  return list && read_json(*list, warnings) ? warnings : std::vector<std::string>();
}

}  // namespace regent
