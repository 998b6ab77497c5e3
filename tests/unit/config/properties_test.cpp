#include "cluster/config/files/properties.h"

#include <doctest/doctest.h>

namespace regent {
namespace {

/// "key=value@line" for each entry, or the error.
std::string parsed(std::string_view bytes) {
  const auto properties = parse_properties(bytes, "f");
  if (!properties) return properties.error().message;
  std::string shown;
  for (const Property& entry : *properties) {
    shown += fmt::format("[{}={}@{}]", entry.key, entry.value, entry.line);
  }
  return shown;
}

TEST_CASE("a key ends at the first unescaped equals sign, colon or blank") {
  CHECK(parsed("a=1\nb : 2\nc 3\nd\ne==5\nf\\:g\\ h=x:y=z") ==
        "[a=1@1][b=2@2][c=3@3][d=@4][e==5@5][f:g h=x:y=z@6]");
}

TEST_CASE("comments take a whole line and do not continue") {
  CHECK(parsed("# a=1 \\\n  ! b=2\nc=3 # kept\n") == "[c=3 # kept@3]");
}

TEST_CASE("an odd number of final backslashes continues a line") {
  CHECK(parsed("a=1,\\\n    2,\\  \n  #3\nb=x\\\\\nc=end\\") == "[a=1,2,#3@1][b=x\\@4][c=end@5]");
  CHECK(parsed("a=1\\\n\nb=2") == "[a=1@1][b=2@3]");
}

TEST_CASE("escapes follow Java") {
  CHECK(parsed(R"(a=x\ty\u00e9\q\ud83d\ude00)") == "[a=x\ty\u00e9q\U0001F600@1]");
  CHECK(parsed("\nlog.dirs=C:\\users").starts_with("f:2: log.dirs has a malformed"));
  CHECK(parsed(R"(a=\ud83d)").starts_with("f:1: a has a malformed"));
  CHECK(parsed(R"(log.dirs=/a\u0000b)").starts_with("f:1: log.dirs has a malformed"));
}

TEST_CASE("how a file was saved does not change what it says") {
  const std::string clean = "[a=caf\u00e9@1][b=2@2]";
  CHECK(parsed("\ufeffa=caf\u00e9 \t\r\nb=2\r\n") == clean);
  CHECK(parsed("a=caf\xe9\rb=2") == clean);
  CHECK(parsed("a=caf\u00e9\nb=2\n# Z\xfcrich") == clean);
  CHECK(parsed("\u00a0a\u00a0=\u00a0caf\u00e9\u200b\n\ufeffb=2") == clean);
  std::string utf16 = "\xff\xfe";
  for (const char letter : std::string("a=caf\xe9\nb=2")) utf16 += {letter, '\0'};
  CHECK(parsed(utf16) == clean);
}

TEST_CASE("a written line reads back") {
  CHECK(parsed(property_line("#a b=c", "x\\u\ny=z\\")) == "[#a b=c=x\\u\ny=z\\@1]");
}

}  // namespace
}  // namespace regent
