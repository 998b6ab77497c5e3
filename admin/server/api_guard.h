#pragma once

#include "admin/server/admin_server.h"
#include "admin/server/served_cluster.h"
#include "cluster/security/accounts.h"

namespace regent {

/// Decides from a request's head whether it is let in, before any of its body is read.
class ApiGuard {
 public:
  ApiGuard(const ApiOptions& options, const Accounts& accounts, bool uses_tls);

  bool knows_users() const { return accounts_.has_users(); }
  /// Returns the refusal, or else sets `caller`. `certified` is the client certificate's subject.
  std::optional<HttpResponse> screen(const HttpRequest& request, const Endpoint& peer,
                                     const std::optional<std::string>& certified,
                                     ServedCluster& cluster, ApiCaller& caller) const;

 private:
  Status check_not_from_a_page(const HttpRequest& request) const;
  Result<std::string> authenticate(const HttpRequest& request,
                                   const std::optional<std::string>& certified,
                                   ServedCluster& cluster) const;
  Result<bool> has_password(const std::string& user, ByteView password,
                            ServedCluster& cluster) const;

  const Accounts& accounts_;
  std::string scheme_;
  std::set<std::string> host_names_;
  bool needs_certificate_;
};

}  // namespace regent
