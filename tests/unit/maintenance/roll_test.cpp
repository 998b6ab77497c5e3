#include "admin/operations/roll.h"

#include <doctest/doctest.h>

#include "admin/operations/roll_order.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr BrokerId one{1};
constexpr BrokerId two{2};
constexpr BrokerId three{3};

/// Brokers 1 to 5 on racks a, b, a, b and none, with broker 2 the controller.
Snapshot five_brokers() {
  Snapshot snapshot{.controller = two};
  for (int number = 1; number <= 5; ++number) {
    BrokerRecord& broker = snapshot.metadata.brokers[BrokerId{number}];
    broker.id = BrokerId{number};
    if (number < 5) broker.rack = number % 2 == 1 ? "a" : "b";
  }
  snapshot.metadata.topics["orders"] = {
      .name = "orders",
      .partitions = {
          {.replicas = {one, two, three}, .leader = one, .isr = {one, two, three}, .min_isr = 2}}};
  return snapshot;
}

Roll roll_of(Snapshot snapshot, RollOptions options = {}, RollState state = {}) {
  options.command_for = [](const BrokerRecord&) { return std::string("true"); };
  return {std::move(options), std::move(state), std::move(snapshot)};
}

std::string steps_of(const Roll& roll) {
  std::vector<std::string> steps;
  for (const BrokerList& step : roll.steps()) steps.push_back(to_string(step));
  return join(steps, " ");
}

std::string filled(std::string_view pattern, const std::string& host) {
  const auto command = fill_restart_command(pattern, {.id = BrokerId{7}, .endpoint = {host, 9092}});
  return command ? *command : std::string(name_of(command.error().code));
}

TEST_CASE("the controller goes last, and a restart that was begun first") {
  CHECK(steps_of(roll_of(five_brokers())) == "1 3 4 5 2");
  CHECK(steps_of(roll_of(five_brokers(), {.by_rack = true})) == "1,3 5 2,4");
  const RollState state{.done = {one}, .restarting = {{.broker = BrokerId{5}}}};
  CHECK(steps_of(roll_of(five_brokers(), {}, state)) == "5 3 4 2");
}

TEST_CASE("a roll that would fail at a later step is refused before the first") {
  CHECK(roll_of(five_brokers()).check_ahead().ok());
  Roll by_rack = roll_of(five_brokers(), {.by_rack = true});
  CHECK(by_rack.check_ahead().error().message ==
        "stopping brokers 1 and 3 would stop acks=all writes to 1 partition; --force accepts that");
  CHECK(by_rack.refusals().front().under_min_isr.size() == 1);
  CHECK(roll_of(five_brokers(), {.by_rack = true, .force = true}).check_ahead().ok());
}

TEST_CASE("a broker that is down stops a roll, unless the roll left it so or may skip it") {
  Snapshot snapshot = five_brokers();
  snapshot.metadata.brokers[BrokerId{4}].liveness = Liveness::down;
  CHECK(roll_of(snapshot).check_ahead().error().code == ErrorCode::broker_down);
  CHECK(roll_of(snapshot, {}, {.restarting = {{.broker = BrokerId{4}}}}).check_ahead().ok());
  Roll skipping = roll_of(snapshot, {.skip_down = true});
  CHECK(skipping.check_ahead().ok());
  CHECK(steps_of(skipping) == "1 3 5 2");
}

TEST_CASE("a roll waits for replicas that are behind, but not for those a move is adding") {
  Snapshot snapshot = five_brokers();
  PartitionState& state = snapshot.metadata.topics["orders"].partitions[0];
  state.isr = {one, two};
  CHECK(to_string(lagging_replicas(snapshot).brokers) == "3");
  state.reassignment = {.original = {one, two}, .target = {one, two, three}};
  CHECK(lagging_replicas(snapshot).replicas == 0);
}

TEST_CASE("only a plain host name is put into a command") {
  CHECK(filled("ssh {host} 'restart k@{id}' ${id} {other}", "k-1.example") ==
        "ssh k-1.example 'restart k@7' ${id} {other}");
  CHECK(filled("{host}", "::1") == "::1");
  for (const char* host : {"a;b", "$(b)", "`b`", "a b", "a'b", "a\"b", "a\nb", "-oX", "*", ""}) {
    CAPTURE(host);
    CHECK(filled("ssh '{host}'", host) == "unsafe");
    CHECK(filled("restart {id}", host) == "restart 7");
  }
}

TEST_CASE("a restart command gets any host as data, and reports its output and status") {
  const BrokerRecord broker{.id = two, .rack = "a b", .endpoint = {"$(echo x);'", 9092}};
  auto process = std::move(*RestartProcess::prepare(
      R"(echo "$REGENT_BROKER_ID $REGENT_BROKER_HOST"; printf %s "$REGENT_BROKER_RACK" >&2; exit 7)",
      broker));
  CHECK(is_running(process->mark()));
  process->release();
  std::vector<std::string> lines;
  while (!process->poll([&](std::string_view line) { lines.emplace_back(line); })) {
  }
  CHECK(join(lines, "|") == "2 $(echo x);'|a b");
  CHECK(process->failure() == "exited with status 7");
  CHECK_FALSE(is_running(process->mark()));
}

}  // namespace
}  // namespace regent
