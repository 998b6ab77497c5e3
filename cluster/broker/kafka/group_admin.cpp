#include <set>

#include "cluster/base/text.h"
#include "cluster/broker/kafka/group_handlers.h"
#include "cluster/broker/kafka/repeats.h"

namespace regent {
namespace {

/// Matches words, ignoring case. An empty filter matches everything.
class WordFilter {
 public:
  explicit WordFilter(const std::vector<std::string>& words) {
    for (const std::string& word : words) words_.insert(lower_case(word));
  }
  bool passes(std::string_view word) const {
    return words_.empty() || words_.contains(lower_case(word));
  }

 private:
  std::set<std::string> words_;
};

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::ListGroupsRequest& request) {
  constexpr std::string_view group_type = "classic";
  const WordFilter states(request.states);
  const WordFilter types(request.types);
  const Permissions& permissions = exchange.permissions();
  const bool sees_all = permissions.allow_on_cluster(AclOperation::describe);
  wire::ListGroupsResponse response;
  for (Shard* shard : services.groups.led_shards()) {
    if (!shard->is_loaded()) {
      response.error = wire::KafkaError::coordinator_load_in_progress;
      continue;
    }
    for (const auto& [name, state] : shard->groups()) {
      if (!sees_all && !permissions.allow(AclOperation::describe, ResourceKind::group, name))
        continue;
      const std::string_view state_name = state.group.state_name();
      if (state.exists() && states.passes(state_name) && types.passes(group_type)) {
        response.groups.push_back(
            {name, state.group.protocol_type(), std::string(state_name), std::string(group_type)});
      }
    }
  }
  exchange.respond(response);
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeGroupsRequest& request) {
  const auto describe = [&services, &exchange,
                         with_operations = request.include_authorized_operations](
                            const std::string& name, wire::DescribeGroupsResponse& response) {
    const GroupCoordinator::ShardLookup home = services.groups.home_of(name);
    const GroupState* state = home.find(name);
    auto& described = response.groups.emplace_back();
    if (state != nullptr) {
      described = state->group.describe();
    } else if (home.shard != nullptr) {
      described.state = "Dead";
    }
    described.name = name;
    described.error = home.error;
    if (with_operations && home.error == wire::KafkaError::none) {
      described.authorized_operations =
          exchange.permissions().operations_on(ResourceKind::group, name);
    }
  };
  answer_in_turns<wire::DescribeGroupsResponse>(services, exchange, without_repeats(request.groups),
                                                describe);
}

void handle(KafkaServices& services, Exchange& exchange, const wire::DeleteGroupsRequest& request) {
  struct Deletions {
    wire::DeleteGroupsResponse response;
    std::size_t open = 1;
  };
  const auto deletions = std::make_shared<Deletions>();
  const auto one_done = [&exchange, deletions] {
    if (--deletions->open == 0) exchange.respond(deletions->response);
  };
  const Lifetime& lifetime = AwaitingGroup::begin(exchange);
  auto& answers = deletions->response.groups;
  answers.reserve(request.groups.size());
  for (const std::string& name : without_repeats(request.groups)) {
    const GroupCoordinator::ShardLookup home = services.groups.home_of(name);
    auto& answer = answers.emplace_back(wire::DeleteGroupsResponse::Group{name, home.error});
    if (home.shard == nullptr) continue;
    const GroupState* state = home.find(name);
    if (state == nullptr) {
      answer.error = wire::KafkaError::group_id_not_found;
    } else if (state->group.state() != Group::State::empty) {
      answer.error = wire::KafkaError::non_empty_group;
    } else {
      ++deletions->open;
      home.shard->erase_group(name, lifetime.guard([&answer, one_done](wire::KafkaError error) {
        answer.error = error;
        one_done();
      }));
    }
  }
  one_done();
}

}  // namespace regent
