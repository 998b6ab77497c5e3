#include "tests/sim/world/sim_network.h"

#include "tests/sim/world/sim_socket.h"

namespace regent::sim {

class SimNetwork::Attachment final : public Network {
 public:
  Attachment(SimNetwork& network, Host host, SimLoop& loop)
      : network_(network), host_(std::move(host)), loop_(loop) {}

  Result<std::unique_ptr<Listener>> listen(
      const Endpoint& endpoint, Callback<std::unique_ptr<Connection>> on_accept) override {
    std::weak_ptr<Acceptor>& bound = network_.acceptors_[{host_, endpoint.port}];
    if (!bound.expired()) return fail(ErrorCode::in_use, "{} is in use", to_string(endpoint));
    auto listener = std::make_unique<Binding>();
    bound = listener->acceptor = std::make_shared<Acceptor>(Acceptor{&loop_, std::move(on_accept)});
    return std::unique_ptr<Listener>(std::move(listener));
  }

  std::unique_ptr<Connection> connect(const Endpoint& endpoint) override {
    const auto socket = std::make_shared<Socket>(network_, host_, endpoint.host, loop_);
    std::erase_if(network_.dialled_, [](const auto& dialled) { return dialled.expired(); });
    network_.dialled_.push_back(socket);
    socket->dial(endpoint);
    return std::make_unique<Stream>(socket);
  }

 private:
  struct Binding final : Listener {
    std::shared_ptr<Acceptor> acceptor;
  };

  SimNetwork& network_;
  Host host_;
  SimLoop& loop_;
};

std::unique_ptr<Network> SimNetwork::attach(const Host& host, SimLoop& loop) {
  return std::make_unique<Attachment>(*this, host, loop);
}

void SimNetwork::set_powered(const Host& host, bool powered) {
  Machine& machine = machines_[host];
  if (powered && !machine.powered) ++machine.boots;
  machine.powered = powered;
}

void SimNetwork::mend() {
  for (auto& entry : links_) entry.second = {};
  filter_ = nullptr;
}

void SimNetwork::reset_connections(const Host& one, const Host& other, int percent) {
  for (const auto& socket : sockets_between(one, other, percent)) socket->reset();
}

void SimNetwork::black_hole_connections(const Host& one, const Host& other, int percent) {
  for (const auto& socket : sockets_between(one, other, percent)) socket->black_hole();
}

std::vector<std::shared_ptr<SimNetwork::Socket>> SimNetwork::sockets_between(const Host& one,
                                                                             const Host& other,
                                                                             int percent) {
  std::vector<std::shared_ptr<Socket>> chosen;
  for (const auto& dialled : dialled_) {
    const auto socket = dialled.lock();
    if (!socket || !socket->is_open()) continue;
    const bool joins_them =
        std::minmax(socket->local_host, socket->remote_host) == std::minmax(one, other);
    if (joins_them && scheduler_.random().percent(percent)) chosen.push_back(socket);
  }
  return chosen;
}

}  // namespace regent::sim
