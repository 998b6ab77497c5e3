#include "cluster/config/files/listeners.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include "cluster/base/text.h"
#include "cluster/config/files/broker_security.h"

namespace regent {
namespace {

constexpr const char* loopback_host = "127.0.0.1";
constexpr int admin_port_offset = 1000;
constexpr int highest_port = std::numeric_limits<std::uint16_t>::max();

struct NamedListener {
  std::string name;  ///< As written; names compare without case.
  Endpoint endpoint;
  SecurityProtocol protocol;
  bool is(std::string_view other) const { return lower_case(name) == lower_case(other); }
};

bool is_wildcard_host(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

Result<std::vector<NamedListener>> read_listeners(const FileSettings& settings,
                                                  const std::string& key) {
  std::vector<NamedListener> listeners;
  for (const std::string& item : settings.list(key)) {
    const std::size_t mark = item.find("://");
    const bool named = mark != std::string::npos && mark > 0;
    const auto endpoint = named ? parse_listen_address(item.substr(mark + 3)) : std::nullopt;
    if (!endpoint) {
      return settings.blame(key, fmt::format("must be a list of NAME://host:port with ports from 1 "
                                             "to 65535, such as PLAINTEXT://:9092, not '{}'",
                                             item));
    }
    listeners.push_back({item.substr(0, mark), *endpoint});
  }
  return listeners;
}

Result<SecurityProtocol> protocol_of(const FileSettings& settings, const NamedListener& listener) {
  const std::string map_key = "listener.security.protocol.map";
  std::string protocol = lower_case(listener.name);
  for (const std::string& item : settings.list(map_key)) {
    const std::vector<std::string_view> parts = split(item, ':');
    if (parts.size() != 2) {
      return settings.blame(map_key,
                            fmt::format("must be a list of NAME:PROTOCOL, not '{}'", item));
    }
    if (listener.is(trim(parts[0]))) protocol = lower_case(trim(parts[1]));
  }
  if (const auto known = protocol_named(protocol)) return *known;
  return settings.blame("listeners",
                        fmt::format("names {0}, whose protocol is unknown; add {0}:PLAINTEXT or "
                                    "{0}:SASL_SSL to {1}",
                                    listener.name, map_key));
}

/// A broker serves clients, brokers and the controller on one port.
Result<NamedListener> served_listener(FileSettings& settings) {
  REGENT_ASSIGN(listeners, read_listeners(settings, "listeners"));
  for (const std::string& name : settings.list("controller.listener.names")) {
    std::erase_if(listeners, [&](const NamedListener& listener) { return listener.is(name); });
  }
  if (listeners.empty()) {
    return settings.blame("listeners", "has no listener for clients; add PLAINTEXT://:9092");
  }
  for (NamedListener& listener : listeners) {
    REGENT_ASSIGN(protocol, protocol_of(settings, listener));
    listener.protocol = protocol;
    if (protocol == listeners.front().protocol) continue;
    return settings.blame("listeners",
                          fmt::format("has {} and {}, whose security differs, but a broker serves "
                                      "clients and brokers on one listener; keep only that",
                                      listeners.front().name, listener.name));
  }
  const std::string protocol_key = "security.inter.broker.protocol";
  if (const auto named = settings.security().find(protocol_key);
      named && protocol_named(*named) != listeners.front().protocol) {
    return settings.security().blame(protocol_key, "is not the protocol of any listener");
  }
  auto served = listeners.begin();
  if (const std::string key = "inter.broker.listener.name"; settings.has(key)) {
    const std::string name = settings.text(key);
    served = std::ranges::find_if(listeners, [&](const auto& other) { return other.is(name); });
    if (served == listeners.end()) {
      return settings.blame(key, fmt::format("is {}, which is not among the listeners", name));
    }
  }
  for (const NamedListener& other : listeners) {
    if (&other == &*served) continue;
    settings.note_no_effect(
        fmt::format("the listener {} (only {} is served)", other.name, served->name));
  }
  if (served->endpoint.host.empty()) served->endpoint.host = loopback_host;
  return *served;
}

Result<Endpoint> advertised_endpoint(const FileSettings& settings, const NamedListener& served) {
  const std::string key = "advertised.listeners";
  REGENT_ASSIGN(listeners, read_listeners(settings, key));
  Endpoint advertised = served.endpoint;
  if (settings.has(key)) {
    const auto found = std::ranges::find_if(
        listeners, [&](const NamedListener& listener) { return listener.is(served.name); });
    if (found == listeners.end()) {
      return settings.blame(key, fmt::format("has no address for the listener {}", served.name));
    }
    advertised.port = found->endpoint.port;
    if (!found->endpoint.host.empty()) advertised.host = found->endpoint.host;
  }
  if (!is_wildcard_host(advertised.host)) return advertised;
  return settings.blame(settings.has(key) ? key : "listeners",
                        fmt::format("would send clients to {}, which is not an address; set "
                                    "advertised.listeners={}://THIS-HOST:{}",
                                    advertised.host, served.name, advertised.port));
}

Result<Endpoint> admin_endpoint(const FileSettings& settings, const Endpoint& kafka,
                                const BrokerSecurity& security) {
  const std::string key = "regent.admin.listener";
  if (!settings.has(key)) {
    if (kafka.port + admin_port_offset > highest_port) {
      return settings.blame("listeners", fmt::format("leaves no room for the admin port, 1000 "
                                                     "higher; set {}=127.0.0.1:PORT",
                                                     key));
    }
    const bool is_as_safe = security.turns_strangers_away() && security.admin_uses_tls();
    // Brokers on 127.0.0.2, 127.0.0.3 and so on may share a port number.
    return Endpoint{is_as_safe || kafka.host.starts_with("127.") ? kafka.host : loopback_host,
                    static_cast<std::uint16_t>(kafka.port + admin_port_offset)};
  }
  const std::optional<HttpUrl> url = parse_http_url(settings.text(key));
  if (!url) {
    return settings.blame(key, fmt::format("must be host:port, not '{}'", settings.text(key)));
  }
  Endpoint admin = url->endpoint;
  if (admin.host.empty()) admin.host = loopback_host;
  if (admin == kafka) return settings.blame(key, "must differ from the Kafka listener");
  return admin;
}

Result<std::string> advertised_admin_url(const FileSettings& settings, const BrokerConfig& config) {
  Endpoint endpoint = config.admin_listener;
  const bool secure = config.security.admin_uses_tls();
  const std::string scheme = secure ? "https://" : "http://";
  // The certificate has the advertised name, which on loopback is often "localhost".
  if (is_wildcard_host(endpoint.host) || (secure && endpoint.host == config.listener.host)) {
    endpoint.host = config.advertised.host;
  }
  if (const std::string key = "regent.admin.url"; settings.has(key)) {
    const std::string text = settings.text(key);
    const std::optional<HttpUrl> given = parse_http_url(text);
    if (!given || given->endpoint.host.empty() || is_wildcard_host(given->endpoint.host) ||
        (text.find("://") != std::string::npos && given->secure != secure)) {
      return settings.blame(key, fmt::format("must be {}host:port, not '{}'", scheme, text));
    }
    endpoint = given->endpoint;
  }
  return scheme + to_string(endpoint);
}

}  // namespace

std::optional<Endpoint> parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::string_view punctuation = bracketed ? "-._:%" : "-._";
  const bool plausible = std::ranges::all_of(host, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           punctuation.find(letter) != std::string_view::npos;
  });
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!plausible || !port || *port < 1 || *port > highest_port) return std::nullopt;
  return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::optional<HttpUrl> parse_http_url(std::string_view text) {
  text = trim(text);
  const bool secure = lower_case(text).starts_with("https://");
  if (secure || lower_case(text).starts_with("http://")) text.remove_prefix(text.find('/') + 2);
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::optional<Endpoint> endpoint = parse_listen_address(text);
  return endpoint ? std::optional(HttpUrl{*endpoint, secure}) : std::nullopt;
}

Status load_listeners(FileSettings& settings, LoadedConfig& loaded) {
  BrokerConfig& config = loaded.config;
  REGENT_ASSIGN(served, served_listener(settings));
  REGENT_ASSIGN(advertised, advertised_endpoint(settings, served));
  REGENT_ASSIGN(security, load_broker_security(settings, served.name, served.protocol));
  config.security = std::move(security);
  REGENT_ASSIGN(admin, admin_endpoint(settings, served.endpoint, config.security));
  config.listener = served.endpoint;
  config.advertised = advertised;
  config.admin_listener = admin;
  REGENT_ASSIGN(admin_url, advertised_admin_url(settings, config));
  config.admin_url = admin_url;
  if (is_loopback_host(config.listener.host) && !is_loopback_host(advertised.host)) {
    loaded.warnings.push_back(fmt::format(
        "The broker advertises {} but listens on loopback only; to accept connections from other "
        "machines, set listeners={}://0.0.0.0:{}",
        to_string(advertised), served.name, config.listener.port));
  }
  return check_exposure(settings, loaded);
}

}  // namespace regent
