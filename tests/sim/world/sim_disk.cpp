#include "tests/sim/world/sim_disk.h"

#include <algorithm>

#include "tests/sim/world/sim_file_tree.h"

namespace regent::sim {

struct SimDisk::Machine {
  static constexpr std::int64_t ample_bytes = std::int64_t{1} << 40;

  explicit Machine(std::uint64_t seed) : random(seed) {}

  Random random;
  SimFileTree tree;
  Counters counters;
  std::int64_t boot = 0;
  std::int64_t process = 0;
  std::optional<std::int64_t> changes_left;
  bool halted = false;
  std::optional<std::int64_t> capacity;
  int failing_writes = 0;
  int failing_syncs = 0;
  int cold_read_percent = 0;

  std::int64_t free_bytes() const {
    return std::max<std::int64_t>(0, capacity.value_or(ample_bytes) - tree.find("/")->used_bytes());
  }
  bool has_room_for(std::int64_t bytes) const {
    return !capacity || bytes <= 0 || bytes <= free_bytes();
  }

  Status running() const {
    return halted ? fail(ErrorCode::io_error, "the process is dead") : Status();
  }
  Status begin_change() {
    if (changes_left && (*changes_left)-- == 0) halted = true;
    return running();
  }
  Status begin_sync(const std::string& path) {
    ++counters.syncs;
    if (failing_syncs == 0) return {};
    --failing_syncs;
    return fail(ErrorCode::io_error, "cannot sync {}: Input/output error", path);
  }

  Result<SimNodePtr> existing(const std::string& path) const {
    REGENT_TRY(running());
    if (SimNodePtr node = tree.find(path)) return node;
    return fail(ErrorCode::not_found, "there is no {}", path);
  }
  Result<SimNodePtr> create(const std::string& path) {
    const SimFileTree::Place place = tree.place_of(path);
    if (!place.directory) return fail(ErrorCode::not_found, "{} has no parent", path);
    REGENT_TRY(begin_change());
    if (!has_room_for(1)) return fail(ErrorCode::disk_full, "no space to create {}", path);
    auto node = std::make_shared<SimNode>();
    tree.move(node, {}, place);
    return node;
  }
  SimFileData& data_of(const std::string& path) const {
    const SimNodePtr node = tree.find(path);
    REGENT_CHECK(node && !node->is_directory);
    return node->data;
  }
};

namespace {

/// A process's hold on a file or directory.
struct SimHandle {
  std::shared_ptr<SimDisk::Machine> machine;
  SimNodePtr node;
  std::int64_t process = machine->process;

  bool alive() const { return process == machine->process && !machine->halted; }
  Status running() const { return alive() ? Status() : fail(ErrorCode::io_error, "it is dead"); }
  Status begin_change() const { return alive() ? machine->begin_change() : running(); }
};

class SimMapping : public Mapping {
 public:
  SimMapping(SimHandle handle, std::size_t bytes) : handle_(std::move(handle)), bytes_(bytes) {}

  char* data() override {
    if (!handle_.alive()) {
      nowhere_.resize(bytes_);
      return nowhere_.data();
    }
    REGENT_CHECK(bytes_ <= handle_.node->data.bytes().size());  // SIGBUS, on a real machine.
    return handle_.node->data.mapped_bytes();
  }

 private:
  SimHandle handle_;
  std::size_t bytes_;
  Bytes nowhere_;
};

class SimLock : public DirectoryLock {
 public:
  explicit SimLock(SimHandle handle) : handle_(std::move(handle)) { handle_.node->locked = true; }
  ~SimLock() override {
    if (handle_.alive()) handle_.node->locked = false;
  }

  bool sync_together(const std::vector<std::string>& /*folders*/) override {
    SimDisk::Machine& machine = *handle_.machine;
    if (!handle_.begin_change() || !machine.begin_sync("/")) return false;
    machine.tree.for_each([&](const std::string&, SimNode& node) {
      node.is_directory ? machine.tree.sync(node) : node.data.sync();
    });
    return true;
  }

 private:
  SimHandle handle_;
};

class SimFile : public File {
 public:
  SimFile(SimHandle handle, std::string path)
      : handle_(std::move(handle)),
        machine_(*handle_.machine),
        data_(handle_.node->data),
        path_(std::move(path)) {
    ++machine_.counters.open_files;
  }
  ~SimFile() override { --machine_.counters.open_files; }

  Result<std::int64_t> size() override {
    REGENT_TRY(handle_.running());
    return std::ssize(data_.bytes());
  }

  Result<std::size_t> read_at(std::int64_t position, std::span<char> into) override {
    REGENT_TRY(handle_.running());
    const ByteView bytes = data_.bytes();
    const std::size_t count =
        bytes.copy(into.data(), into.size(), std::min<std::size_t>(position, bytes.size()));
    machine_.counters.bytes_read += static_cast<std::int64_t>(count);
    return count;
  }

  bool read_cached_at(std::int64_t position, std::span<char> into) override {
    if (machine_.random.percent(machine_.cold_read_percent)) return false;
    const auto count = read_at(position, into);
    return count && *count == into.size();
  }

  Status write_at(std::int64_t position, ByteView bytes) override {
    REGENT_TRY(handle_.running());
    ++machine_.counters.writes;
    Status outcome = machine_.begin_change();
    if (outcome && machine_.failing_writes > 0) {
      --machine_.failing_writes;
      outcome = fail(ErrorCode::io_error, "cannot write {}: Input/output error", path_);
    }
    if (!outcome) bytes = bytes.substr(0, machine_.random.between<std::size_t>(0, bytes.size()));
    const std::int64_t held = handle_.node->used_bytes();
    if (!machine_.has_room_for(position + std::ssize(bytes) - held)) {
      bytes = bytes.substr(0, std::max<std::int64_t>(0, held + machine_.free_bytes() - position));
      if (outcome) outcome = fail(ErrorCode::disk_full, "cannot write {}: No space left", path_);
    }
    data_.write(position, bytes);
    return outcome;
  }

  Status truncate(std::int64_t size) override {
    REGENT_TRY(handle_.begin_change());
    data_.truncate(size);
    return {};
  }

  Status reserve(std::int64_t bytes) override {
    REGENT_TRY(handle_.begin_change());
    if (!machine_.has_room_for(bytes - handle_.node->used_bytes())) {
      return fail(ErrorCode::disk_full, "no space to reserve for {}", path_);
    }
    handle_.node->reserved_bytes = std::max(handle_.node->reserved_bytes, bytes);
    return {};
  }

  Status sync() override {
    REGENT_TRY(handle_.begin_change());
    Status synced = machine_.begin_sync(path_);
    synced ? data_.sync() : data_.fail_sync();
    if (!synced && machine_.random.percent(50)) data_.forget_cached();
    return synced;
  }

  void forget_cached() override {
    if (handle_.alive()) data_.forget_cached();
  }

  Result<std::unique_ptr<Mapping>> map(std::size_t bytes) override {
    REGENT_TRY(handle_.running());
    return {std::make_unique<SimMapping>(handle_, bytes)};
  }

 private:
  SimHandle handle_;
  SimDisk::Machine& machine_;
  SimFileData& data_;
  std::string path_;
};

}  // namespace

SimDisk::SimDisk(std::uint64_t seed) : machine_(std::make_shared<Machine>(seed)) {}
SimDisk::~SimDisk() = default;

void SimDisk::crash_process() {
  ++machine_->process;
  machine_->halted = false;
  machine_->changes_left.reset();
  machine_->tree.for_each([](const std::string&, SimNode& node) { node.locked = false; });
}

void SimDisk::lose_power() {
  ++machine_->boot;
  machine_->tree.lose_power(machine_->random);
  crash_process();
}

void SimDisk::wipe() {
  machine_->tree = {};
  crash_process();
}

void SimDisk::halt_after(std::int64_t changes) { machine_->changes_left = changes; }
bool SimDisk::halted() const { return machine_->halted; }
void SimDisk::set_capacity(std::optional<std::int64_t> bytes) { machine_->capacity = bytes; }
std::int64_t SimDisk::used_bytes() const { return machine_->tree.find("/")->used_bytes(); }
void SimDisk::fail_writes(int count) { machine_->failing_writes = count; }
void SimDisk::fail_syncs(int count) { machine_->failing_syncs = count; }
void SimDisk::set_cold_read_percent(int percent) { machine_->cold_read_percent = percent; }
const SimDisk::Counters& SimDisk::counters() const { return machine_->counters; }

void SimDisk::heal() {
  machine_->capacity.reset();
  machine_->failing_writes = machine_->failing_syncs = 0;
}

std::vector<std::string> SimDisk::files(std::string_view suffix) const {
  std::vector<std::string> paths;
  machine_->tree.for_each([&](const std::string& path, const SimNode& node) {
    if (!node.is_directory && path.ends_with(suffix)) paths.push_back(path);
  });
  std::ranges::sort(paths);
  return paths;
}

Bytes SimDisk::contents(const std::string& path) const {
  return Bytes(machine_->data_of(path).bytes());
}

void SimDisk::flip_byte(const std::string& path, std::int64_t position) {
  machine_->data_of(path).flip_byte(position);
}

void SimDisk::cut_file(const std::string& path, std::int64_t size) {
  SimFileData& data = machine_->data_of(path);
  data.truncate(size);
  data.sync();
}

Result<std::unique_ptr<File>> SimDisk::open(const std::string& path, IfMissing if_missing) {
  auto node = machine_->existing(path);
  if (!node && if_missing == IfMissing::create) node = machine_->create(path);
  if (!node) return node.error();
  if ((*node)->is_directory) return fail(ErrorCode::io_error, "{} is a directory", path);
  return {std::make_unique<SimFile>(SimHandle{machine_, *node}, path)};
}

Result<std::vector<DirectoryEntry>> SimDisk::list(const std::string& directory) {
  REGENT_ASSIGN(node, machine_->existing(directory));
  if (!node->is_directory) return fail(ErrorCode::io_error, "{} is not a directory", directory);
  std::vector<DirectoryEntry> entries;
  entries.reserve(node->entries.size());
  for (const auto& [name, child] : node->entries) {
    entries.push_back({name, child->is_directory, std::ssize(child->data.bytes())});
  }
  return entries;
}

Status SimDisk::make_directory(const std::string& path) {
  if (machine_->existing(path)) return fail(ErrorCode::already_exists, "{} exists", path);
  REGENT_ASSIGN(node, machine_->create(path));
  node->is_directory = true;
  return {};
}

Status SimDisk::rename(const std::string& from, const std::string& to) {
  SimFileTree& tree = machine_->tree;
  REGENT_ASSIGN(node, machine_->existing(from));
  const SimFileTree::Place target = tree.place_of(to);
  if (!target.directory) return fail(ErrorCode::not_found, "{} has no parent", to);
  if (const SimNodePtr old = tree.find(to); old && !old->entries.empty()) {
    return fail(ErrorCode::already_exists, "{} is not empty", to);
  }
  REGENT_TRY(machine_->begin_change());
  tree.move(node, tree.place_of(from), target);
  return {};
}

Status SimDisk::remove(const std::string& path) {
  const SimNodePtr node = machine_->tree.find(path);
  if (!node) return machine_->running();
  while (!node->entries.empty()) REGENT_TRY(remove(path + "/" + node->entries.begin()->first));
  REGENT_TRY(machine_->begin_change());
  machine_->tree.move(node, machine_->tree.place_of(path), {});
  return {};
}

Status SimDisk::sync_directory(const std::string& path) {
  REGENT_ASSIGN(node, machine_->existing(path));
  REGENT_TRY(machine_->begin_change());
  REGENT_TRY(machine_->begin_sync(path));
  machine_->tree.sync(*node);
  return {};
}

Result<std::unique_ptr<DirectoryLock>> SimDisk::lock(const std::string& directory) {
  REGENT_ASSIGN(node, machine_->existing(directory));
  if (node->locked) return fail(ErrorCode::in_use, "{} is locked", directory);
  return {std::make_unique<SimLock>(SimHandle{machine_, node})};
}

Result<DiskSpace> SimDisk::space(const std::string& directory) {
  REGENT_TRY(machine_->existing(directory));
  return DiskSpace{machine_->capacity.value_or(Machine::ample_bytes), machine_->free_bytes()};
}

std::string SimDisk::mount_id(const std::string& /*directory*/) {
  return fmt::format("boot-{}", machine_->boot);
}

}  // namespace regent::sim
