#include <set>

#include "cluster/base/text.h"
#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/config_terms.h"
#include "cluster/broker/kafka/forwarding.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

/// A resource's present settings, and an empty change to them.
struct ConfigEdit {
  AlterConfigs change;
  std::vector<ConfigEntry> entries;
};

Result<ConfigEdit> begin_edit(const BrokerContext& context, wire::ResourceType type,
                              const std::string& name, bool dry_run) {
  REGENT_ASSIGN(scope, config_scope_of(type, name));
  REGENT_ASSIGN(entries, describe_configs(context.metadata, scope, name, context.self()));
  // Forced, because Kafka's clients expect no guards and have no way to override one.
  return ConfigEdit{{.scope = scope, .name = name, .force = true, .dry_run = dry_run},
                    std::move(entries)};
}

std::string edited_list(const ConfigEdit& edit, const std::string& key, const std::string& items,
                        bool append) {
  std::vector<std::string> list;
  for (const ConfigEntry& entry : edit.entries) {
    if (entry.key != key || !entry.value) continue;
    for (const std::string_view item : split(*entry.value, ',')) list.emplace_back(trim(item));
  }
  std::set<std::string_view> subtracted;
  for (const std::string_view item : split(items, ',')) {
    if (append) {
      list.emplace_back(trim(item));
    } else {
      subtracted.insert(trim(item));
    }
  }
  std::erase_if(list, [&](const std::string& item) { return subtracted.contains(item); });
  return join(without_repeats(std::move(list)), ",");
}

Result<AlterConfigs> as_change(const BrokerContext& context,
                               const wire::IncrementalAlterConfigsRequest::Resource& resource,
                               bool dry_run) {
  using wire::ConfigOperation;
  REGENT_ASSIGN(edit, begin_edit(context, resource.type, resource.name, dry_run));
  std::set<std::string_view> keys;
  for (const auto& [key, operation, value] : resource.configs) {
    if (!keys.insert(key).second) return fail(ErrorCode::invalid_usage, "{} is given twice.", key);
    if (operation == ConfigOperation::remove) {
      edit.change.remove.push_back(key);
    } else if (!value) {
      return fail(ErrorCode::invalid_usage, "{} has no value.", key);
    } else if (operation == ConfigOperation::set) {
      edit.change.set[key] = *value;
    } else if (operation == ConfigOperation::append || operation == ConfigOperation::subtract) {
      edit.change.set[key] = edited_list(edit, key, *value, operation == ConfigOperation::append);
    } else {
      return fail(ErrorCode::invalid_usage, "{} has an unknown operation.", key);
    }
  }
  return std::move(edit.change);
}

Result<AlterConfigs> as_change(const BrokerContext& context,
                               const wire::AlterConfigsRequest::Resource& resource, bool dry_run) {
  REGENT_ASSIGN(edit, begin_edit(context, resource.type, resource.name, dry_run));
  for (const auto& [key, value] : resource.configs) {
    if (value) edit.change.set[key] = *value;
  }
  for (const ConfigEntry& entry : edit.entries) {
    if (!edit.change.set.contains(entry.key)) edit.change.remove.push_back(entry.key);
  }
  return std::move(edit.change);
}

template <class Request>
void alter_resources(KafkaServices& services, Exchange& exchange, const Request& request) {
  auto& forwarding = Forwarding<typename Request::Response>::begin(services, exchange);
  forwarding.response.resources.reserve(request.resources.size());
  const Status allowed = check_admin_size(request.resources.size());
  std::set<std::pair<wire::ResourceType, std::string>> named;
  const auto change_of = [&](const auto& resource) -> Result<AlterConfigs> {
    REGENT_TRY(allowed);
    if (!named.insert(resource_key(resource.type, resource.name)).second) {
      return fail(ErrorCode::invalid_usage, "The request names this resource twice.");
    }
    return as_change(services.context, resource, request.validate_only);
  };
  for (const auto& resource : request.resources) {
    auto& answer = forwarding.response.resources.emplace_back(
        wire::AlteredResource{.type = resource.type, .name = resource.name});
    Result<AlterConfigs> change = change_of(resource);
    if (change) {
      forwarding.ask_for(answer, std::move(*change));
      continue;
    }
    set_error(answer, change.error());
    if (change.error().code == ErrorCode::unknown_broker) {
      answer.error = wire::KafkaError::invalid_request;
    }
  }
  forwarding.respond_when_answered();
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::AlterConfigsRequest& request) {
  alter_resources(services, exchange, request);
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::IncrementalAlterConfigsRequest& request) {
  alter_resources(services, exchange, request);
}

}  // namespace regent
