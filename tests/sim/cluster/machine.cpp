#include "tests/sim/cluster/machine.h"

#include "cluster/base/logging.h"

namespace regent::sim {

Endpoint endpoint_of(BrokerId broker) { return {fmt::format("broker{}", broker), 9092}; }

Machine::Process::Process(World& world, BrokerId id, Duration clock_skew)
    : loop(world.scheduler, endpoint_of(id).host, clock_skew),
      network(world.network.attach(endpoint_of(id).host, loop)),
      store(world.store.attach(id, loop)),
      heartbeat_loop(world.scheduler, endpoint_of(id).host),
      heartbeat_network(world.network.attach(endpoint_of(id).host, heartbeat_loop)) {}

Machine::Machine(World& world, BrokerConfig config)
    : world_(world),
      config_(std::move(config)),
      clock_skew_(world.scheduler.random().between(-2000, 2000)),
      disk_(world.scheduler.random().next()) {}

void Machine::start() {
  if (process_) return;
  log_info("start {}", host());
  world_.network.set_powered(host(), true);
  process_ = std::make_unique<Process>(world_, id(), clock_skew_ + clock_error_);
  process_->loop.after_each_task = [this] { after_task(); };
  process_->loop.interrupt([this] {
    const auto on_stopped = [this](Status status) {
      last_exit_ = std::move(status);
      exit_soon();
    };
    auto started = Broker::start(
        config_,
        {process_->loop, *process_->network, disk_, *process_->store, process_->heartbeats},
        {.on_ready = [] {}, .on_stopped = on_stopped});
    if (!started) return on_stopped(started.error());
    process_->broker = std::move(*started);
  });
  if (!process_->broker) exit_now();
}

void Machine::terminate() {
  log_info("terminate {}", host());
  run([](Broker& broker) { broker.stop(); });
}

void Machine::kill() {
  if (!process_) return;
  log_info("kill {}", host());
  end_process();
}

void Machine::pause() {
  log_info("pause {}", host());
  if (!process_) return;
  process_->loop.pause();
  process_->heartbeat_loop.pause();
}

void Machine::block_loop() {
  log_info("the loop of {} blocks", host());
  if (process_) process_->loop.pause();
}

void Machine::resume() {
  if (!is_paused() || process_->exiting) return;
  log_info("resume {}", host());
  process_->loop.resume();
  process_->heartbeat_loop.resume();
}

void Machine::lose_power() {
  log_info("{} loses power", host());
  world_.network.set_powered(host(), false);
  if (process_) end_process();
  disk_.lose_power();
}

void Machine::stall_disk(bool stalled) {
  if (stalled) log_info("the disk of {} stalls", host());
  if (process_) process_->loop.stall_work(stalled);
}

bool Machine::unmount(const std::string& log_dir) {
  kill();
  disk_.heal();
  disk_.crash_process();
  if (unmounted_.contains(log_dir) || !disk_.rename(log_dir, log_dir + ".unmounted")) return false;
  log_info("{} of {} is unmounted", log_dir, host());
  unmounted_.insert(log_dir);
  REGENT_CHECK(disk_.sync_directory("/").ok());
  return true;
}

void Machine::remount_all() {
  if (unmounted_.empty()) return;
  kill();
  disk_.heal();
  disk_.crash_process();
  for (const std::string& log_dir : std::exchange(unmounted_, {})) {
    if (!disk_.list(log_dir + ".unmounted")) continue;  // It has been wiped.
    log_info("{} of {} is mounted again", log_dir, host());
    REGENT_CHECK(disk_.remove(log_dir) && disk_.rename(log_dir + ".unmounted", log_dir));
  }
  REGENT_CHECK(disk_.sync_directory("/").ok());
}

void Machine::run(Callback<Broker&> task) {
  if (process_) process_->loop.post([this, task = std::move(task)] { task(broker()); });
}

void Machine::after_task() {
  if (process_->exiting) return world_.checker.note_process_ended(id());
  world_.checker.observe(id(), broker());
  if (disk_.halted()) exit_soon();
}

void Machine::exit_soon() {
  if (std::exchange(process_->exiting, true)) return;
  log_info("exiting: {}", disk_.halted() ? "killed in the middle of a write"
                          : last_exit_   ? "stopped"
                                         : last_exit_.error().message);
  process_->loop.pause();
  world_.scheduler.after(0us, process_->lifetime.guard([this] { exit_now(); }));
}

void Machine::exit_now() { disk_.halted() && halt_cuts_power_ ? lose_power() : end_process(); }

void Machine::end_process() {
  world_.checker.note_process_ended(id());
  process_.reset();
  disk_.crash_process();
}

}  // namespace regent::sim
