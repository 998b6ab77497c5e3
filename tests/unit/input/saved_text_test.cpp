#include "cluster/sys/saved_text.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <array>
#include <filesystem>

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

TEST_CASE("every encoding gives the same UTF-8") {
  const std::string expected = "rack=zürich 😀\nid=1\n";
  for (const bool big_endian : {false, true}) {
    for (const int skipped_mark : {0, 1}) {
      const std::u16string_view utf16 = u"\ufeffrack=zürich 😀\r\nid=1\r\n";
      const std::u32string_view utf32 = U"\ufeffrack=zürich 😀\r\nid=1\r\n";
      CHECK(decoded(wide_bytes(utf16.substr(skipped_mark), big_endian)) == expected);
      CHECK(decoded(wide_bytes(utf32.substr(skipped_mark), big_endian)) == expected);
    }
  }
  CHECK(decoded("\xef\xbb\xbf" + expected) == expected);
  CHECK(decoded("z\xfcrich \x93x\x94 é") == "zürich “x” é");
}

TEST_CASE("every line end becomes one newline") {
  CHECK(decoded("a\r\nb\rc\nd\r\r\ne\r\n\r\n\x1a") == "a\nb\nc\nd\ne\n\n");
  CHECK(decoded("").empty());
}

TEST_CASE("what is not text is refused by name") {
  CHECK(decoded("\x1f\x8b\x08").starts_with("error: is compressed with gzip"));
  CHECK(decoded("{\\rtf1\\ansi").starts_with("error: is a rich text"));
  CHECK(decoded("abcdefgh\0ijklmnop"s) == "error: is not a text file: byte 9 is zero");
  CHECK(decoded("\xff\xfex\0y"s) == "error: is UTF-16 text that is damaged or cut short");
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
