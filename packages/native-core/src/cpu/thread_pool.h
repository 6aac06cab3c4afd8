#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <vector>

namespace tenspool::cpu {

// Each thread starts on its own share of the tasks, which keeps data in one core's cache from step to step,
// and then takes from the others'. The caller never waits for a thread that has not joined in, so a busy
// machine slows a loop down to one thread's pace at worst.
class ThreadPool {
 public:
  // One for the process, never destroyed.
  static ThreadPool& Shared();

  int size() const { return static_cast<int>(shares_.size()); }

  template <class Body>
  void ForEach(int64_t count, const Body& body) {
    if (count == 1) return body(0);
    Run(count, [](const void* closure, int64_t task) { (*static_cast<const Body*>(closure))(task); }, &body);
  }

 private:
  using Task = void (*)(const void* closure, int64_t task);

  struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  explicit ThreadPool(int size) : shares_(size) {}

  void Run(int64_t count, Task task, const void* closure);
  void Drain(int thread);
  void Attempt(int64_t task);
  void Serve(int thread);
  uint32_t AwaitLoop(uint32_t seen);

  std::vector<Share> shares_;
  std::mutex in_use_;
  bool started_ = false;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  Task task_ = nullptr;
  const void* closure_ = nullptr;
  // Odd while a loop is open.
  alignas(64) std::atomic<uint32_t> epoch_{0};
  std::atomic<int> sleeping_{0};
  alignas(64) std::atomic<int> working_{0};
};

}  // namespace tenspool::cpu
