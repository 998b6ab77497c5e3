#include "admin/backend/pool.h"

#include <doctest/doctest.h>

#include <future>

namespace regent {
namespace {

TEST_CASE("a pool lends a connection again, and loses no place to one that it could not make") {
  int attempts = 0;
  Pool<int> pool(1, [&]() -> Result<std::unique_ptr<int>> {
    if (++attempts == 1) return Error{ErrorCode::not_authorized, "refused"};
    return std::make_unique<int>(attempts);
  });
  CHECK(pool.lease().error().code == ErrorCode::not_authorized);
  CHECK(**pool.lease() == 2);
  CHECK(**pool.lease() == 2);
  pool.close();
  CHECK(!pool.lease().ok());
}

TEST_CASE("a pool that is stuck keeps only a few waiting, and serves those when it moves again") {
  Pool<int> pool(1, [] { return Result(std::make_unique<int>()); });
  Pool<int>::Lease held = *pool.lease();
  const auto ask = [&] { return pool.lease().ok(); };
  std::future<bool> first = std::async(std::launch::async, ask);
  std::future<bool> second = std::async(std::launch::async, ask);
  const auto has_ended = [](const auto& it) {
    return it.wait_for(10ms) == std::future_status::ready;
  };
  while (!has_ended(first) && !has_ended(second)) continue;
  held.reset();
  CHECK(first.get() != second.get());
}

}  // namespace
}  // namespace regent
