#pragma once

#include <list>
#include <thread>

#include "cluster/store/zookeeper_client.h"
#include "tests/unit/store/store_site.h"

namespace regent::test {

/// Stands between clients and a ZooKeeper server on a thread of its own, and can fail them.
class ZooProxy {
 public:
  /// What befalls the next write. After either loss the client's connection breaks.
  enum class Mishap { none, lose_request, lose_reply, lose_reply_and_stay_down };

  explicit ZooProxy(Endpoint server);
  ~ZooProxy();

  Endpoint endpoint() const { return port_.endpoint(); }
  void plan(Mishap mishap);
  /// Breaks every connection and refuses new ones, or listens again.
  void set_down(bool down);
  /// Keeps connections open but passes nothing on.
  void set_frozen(bool frozen);

 private:
  struct Link {
    std::unique_ptr<Connection> client;
    std::unique_ptr<Connection> server;
    bool greeted = false;
    std::optional<std::int32_t> doomed_request;
  };

  void on_proxy_thread(const Task& task);
  void listen();
  void pass_request(Link& link, Bytes frame);
  void pass_reply(Link& link, Bytes frame);
  void cut(const Link& link);

  Endpoint server_;
  ReservedPort port_;
  AsioRuntime runtime_;
  std::unique_ptr<Listener> listener_;
  std::list<Link> links_;
  Mishap mishap_ = Mishap::none;
  std::thread thread_;
};

/// A new chroot on a real server, which the test program starts when it first needs it.
class ZooKeeperSite final : public StoreSite {
 public:
  ZooKeeperSite();

  /// Through the proxy.
  BrokerConfig config() const override;
  BrokerConfig direct_config() const;
  void take_away() override { proxy.set_down(true); }
  void bring_back() override { proxy.set_down(false); }

  /// As zkCli would, with paths inside the chroot.
  ZooNode get(const std::string& path);
  std::vector<std::string> list(const std::string& path);
  void change(ZooWrite::Kind kind, const std::string& path, const std::string& data = "");
  /// Makes the chroot and the node above it.
  void make_chroot();
  void erase_all(const std::string& path);

  const std::string chroot;
  ZooProxy proxy;

 private:
  ZooNode read(ZooRead::Kind kind, const std::string& path);

  ZooClient client_;
};

}  // namespace regent::test
