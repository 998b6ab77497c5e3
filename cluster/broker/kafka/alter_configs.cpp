#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/broker/kafka/admin_handlers.h"
#include "cluster/broker/kafka/config_terms.h"
#include "cluster/broker/kafka/forwarding.h"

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
  for (const std::string_view piece : split(items, ',')) {
    const std::string item(trim(piece));
    if (!append) {
      std::erase(list, item);
    } else if (std::find(list.begin(), list.end(), item) == list.end()) {
      list.push_back(item);
    }
  }
  return join(list, ",");
}

Result<AlterConfigs> as_change(const BrokerContext& context,
                               const wire::IncrementalAlterConfigsRequest::Resource& resource,
                               bool dry_run) {
  using wire::ConfigOperation;
  REGENT_ASSIGN(edit, begin_edit(context, resource.type, resource.name, dry_run));
  for (const auto& [key, operation, value] : resource.configs) {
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
  for (const auto& resource : request.resources) {
    auto& answer = forwarding.response.resources.emplace_back(
        wire::AlteredResource{.type = resource.type, .name = resource.name});
    Result<AlterConfigs> change = as_change(services.context, resource, request.validate_only);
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
