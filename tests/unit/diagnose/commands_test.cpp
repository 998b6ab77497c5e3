#include "admin/diagnose/impact_report.h"
#include "admin/diagnose/unclean_settings.h"
#include "admin/operations/broker_logs.h"
#include "admin/operations/unclean_switch.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"
#include "tests/unit/diagnose/scene.h"

namespace regent {
namespace {

std::string whatif_text(const Scene& scene, const BrokerList& lost) {
  const Metadata& metadata = scene.snapshot.metadata;
  return describe_impact(report_impact(metadata, lost, foresee_loss(scene.snapshot, lost)),
                         scene.snapshot,
                         CommandWriter(scene.snapshot, "--bootstrap-server b:9092"));
}

TEST_CASE("values reach a pasted command as data") {
  CHECK(flag("--topic", "-rf") == "--topic=-rf");
  CHECK(flag("--dir", "/a b;$(x)") == "--dir '/a b;$(x)'");
  Scene scene(3);
  scene.snapshot.metadata.cluster.id = "-Ab";
  scene.stop(1);
  scene.snapshot.unreachable = ids({2});
  CHECK(CommandWriter(scene.snapshot).regent("doctor") ==
        "regent doctor --bootstrap-server host3:9092 --expect-cluster-id=-Ab");
}

TEST_CASE("a chain of commands names its cluster once") {
  Scene scene(1);
  scene.snapshot.metadata.cluster.id = "C";
  const CommandWriter commands(scene.snapshot, "--admin-url u");
  const std::string odd = flag("--group", "it's && regent --admin-url u --expect-cluster-id C");
  const std::string one = commands.regent("groups " + odd);
  CHECK(commands.shortened(one) == one);
  const std::string chain =
      commands.shortened(one + " > f && regent local up && " + commands.regent("doctor"));
  CHECK(chain ==
        "(on_cluster() { regent \"$@\" --admin-url u --expect-cluster-id C; }; "
        "on_cluster groups " +
            odd + " > f && regent local up && on_cluster doctor)");
  CHECK(commands.shortened(chain) == chain);

  const CommandWriter named(scene.snapshot, "--context prod");
  CHECK(named.shortened(named.regent("a") + " && " + named.regent("b")) ==
        "regent a --context prod && regent b --context prod");
}

TEST_CASE("a command names a cluster even if the snapshot does not") {
  const Snapshot nameless;
  CHECK(CommandWriter(nameless).regent("elect") == "regent elect --bootstrap-server HOST:PORT");
}

TEST_CASE("an impact tells waiting from fixing") {
  Scene scene(3);
  scene.add_topic("orders", {ids({1, 2, 3})}, 2);
  CHECK(whatif_text(scene, ids({1})) ==
        "Safe: without broker 1, no partition goes offline or stops taking acks=all writes.\n"
        "1 leadership would move:\n"
        "  to broker 2: orders-0 (it would lead 1, up from 0)\n");
  scene.stop(3);
  CHECK_SAYS(whatif_text(scene, ids({1})), "Bring it back first.");
  scene.start(3);
  CHECK_SAYS(whatif_text(scene, ids({1})), "Broker 3 is still catching up. Waiting will help.");
  scene.catch_up(3);
  scene.add_topic("lone", {ids({1})});
  scene.add_topic("pair", {ids({1, 2})}, 2);
  const std::string text = whatif_text(scene, ids({1}));
  CHECK_SAYS(text, "--topic lone --replication-factor 2 --broker-list 1,2,3");
  CHECK_SAYS(text, "--topic pair --replication-factor 3");
  CHECK_SAYS(text, "--topic pair --add-config min.insync.replicas=1");
}

TEST_CASE("a timed toggle ends up off, even where it was on for good") {
  Scene scene(1);
  scene.add_topic("orders", {ids({1})});
  const Snapshot& snapshot = scene.snapshot;
  const std::string key(unclean_election_key);
  CHECK(plan_unclean_on(snapshot, "orders", 10min).size() == 1);
  CHECK(plan_unclean_off(snapshot, std::nullopt).empty());

  scene.broker(1).file_configs[key] = "true";
  const auto requests = plan_unclean_on(snapshot, "orders", 10min);
  REQUIRE(requests.size() == 2);
  CHECK(requests[0].set.at(key) == "false");
  CHECK(requests[1].expires_after_ms == Duration(10min));

  scene.topic("orders").overrides.values[key] = "true";
  const auto off = plan_unclean_off(snapshot, std::nullopt);
  REQUIRE(off.size() == 2);
  CHECK(off[0].set.at(key) == "false");
  CHECK(off[1].name == "orders");
}

TEST_CASE("a log line is about a topic only if it names it whole") {
  CHECK(mentions("orders-1: leader is 2", "orders", std::nullopt));
  CHECK(mentions("Created topic orders.", "orders", std::nullopt));
  CHECK(mentions("now leads orders-1.", "orders", 1));
  CHECK_FALSE(mentions("orders-10 and orders", "orders", 1));
  CHECK_FALSE(mentions("old-orders-1 orders-eu-1 orders2", "orders", std::nullopt));
}

TEST_CASE("the manual and the schema have every finding code, and no other") {
  std::vector<std::string> codes;
  for (std::string_view names = enum_names(FindingCode{}); !names.empty();) {
    codes.emplace_back(take_name(names));
  }
  const std::string manual = *read_saved_text("docs/findings.md");
  std::vector<std::string> sections;
  for (const std::string_view line : split(manual, '\n')) {
    if (line.starts_with("### ")) sections.emplace_back(line.substr(4));
  }
  CHECK(join(sections, " ") == join(codes, " "));
  const Json schema = *parse_json(*read_saved_text("schemas/doctor.schema.json"));
  CHECK(schema["$defs"]["finding_code"]["enum"].dump() == as_json(codes).dump());
}

}  // namespace
}  // namespace regent
