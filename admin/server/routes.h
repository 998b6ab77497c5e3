#pragma once

#include "admin/http/api.h"
#include "admin/http/exchange.h"
#include "admin/server/admin_server.h"
#include "admin/server/api_guard.h"
#include "admin/server/broker_link.h"
#include "admin/server/shared_answer.h"
#include "cluster/base/json_text.h"

namespace regent {

template <class Reply>
HttpResponse json_response(const Reply& reply) {
  return {.body = json_text(reply) + '\n'};
}

/// Turns requests into calls on the broker. Safe to use from several threads at once.
class Routes {
 public:
  Routes(BrokerId self, std::set<Capability> capabilities, BrokerLink& link, RecentLog recent_log);

  HttpResponse answer(const HttpRequest& request, const ApiCaller& caller) const;

 private:
  // The broker bounds its own answers. These only keep a stuck loop from holding threads for ever.
  static constexpr Duration read_wait = 10s;
  static constexpr Duration change_wait = 20s;

  using Read = Result<HttpResponse> (Routes::*)(const HttpRequest&) const;
  static Read read_route(std::string_view path);

  // monitoring_routes.cpp
  Result<HttpResponse> health(const HttpRequest& request) const;
  Result<HttpResponse> readiness(const HttpRequest& request) const;
  Result<HttpResponse> metrics(const HttpRequest& request) const;
  Result<HttpResponse> page(const HttpRequest& request) const;
  Result<HttpResponse> overview(const HttpRequest& request) const;
  Result<HttpResponse> partition(const HttpRequest& request) const;

  // routes.cpp
  Result<HttpResponse> cluster(const HttpRequest& request) const;
  Result<HttpResponse> snapshot(const HttpRequest& request) const;
  Result<HttpResponse> configs(const HttpRequest& request) const;
  Result<HttpResponse> history(const HttpRequest& request) const;
  Result<HttpResponse> logs(const HttpRequest& request) const;
  Result<HttpResponse> submit(const HttpRequest& request, AdminRequest change,
                              const ApiCaller& caller) const;

  Status wait_out_frozen_controller() const;
  Result<ClusterReply> identify() const;
  Result<ClusterView> view(const ViewRequest& request) const;
  Result<std::vector<HistoryEvent>> events(const HistoryFilter& filter) const;
  Status check_cluster(const HttpRequest& request, bool changes) const;
  Status require(Capability capability) const;

  BrokerId self_;
  std::set<Capability> capabilities_;
  BrokerLink& link_;
  RecentLog recent_log_;
  /// Cached, because during an incident many people have the status page open.
  mutable SharedAnswer overview_{1s};
};

}  // namespace regent
