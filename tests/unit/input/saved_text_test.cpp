#include "cluster/sys/user_files.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "admin/input/offset_files.h"
#include "cluster/base/text.h"
#include "cluster/base/text_decoding.h"

namespace regent {
namespace {

using namespace std::string_literals;

std::string decoded(ByteView bytes) {
  const auto text = decode_saved_text(bytes);
  return text ? *text : "error: " + text.error().message;
}

template <class Unit>
Bytes wide_bytes(std::basic_string_view<Unit> units, bool big_endian) {
  Bytes bytes;
  for (const Unit unit : units) {
    for (std::size_t index = 0; index < sizeof unit; ++index) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - index : index));
    }
  }
  return bytes;
}

TEST_CASE("a byte order mark names the encoding") {
  const std::string expected = "rack=zürich 😀\nid=1\n";
  const std::u16string_view utf16 = u"\ufeffrack=zürich 😀\r\nid=1\r\n";
  for (const bool big_endian : {false, true}) {
    CHECK(decoded(wide_bytes(utf16, big_endian)) == expected);
  }
  CHECK(decoded("\xef\xbb\xbf" + expected) == expected);
}

TEST_CASE("every line end becomes one newline") {
  CHECK(decoded("a\r\nb\rc\nd\r\r\ne\r\n\r\n") == "a\nb\nc\nd\ne\n\n");
  CHECK(decoded("").empty());
}

TEST_CASE("any other encoding is refused, not guessed") {
  const std::string refusal = "error: is not plain text: unpack it, or save it as UTF-8";
  CHECK(decoded("\x1f\x8b\x08\0"s) == refusal);
  for (const bool big_endian : {false, true}) {
    CHECK(decoded(wide_bytes(std::u16string_view(u"id=1"), big_endian)) == refusal);
    CHECK(decoded(wide_bytes(std::u32string_view(U"\ufeffid=1"), big_endian)) == refusal);
  }
  CHECK(decoded("\xff\xfex\0y"s) == "error: is UTF-16 text that is damaged or cut short");
  CHECK(decoded("\xff\xfe\x3d\xd8"s) == "error: is UTF-16 text that is damaged or cut short");
}

TEST_CASE("a group's name in Latin-1 is not taken for another group's") {
  const auto file = parse_reset_file({"f.csv", "g,t,0,1\ncaf\xe9,t,0,1\n"});
  REQUIRE_FALSE(file);
  CHECK(file.error().message.starts_with("f.csv:2:4: this is not UTF-8"));
}

TEST_CASE("a pipe is read to its end") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  REQUIRE(::write(ends[1], "a\r\n", 3) == 3);
  ::close(ends[1]);
  CHECK(*read_saved_text(fmt::format("/dev/fd/{}", ends[0])) == "a\n");
  ::close(ends[0]);
}

TEST_CASE("a file that cannot be used is named") {
  CHECK(read_saved_text("no\nsuch").error().message ==
        "no\\x0asuch cannot be read: No such file or directory");
  CHECK(read_saved_text("tests").error().message == "tests is a directory, not a file");

  std::string path = std::filesystem::temp_directory_path() / "regent-large-XXXXXX";
  const int descriptor = ::mkstemp(path.data());
  REQUIRE(::ftruncate(descriptor, max_saved_text_bytes + 1) == 0);
  ::close(descriptor);
  CHECK(read_saved_text(path).error().message == path + " is larger than the limit of 256 MiB");
  std::filesystem::remove(path);
}

TEST_CASE("printable text is well-formed UTF-8 without controls") {
  CHECK(printable("caf\u00e9 \U0001F600") == "caf\u00e9 \U0001F600");
  CHECK(printable("\xc2\x9b") == R"(\xc2\x9b)");
  CHECK(printable("\xe0\x80\x9b") == R"(\xe0\x80\x9b)");  // An overlong escape character.
  CHECK(printable("\xed\xa0\x80") == R"(\xed\xa0\x80)");  // A surrogate.
  CHECK(printable("\xf4\x90\x80\x80") == R"(\xf4\x90\x80\x80)");
}

}  // namespace
}  // namespace regent
