#include <doctest/doctest.h>

#include "admin/http/api.h"

namespace regent {
namespace {

std::string problem_with_configs(const std::string& configs) {
  AdminRequest request = CreateTopic{};
  const Status read = decode_admin_request(R"({"topic":"t","configs":)" + configs + "}", request);
  return read ? "none" : read.error().message;
}

TEST_CASE("a request's JSON is bounded in depth and in the keys of one object") {
  CHECK_EQ(problem_with_configs(std::string(1'000'000, '[')), "JSON is nested deeper than 64");
  std::string keys = R"("[:[:":"{:{:")";
  for (int number = 1; number < 1000; ++number) keys += fmt::format(R"(,"k{}":"")", number);
  CHECK_EQ(problem_with_configs("{" + keys + "}"), "none");
  CHECK_EQ(problem_with_configs("{" + keys + R"(,"more":""})"),
           "a JSON object has more than 1000 keys");
}

}  // namespace
}  // namespace regent
