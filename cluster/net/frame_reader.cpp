#include "cluster/net/frame_reader.h"

#include <algorithm>
#include <utility>

#include "cluster/base/bytes.h"
#include "cluster/base/check.h"

namespace regent {

std::span<char> FrameReader::space(const std::function<std::size_t()>& waiting) {
  if (large_size_ == 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (end_ < buffer_size || has_frame()) return {buffer_.get() + end_, buffer_size - end_};

    large_size_ = *next_size();
    large_filled_ = std::exchange(end_, 0) - prefix_size;
    large_.assign(buffer_.get() + prefix_size, large_filled_);
  }
  if (large_filled_ == large_.size() && large_filled_ < large_size_) {
    const bool last_step = growth * large_filled_ >= large_size_;
    grow_for_overwrite(large_, last_step
                                   ? large_size_
                                   : std::min(large_size_, growth * (large_filled_ + waiting())));
  }
  return std::span(large_).subspan(large_filled_);
}

void FrameReader::filled(std::size_t bytes) { (large_size_ == 0 ? end_ : large_filled_) += bytes; }

std::optional<std::size_t> FrameReader::next_size() const {
  if (large_size_ != 0) return large_size_;
  if (end_ - begin_ < prefix_size) return std::nullopt;
  return load_big_endian<std::uint32_t>(buffer_.get() + begin_);
}

bool FrameReader::has_frame() const {
  if (large_size_ != 0) return large_filled_ == large_size_;
  const auto size = next_size();
  return size && end_ - begin_ - prefix_size >= *size;
}

Bytes FrameReader::take() {
  REGENT_CHECK(has_frame());
  if (large_size_ != 0) {
    large_size_ = 0;
    return std::exchange(large_, {});
  }
  Bytes frame(buffer_.get() + begin_ + prefix_size, *next_size());
  begin_ += prefix_size + frame.size();
  return frame;
}

}  // namespace regent
