#include "cli/local/confinement.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>

#include "cli/local/servers.h"

namespace regent {
namespace {

/// Sockets can be made only inside, so there are some to spare for brokers that are added later.
constexpr std::size_t spare_brokers = 64;
constexpr int helper_poll_ms = 50;
constexpr int polls_between_readings = 20;

/// The process that stays outside the namespace, relaying ports and running commands.
class ConfinementHelper {
 public:
  ConfinementHelper(const LocalCluster& cluster, Descriptor commands,
                    std::vector<Descriptor> sockets)
      : cluster_(cluster), commands_(std::move(commands)), relay_(std::move(sockets)) {}

  void refresh(bool open_ones_too) {
    const std::lock_guard lock(mutex_);
    // Only running servers' ports are relayed, as another cluster may have taken a stopped one's.
    std::set<std::uint16_t> ports;
    if (zookeeper_process(cluster_)) ports.insert(cluster_.record.zookeeper_port);
    for (const auto& [id, process] : cluster_.processes()) {
      const Result<BrokerConfig> config = cluster_.config(id);
      if (!config) continue;
      ports.insert({config->listener.port, config->admin_listener.port});
      for (const ClientListener& each : config->client_listeners) ports.insert(each.listener.port);
    }
    relay_.serve_only(ports);
    relay_.probe(open_ones_too);
  }

  void serve_until_ended(const LocalProcess& script) {
    for (std::int64_t round = 1; script.running(); ++round) {
      std::vector<pollfd> watched{{commands_.number(), POLLIN, 0}};
      std::unique_lock lock(mutex_);
      relay_.probe(false);
      relay_.accept_waiting();
      relay_.watch(watched);
      lock.unlock();
      ::poll(watched.data(), watched.size(), helper_poll_ms);
      if (watched.front().revents != 0) accept_command();
      if (round % polls_between_readings == 0) refresh(false);
    }
  }

 private:
  void accept_command() {
    Descriptor accepted(::accept4(commands_.number(), nullptr, nullptr, SOCK_CLOEXEC));
    std::thread([this, connection = std::move(accepted)] {
      serve_command(connection, [this] { refresh(true); });
    }).detach();
  }

  const LocalCluster& cluster_;
  Descriptor commands_;
  std::mutex mutex_;
  PortRelay relay_;
};

[[noreturn]] void become_helper(const LocalCluster& cluster, const LocalProcess& script, int link) {
  // It must outlast a Ctrl-C that the script handles, and hold nobody's pipe open.
  ::setsid();
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  const int own_link = ::dup2(link, STDERR_FILENO + 1);
  ::closefrom(own_link + 1);
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  std::vector<Descriptor> sockets;
  auto message = receive_message(own_link);
  for (; message && message->text == "port"; message = receive_message(own_link)) {
    sockets.push_back(std::move(message->descriptors.at(0)));
  }
  if (!message) ::_exit(0);
  ConfinementHelper helper(cluster, std::move(message->descriptors.at(0)), std::move(sockets));
  helper.refresh(true);
  pass_message(own_link, "ready");
  ::close(own_link);
  helper.serve_until_ended(script);
  ::_exit(0);
}

bool write_own_setting(const char* name, const std::string& text) {
  std::ofstream file(fmt::format("/proc/self/{}", name));
  return static_cast<bool>(file << text << std::flush);
}

/// An ordinary user also needs a user namespace, in which they keep their user and group ids.
bool enter_network_namespace() {
  const std::string user = fmt::format("{0} {0} 1", ::geteuid());
  const std::string group = fmt::format("{0} {0} 1", ::getegid());
  if (::unshare(CLONE_NEWNET) != 0 &&
      !(::unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 && write_own_setting("setgroups", "deny") &&
        write_own_setting("uid_map", user) && write_own_setting("gid_map", group))) {
    return false;
  }
  ifreq loopback{};
  std::ranges::copy(std::string_view("lo"), loopback.ifr_name);
  loopback.ifr_flags = IFF_UP;
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return ::ioctl(socket.number(), SIOCSIFFLAGS, &loopback) == 0;
}

bool hand_sockets_over(int link, std::size_t ports) {
  for (std::size_t made = 0; made < ports; ++made) {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!pass_message(link, "port", {socket.number()})) return false;
  }
  return pass_message(link, "commands", {listen_for_commands().number()}) && receive_message(link);
}

Error cannot_confine() {
  return fail(
      ErrorCode::unsupported,
      "the command was not run: this kernel does not let it be confined to its cluster in a "
      "network namespace ({}). Allow unprivileged user namespaces, or pass --unconfined, "
      "with which it can reach every other cluster and machine",
      std::strerror(errno));
}

}  // namespace

Status confine_to(const LocalCluster& cluster) {
  const LocalProcess script = *LocalProcess::find(::getpid());
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return cannot_confine();
  }
  const Descriptor link(ends[0]);
  // It forks twice, so that the script has no child that it did not start.
  const pid_t between = ::fork();
  if (between == 0) {
    if (::fork() == 0) become_helper(cluster, script, ends[1]);
    ::_exit(0);
  }
  ::close(ends[1]);
  if (between > 0) ::waitpid(between, nullptr, 0);
  const std::size_t ports = 2 * (cluster.brokers().size() + spare_brokers) + 1;
  if (enter_network_namespace() && hand_sockets_over(link.number(), ports)) return {};
  return cannot_confine();
}

}  // namespace regent
