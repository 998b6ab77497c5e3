#pragma once

#include "admin/server/route.h"

namespace regent {

/// Finds a request's route, and makes the checks that all routes share. Safe to use from several
/// threads at once.
class Routes {
 public:
  explicit Routes(ServedCluster& cluster);

  HttpResponse answer(const HttpRequest& request, const ApiCaller& caller) const;

 private:
  HttpResponse run(const Route& route, const HttpRequest& request, const ApiCaller& caller) const;
  Status check_cluster(const HttpRequest& request) const;

  ServedCluster& cluster_;
  std::vector<Route> routes_;
};

}  // namespace regent
