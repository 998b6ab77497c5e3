#include "tests/unit/store/zookeeper_site.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <future>

namespace regent::test {
namespace {

constexpr std::int32_t multi_opcode = 14;

class ZooServer {
 public:
  ZooServer() {
    const std::string config = folder_.path() / "zoo.cfg";
    std::ofstream(config) << "dataDir=" << folder_.path().string()
                          << "\nclientPortAddress=127.0.0.1\nclientPort=" << endpoint().port
                          << "\nadmin.enableServer=false\ntickTime=100\nmaxSessionTimeout=60000"
                             "\nmaxClientCnxns=0\nforceSync=no\n";
    const std::string log = folder_.path() / "output";
    process_ = ::fork();
    if (process_ != 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int output = ::creat(log.c_str(), 0600);
    ::dup2(output, STDOUT_FILENO);
    ::dup2(output, STDERR_FILENO);
    ::execlp("java", "java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp",
             "/usr/share/java/zookeeper.jar", "org.apache.zookeeper.server.ZooKeeperServerMain",
             config.c_str(), nullptr);
    ::_exit(1);
  }

  ~ZooServer() {
    if (process_ > 0 && ::kill(process_, SIGKILL) == 0) ::waitpid(process_, nullptr, 0);
  }

  Endpoint endpoint() const { return port_.endpoint(); }

 private:
  ScratchFolder folder_;
  ReservedPort port_;
  pid_t process_ = 0;
};

Endpoint server_endpoint() {
  static const ZooServer server;
  return server.endpoint();
}

std::string new_chroot() {
  static int count = 0;
  return fmt::format("/site-{}/cluster", ++count);
}

Instant patient_deadline() { return std::chrono::steady_clock::now() + patience; }

}  // namespace

ZooProxy::ZooProxy(Endpoint server) : server_(std::move(server)) {
  listen();
  thread_ = std::thread([this] { runtime_.run(); });
}

ZooProxy::~ZooProxy() {
  runtime_.stop();
  thread_.join();
}

void ZooProxy::on_proxy_thread(const Task& task) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> finished = done->get_future();
  runtime_.loop().post([&task, done] {
    task();
    done->set_value();
  });
  finished.wait();
}

void ZooProxy::plan(Mishap mishap) {
  on_proxy_thread([&] { mishap_ = mishap; });
}

void ZooProxy::set_down(bool down) {
  on_proxy_thread([&] {
    listener_.reset();
    links_.clear();
    if (!down) listen();
  });
}

void ZooProxy::set_frozen(bool frozen) {
  on_proxy_thread([&] {
    for (const Link& link : links_) link.client->set_paused(frozen);
  });
}

void ZooProxy::listen() {
  auto listener = runtime_.network().listen(endpoint(), [this](auto client) {
    Link& link = links_.emplace_back(Link{std::move(client), runtime_.network().connect(server_)});
    const auto on_close = [this, &link](CloseReason) { cut(link); };
    link.client->start(
        {[this, &link](Bytes frame) { pass_request(link, std::move(frame)); }, on_close});
    link.server->start(
        {[this, &link](Bytes frame) { pass_reply(link, std::move(frame)); }, on_close});
  });
  listener_ = *std::move(listener);
}

void ZooProxy::pass_request(Link& link, Bytes frame) {
  // After the greeting, a request starts with its number and its opcode.
  const bool is_write = std::exchange(link.greeted, true) &&
                        load_big_endian<std::int32_t>(frame.data() + 4) == multi_opcode;
  if (is_write && mishap_ == Mishap::lose_request) {
    mishap_ = Mishap::none;
    return cut(link);
  }
  if (is_write && mishap_ != Mishap::none) {
    link.doomed_request = load_big_endian<std::int32_t>(frame.data());
  }
  link.server->send(std::move(frame));
}

void ZooProxy::pass_reply(Link& link, Bytes frame) {
  if (link.doomed_request != load_big_endian<std::int32_t>(frame.data())) {
    return link.client->send(std::move(frame));
  }
  if (std::exchange(mishap_, Mishap::none) == Mishap::lose_reply_and_stay_down) listener_.reset();
  cut(link);
}

void ZooProxy::cut(const Link& link) {
  links_.remove_if([&](const Link& other) { return &other == &link; });
}

ZooKeeperSite::ZooKeeperSite()
    : chroot(new_chroot()), proxy(server_endpoint()), client_({server_endpoint()}, 6s) {
  // A server that is still starting may accept a connection and never answer it.
  const Instant deadline = patient_deadline();
  while (client_.renew_if_ended() &&
         !client_.await_connection(std::chrono::steady_clock::now() + 1s)) {
    REQUIRE_MESSAGE(std::chrono::steady_clock::now() < deadline,
                    "ZooKeeper did not start; it needs libzookeeper-java and a JRE");
  }
}

BrokerConfig ZooKeeperSite::config() const {
  return {.zookeeper_connect = to_string(proxy.endpoint()) + chroot,
          .zookeeper_session_timeout = 12s};
}

BrokerConfig ZooKeeperSite::direct_config() const {
  return {.zookeeper_connect = to_string(server_endpoint()) + chroot};
}

ZooNode ZooKeeperSite::read(ZooRead::Kind kind, const std::string& path) {
  auto nodes = client_.read({{kind, chroot + path}}, patient_deadline());
  REQUIRE_MESSAGE(nodes.ok(), nodes.error().message);
  return nodes->front();
}

ZooNode ZooKeeperSite::get(const std::string& path) { return read(ZooRead::Kind::data, path); }

std::vector<std::string> ZooKeeperSite::list(const std::string& path) {
  std::vector<std::string> names = read(ZooRead::Kind::children, path).children;
  std::ranges::sort(names);
  return names;
}

void ZooKeeperSite::change(ZooWrite::Kind kind, const std::string& path, const std::string& data) {
  const auto outcome = client_.write({{kind, chroot + path, data}}, patient_deadline());
  REQUIRE((outcome && *outcome == ZooOutcome::done));
}

void ZooKeeperSite::make_chroot() {
  const std::string above = chroot.substr(0, chroot.rfind('/'));
  REQUIRE(client_.write({{ZooWrite::Kind::create, above}}, patient_deadline()).ok());
  change(ZooWrite::Kind::create, "");
}

void ZooKeeperSite::erase_all(const std::string& path) {
  for (const std::string& name : list(path)) erase_all(path + '/' + name);
  change(ZooWrite::Kind::erase, path);
}

}  // namespace regent::test
