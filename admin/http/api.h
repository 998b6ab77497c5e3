#pragma once

// What the admin server and its client share. schemas/openapi.json is the public description.

#include "admin/http/exchange.h"
#include "admin/snapshot/reports.h"
#include "cluster/config/settings.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/history.h"

namespace regent {

/// The operating system's name for whoever runs the tool. A broker that has no users of its own
/// records it in the history, unverified.
inline constexpr std::string_view user_header = "regent-user";
/// If present, a broker of any other cluster refuses the request.
inline constexpr std::string_view cluster_id_header = "regent-cluster-id";
/// In a response: a JSON array of warnings about a request, for the tool to show.
inline constexpr std::string_view warnings_header = "regent-warnings";

struct AdminAddress {
  BrokerId id{};
  std::string admin_url;
  bool up = false;
  REGENT_FIELDS(id, admin_url, up)
};

/// GET /v1/cluster: cheap, and from the server's own knowledge alone.
struct ClusterReply {
  std::string cluster_id;
  std::optional<BrokerId> answered_by;  ///< None from `regent serve`.
  bool ready = false;
  std::string regent_version;
  std::vector<std::string> capabilities;
  std::vector<AdminAddress> brokers;
  ClusterKind kind = ClusterKind::regent;
  bool allows_changes = true;
  std::optional<std::string> problem;  ///< Why `regent serve` is not ready.
  bool serves_records = false;         ///< Whether it has the routes for groups and offsets.

  bool is_serve() const { return !answered_by; }
  REGENT_FIELDS(cluster_id, answered_by, ready, regent_version, capabilities, brokers, kind,
                allows_changes, problem, serves_records)
};

struct ConfigsReply {
  bool stale = false;
  std::vector<ConfigEntry> configs;
  REGENT_FIELDS(stale, configs)
};

struct HistoryReply {
  bool stale = false;
  std::vector<HistoryEvent> events;
  REGENT_FIELDS(stale, events)
};

struct LogReply {
  BrokerId broker{};
  std::vector<LogLine> lines;
  REGENT_FIELDS(broker, lines)
};

/// The path that each alternative of AdminRequest is posted to.
std::string_view path_for(const AdminRequest& request);
/// An empty request of the kind that is posted to `path`.
std::optional<AdminRequest> request_for(std::string_view path);
std::vector<std::string_view> admin_request_paths();

bool is_dry_run(const AdminRequest& request);
/// The last check before a change leaves a connection that is only for reading.
Error change_on_read_only(std::string_view path);
/// What a broker answers while it has no cluster id.
Error not_joined(BrokerId broker);

std::string encode_admin_request(const AdminRequest& request);
/// Decodes into the alternative that `request` already holds. Unlike other readers, it refuses
/// unknown keys and missing keys that have no safe default: a misspelt dry_run must not act.
Status decode_admin_request(std::string_view body, AdminRequest& request);
std::string encode_admin_reply(const AdminReply& reply);
Result<AdminReply> decode_admin_reply(std::string_view body, const AdminRequest& request);

/// {"error": {...}}, with the status that goes with the code unless one is given.
HttpResponse error_response(const Error& error, std::optional<int> status = std::nullopt);
/// The error in a response, or none if it is a success.
std::optional<Error> error_in(const HttpResponse& response);

/// Adds as many of the warnings as fit in warnings_header.
void attach_warnings(HttpResponse& response, const std::vector<std::string>& warnings);
std::vector<std::string> warnings_in(const HttpResponse& response);

}  // namespace regent
