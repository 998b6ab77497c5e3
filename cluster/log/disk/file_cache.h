#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "cluster/log/disk/disk.h"
#include "cluster/loop/event_loop.h"

namespace regent {

/// The files that a broker's logs keep open: the most recently used, and none that is idle.
/// Only for the loop.
class FileCache {
 public:
  /// A quarter of the usual limit of 1,024, which leaves the rest to connections.
  static constexpr std::size_t capacity = 256;
  /// A file is closed after going unused for between one and two of these.
  static constexpr Duration idle_period = 10s;

  FileCache(EventLoop& loop, Disk& disk) : loop_(loop), disk_(disk) {}

  /// Opens an existing file, never a new one. The pointer is valid until the next call.
  Result<File*> get(const std::string& path);
  /// Closes the files whose paths start with `prefix`, before they are renamed or removed.
  void forget(const std::string& prefix);

 private:
  struct Entry {
    std::string path;
    std::unique_ptr<File> file;
    std::uint64_t last_use = 0;
  };

  void close_oldest();
  void close_idle_later();

  EventLoop& loop_;
  Disk& disk_;
  std::list<Entry> entries_;  ///< The least recently used first.
  std::map<std::string_view, std::list<Entry>::iterator> by_path_;
  std::uint64_t uses_ = 0;
  Timer sweep_;
};

}  // namespace regent
