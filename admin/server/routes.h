#pragma once

#include "admin/http/api.h"
#include "admin/server/admin_server.h"
#include "admin/server/api_guard.h"
#include "admin/server/broker_link.h"

namespace regent {

/// Turns requests into calls on the broker. Safe to use from several threads at once.
class Routes {
 public:
  Routes(BrokerId self, std::set<Capability> capabilities, BrokerLink& link, RecentLog recent_log);

  HttpResponse answer(const HttpRequest& request, const ApiCaller& caller) const;

 private:
  using Read = Result<HttpResponse> (Routes::*)(const HttpRequest&) const;
  static Read read_route(std::string_view path);

  Result<HttpResponse> health(const HttpRequest& request) const;
  Result<HttpResponse> readiness(const HttpRequest& request) const;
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
  Status check_cluster(const HttpRequest& request, bool changes) const;
  Status require(Capability capability) const;

  BrokerId self_;
  std::set<Capability> capabilities_;
  BrokerLink& link_;
  RecentLog recent_log_;
};

}  // namespace regent
