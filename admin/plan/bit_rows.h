#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace regent {

/// A matrix of bits, whose rows can be combined a word at a time.
class BitRows {
 public:
  using Word = std::uint64_t;
  static constexpr int word_bits = 64;

  BitRows(int rows, int columns)
      : words_((columns + word_bits - 1) / word_bits),
        bits_(static_cast<std::size_t>(rows) * words_) {}

  int words() const { return words_; }
  Word& word(int row, int at) { return bits_[static_cast<std::size_t>(row) * words_ + at]; }
  Word word(int row, int at) const { return bits_[static_cast<std::size_t>(row) * words_ + at]; }

  bool test(int row, int column) const {
    return (word(row, column / word_bits) & bit(column)) != 0;
  }
  void set(int row, int column) { word(row, column / word_bits) |= bit(column); }
  void clear(int row, int column) { word(row, column / word_bits) &= ~bit(column); }
  void flip(int row, int column) { word(row, column / word_bits) ^= bit(column); }
  void fill(int row, Word pattern) {
    for (int at = 0; at < words_; ++at) word(row, at) = pattern;
  }

  /// Calls `visit(column)` for each bit that is set in the row whose words `word_at(at)` gives.
  void for_each(const auto& word_at, const auto& visit) const {
    for (int at = 0; at < words_; ++at) {
      for (Word rest = word_at(at); rest != 0; rest &= rest - 1) {
        visit(at * word_bits + std::countr_zero(rest));
      }
    }
  }
  void for_each_in(int row, const auto& visit) const {
    for_each([&](int at) { return word(row, at); }, visit);
  }

 private:
  static Word bit(int column) { return Word{1} << (static_cast<unsigned>(column) % word_bits); }

  int words_;
  std::vector<Word> bits_;
};

}  // namespace regent
