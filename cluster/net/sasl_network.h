#pragma once

#include "cluster/config/files/security.h"
#include "cluster/loop/network.h"

namespace regent {

/// A network whose outgoing connections log in before they carry anything.
class SaslNetwork final : public Network {
 public:
  SaslNetwork(Network& inner, Login login) : inner_(inner), login_(std::move(login)) {}

  Result<std::unique_ptr<Listener>> listen(
      const Endpoint& endpoint, Callback<std::unique_ptr<Connection>> on_accept) override {
    return inner_.listen(endpoint, std::move(on_accept));
  }
  std::unique_ptr<Connection> connect(const Endpoint& endpoint) override;

 private:
  Network& inner_;
  Login login_;
};

}  // namespace regent
