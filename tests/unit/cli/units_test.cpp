#include "cli/framework/units.h"

#include <doctest/doctest.h>

#include "cli/configs/configs.h"
#include "cli/topics/pattern.h"
#include "cluster/base/readable.h"

namespace regent {
namespace {

TEST_CASE("durations carry a unit") {
  CHECK(*parse_duration("250ms") == 250ms);
  CHECK(*parse_duration(" 1h 30M ") == 90min);
  CHECK(*parse_duration("1.5d") == 36h);
  CHECK(*parse_duration("0") == 0ms);
  CHECK(*parse_duration("10000", true) == 10s);
  for (const char* bad :
       {"", "30", "-5s", "s", "1h30", "1.2.3s", "5x", "1e3s", "99999999999999d"}) {
    CHECK_MESSAGE(!parse_duration(bad).ok(), std::string(bad));
  }
}

TEST_CASE("sizes and rates are exact, or refused") {
  CHECK(*parse_bytes("9223372036854775807") == 9223372036854775807);
  CHECK(*parse_bytes("10MB") == 10'000'000);
  CHECK(*parse_bytes("1.5 gib") == 1'610'612'736);
  CHECK(*parse_rate("10MiB/s") == 10'485'760);
  CHECK(*parse_rate("-1") == -1);
  for (const char* bad : {"", "0", "-2", "10M", "1.5", "1,000", "9999999999TB", "1MB2"}) {
    CHECK_MESSAGE(!parse_rate(bad).ok(), std::string(bad));
  }
}

TEST_CASE("a config value with a unit becomes a number in its key's own") {
  CHECK(*in_keys_own_unit("retention.ms", "7d") == "604800000");
  CHECK(*in_keys_own_unit("log.retention.hours", "1 week") == "168");
  CHECK(*in_keys_own_unit("retention.bytes", "1.5GiB") == "1610612736");
  CHECK(*in_keys_own_unit("leader.replication.throttled.rate", "10MB/s") == "10000000");
  CHECK(*in_keys_own_unit("retention.ms", "-1") == "-1");
  CHECK(*in_keys_own_unit("message.format.version", "2.8-IV1") == "2.8-IV1");
  CHECK(!in_keys_own_unit("log.retention.hours", "90m").ok());
  for (const char* bad : {"6M", "1GB", "604,800,000", "1e9"}) {
    CHECK_MESSAGE(!in_keys_own_unit("retention.ms", bad).ok(), std::string(bad));
  }
}

TEST_CASE("what is printed can be typed back") {
  for (const Duration duration : std::vector<Duration>{0ms, 250ms, 45s, 200s, 2h, 52h}) {
    CHECK(*parse_duration(format_duration(duration)) == duration);
  }
  CHECK(format_duration(200s) == "3m20s");
  CHECK(format_bytes(1023) == "1023 B");
  CHECK(format_bytes(1'048'575) == "1.0 MiB");
  CHECK(*parse_rate(format_rate(1'572'864)) == 1'572'864);
  CHECK(shell_word("h:1,h:2") == "h:1,h:2");
  CHECK(shell_word("it's $x") == R"('it'\''s $x')");
  CHECK(format_table({{"é", "b"}, {"long\n", ""}}, " ") == " é         b\n long\\x0a\n");
}

TEST_CASE("lists are read as people type them") {
  CHECK(to_string(*parse_broker_ids(" 1, 2 3,")) == "1,2,3");
  for (const char* bad : {"", ",", "1,1", "1,x", "-1", "2147483648"}) {
    CHECK_MESSAGE(!parse_broker_ids(bad).ok(), std::string(bad));
  }
  CHECK(*parse_bootstrap_servers("PLAINTEXT://a:1, [::1]:2,:3") ==
        std::vector<Endpoint>{{"a", 1}, {"::1", 2}, {"localhost", 3}});
  for (const char* bad : {"", "a", "a:0", "a:65536", "http://a:1"}) {
    CHECK_MESSAGE(!parse_bootstrap_servers(bad).ok(), std::string(bad));
  }
}

TEST_CASE("a list of configs keeps commas in brackets") {
  ConfigMap configs;
  REQUIRE(parse_config_list("a=1, b=[x,y] ,c=,d=e=f,", configs).ok());
  CHECK(configs == ConfigMap{{"a", "1"}, {"b", "x,y"}, {"c", ""}, {"d", "e=f"}});
  for (const char* bad : {"a=2", "k=x,y", "=1", "k=[x"}) {
    CHECK_MESSAGE(!parse_config_list(bad, configs).ok(), std::string(bad));
  }
}

TEST_CASE("a topic pattern matches whole names, and knows which it spells out") {
  const TopicPattern pattern = *TopicPattern::parse(R"("a.b, c\.d,e\d")");
  for (const char* name : {"a.b", "aXb", "c.d", "e1"}) CHECK(pattern.matches(name));
  for (const char* name : {"a.bc", "cXd", "ed"}) CHECK(!pattern.matches(name));
  for (const char* name : {"a.b", "c.d"}) CHECK(pattern.names(name));
  for (const char* name : {"aXb", "e1", "ed"}) CHECK(!pattern.names(name));
  CHECK(!pattern.only_topic());
  CHECK(TopicPattern::parse("my-topic")->only_topic() == "my-topic");
  CHECK(!TopicPattern::parse("*").ok());
  CHECK(!TopicPattern::parse("(a*)*b")->matches(std::string(249, 'a')));
}

}  // namespace
}  // namespace regent
