#include "tests/unit/store/store_site.h"

#include <cstdlib>

#include "tests/unit/store/quorum_site.h"
#include "tests/unit/store/zookeeper_site.h"

namespace regent::test {
namespace {

class EmbeddedSite final : public StoreSite {
 public:
  BrokerConfig config() const override { return {.metadata_dir = folder_.path() / "here"}; }
  void take_away() override { rename(folder_.path() / "here", folder_.path() / "away"); }
  void bring_back() override { rename(folder_.path() / "away", folder_.path() / "here"); }

 private:
  ScratchFolder folder_;
};

}  // namespace

std::unique_ptr<StoreSite> each_site(AsioRuntime& runtime) {
  std::unique_ptr<StoreSite> site;
  SUBCASE("embedded") { site = std::make_unique<EmbeddedSite>(); }
  SUBCASE("zookeeper") { site = std::make_unique<ZooKeeperSite>(); }
  SUBCASE("quorum") { site = std::make_unique<QuorumSite>(runtime); }
  return site;
}

ScratchFolder::ScratchFolder() {
  // In memory where possible: these tests sync thousands of times.
  const bool in_memory = ::access("/dev/shm", W_OK) == 0;
  std::string name =
      (in_memory ? "/dev/shm" : std::filesystem::temp_directory_path()) / "regent-store-XXXXXX";
  REGENT_CHECK(::mkdtemp(name.data()) != nullptr);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Member::Member(AsioRuntime& runtime, const BrokerConfig& config, int id)
    : self{BrokerId{id}, {"broker", static_cast<std::uint16_t>(id)}}, runtime_(runtime) {
  auto opened = config.quorum_voters.empty() ? open_store(config, runtime.loop())
                                             : open_in_quorum(runtime, config, id);
  REQUIRE_MESSAGE(opened.ok(), opened.error().message);
  store = *std::move(opened);
  store->start({.on_seat =
                    [this](const Seat& seat) {
                      if (!seats.empty()) CHECK(seat != seats.back());
                      if (!seats.empty()) CHECK(seat.epoch >= seats.back().epoch);
                      seats.push_back(seat);
                    },
                .on_session_expired = [this](BrokerId broker) { expired.push_back(broker); },
                .on_unusable = [this](const Error& error) { unusable = error; }});
  await([this] { return unusable || (!seats.empty() && store->health().reachable); });
}

void Member::await(const std::function<bool()>& condition) {
  const bool held = runtime_.run_until(condition, patience);
  REQUIRE_MESSAGE(held, "the store's problem: ", (store ? store->health().problem : ""));
}

void Member::await_seat(const Seat& expected) {
  await([&] { return seats.back() == expected; });
}

void Member::await_reachable(bool reachable) {
  await([&] { return store->health().reachable == reachable; });
}

void Member::await_problem(std::string_view words) {
  await([&] { return mentions(store->health().problem, words); });
  CHECK_FALSE(store->health().reachable);
}

Result<ControllerEpoch> Member::claim(int seen) {
  return call<Result<ControllerEpoch>>(
      [&](const auto& done) { store->claim(ControllerEpoch{seen}, self, done); });
}

Status Member::resign(int epoch) {
  return call<Status>([&](const auto& done) { store->resign(ControllerEpoch{epoch}, done); });
}

Result<std::int64_t> Member::challenge(int epoch) {
  return call<Result<std::int64_t>>(
      [&](const auto& done) { store->challenge(ControllerEpoch{epoch}, done); });
}

Status Member::answer(int epoch, std::int64_t number) {
  return call<Status>(
      [&](const auto& done) { store->answer(ControllerEpoch{epoch}, number, done); });
}

Status Member::commit(int epoch, const std::vector<StoreWrite>& writes) {
  return call<Status>(
      [&](const auto& done) { store->commit(ControllerEpoch{epoch}, writes, done); });
}

Result<StoreContents> Member::try_load() {
  return call<Result<StoreContents>>([&](const auto& done) { store->load(done); });
}

StoreContents Member::load() {
  Result<StoreContents> contents = try_load();
  REQUIRE_MESSAGE(contents.ok(), contents.error().message);
  return *std::move(contents);
}

std::string long_partition_key(int index) {
  return fmt::format("/brokers/topics/{}/partitions/{}/state", std::string(249, 't'), index);
}

}  // namespace regent::test
