#include "cluster/config/files/zookeeper_address.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/config/files/listeners.h"
#include "cluster/model/store_write.h"

namespace regent {
namespace {

constexpr std::uint16_t default_zookeeper_port = 2181;
/// The chroot is repeated in every path of a request, and must fit in a write's overhead twice.
constexpr std::size_t longest_chroot = store_write_overhead / 2;

std::optional<Endpoint> parse_server(std::string_view text) {
  const bool has_port = text.find(':') != std::string_view::npos && !text.ends_with(']');
  std::optional<Endpoint> server = parse_listen_address(
      has_port ? std::string(text) : fmt::format("{}:{}", text, default_zookeeper_port));
  if (server && server->host.empty()) return std::nullopt;
  return server;
}

}  // namespace

Result<ZooKeeperAddress> parse_zookeeper_connect(std::string_view text, std::string digest) {
  const auto refuse = [&](std::string_view why) {
    return fail(ErrorCode::invalid_config,
                "must be host:port,host:port with at most one /chroot at the end, not '{}': {}",
                printable(text), why);
  };
  const std::string_view servers = text.substr(0, text.find('/'));
  std::string_view chroot = trim(text.substr(servers.size()));
  if (chroot.ends_with('/')) chroot.remove_suffix(1);
  // A chroot after every server is a common slip, and ZooKeeper would take the rest for a path.
  if (chroot.find(',') != chroot.npos) return refuse("the path comes once, after the last server");
  if (chroot == "/" ||
      (!chroot.empty() && !std::ranges::all_of(split(chroot.substr(1), '/'), is_path_step))) {
    return refuse("that is not a ZooKeeper path");
  }
  if (chroot.size() > longest_chroot) {
    return refuse(fmt::format("the path is longer than {} characters", longest_chroot));
  }

  ZooKeeperAddress address{.chroot = std::string(chroot), .digest = std::move(digest)};
  for (const std::string_view piece : split(servers, ',')) {
    if (trim(piece).empty()) continue;
    const auto server = parse_server(trim(piece));
    if (!server) return refuse(fmt::format("'{}' is not a host and port", printable(piece)));
    address.servers.push_back(*server);
  }
  if (address.servers.empty()) return refuse("it names no server");
  return address;
}

}  // namespace regent
