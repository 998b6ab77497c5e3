#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <memory>

#include "cluster/net/asio_runtime.h"
#include "cluster/store/open_store.h"
#include "tests/unit/net/loopback.h"

namespace regent::test {

/// An empty place for one cluster's metadata. To put another store through the contract suite,
/// implement this and add it to the list in store_site.cpp.
class StoreSite {
 public:
  virtual ~StoreSite() = default;

  virtual BrokerConfig config() const = 0;
  /// Puts the store out of every broker's reach, and back with its data.
  virtual void take_away() = 0;
  virtual void bring_back() = 0;
};

/// Runs the calling test once for each kind of store.
std::unique_ptr<StoreSite> each_site(AsioRuntime& runtime);

/// Removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// One broker's store, with calls that run the loop until they have their answer.
class Member {
 public:
  Member(AsioRuntime& runtime, const BrokerConfig& config, int id);

  void await(const std::function<bool()>& condition);
  void await_seat(const Seat& expected);
  void await_reachable(bool reachable = true);
  /// Waits for the store to be unreachable, with `words` in the reason.
  void await_problem(std::string_view words);

  /// Starts an operation by passing `start` its callback, and waits for the outcome.
  template <class Outcome>
  Outcome call(const std::function<void(Callback<Outcome>)>& start) {
    std::optional<Outcome> outcome;
    start([&](Outcome result) { outcome = std::move(result); });
    REQUIRE_FALSE(outcome.has_value());
    await([&] { return outcome.has_value(); });
    return *std::move(outcome);
  }

  Result<ControllerEpoch> claim(int seen);
  Status resign(int epoch);
  Result<std::int64_t> challenge(int epoch);
  Status answer(int epoch, std::int64_t number);
  Status commit(int epoch, const std::vector<StoreWrite>& writes);
  Result<StoreContents> try_load();
  StoreContents load();

  const SeatHolder self;
  std::vector<Seat> seats;
  BrokerList expired;
  std::optional<Error> unusable;
  std::unique_ptr<MetadataStore> store;

 private:
  AsioRuntime& runtime_;
};

/// "ok", or the error's code.
std::string verdict(const auto& outcome) {
  if (outcome) return "ok";
  return std::string(name_of(outcome.error().code));
}

inline bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

/// A partition's key under a topic with a name of the greatest length.
std::string long_partition_key(int index);

}  // namespace regent::test
