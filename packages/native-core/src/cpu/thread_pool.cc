#include "cpu/thread_pool.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "cpu/host_limits.h"

namespace tenspool::cpu {
namespace {

// Long enough to bridge the JavaScript between two ops; waking a sleeper costs tens of microseconds.
constexpr std::chrono::microseconds kSpinTime{300};

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

// Gives the core away now and then: whoever is awaited may be queued on it.
template <class Done>
bool SpinBriefly(Done done) {
  for (int spins = 0; spins < 256; ++spins) {
    if (done()) return true;
    Pause();
  }
  std::this_thread::yield();
  return done();
}

void Futex(std::atomic<uint32_t>& word, int operation, uint32_t value) {
  syscall(SYS_futex, &word, operation | FUTEX_PRIVATE_FLAG, value, nullptr, nullptr, 0);
}

}  // namespace

ThreadPool& ThreadPool::Shared() {
  static ThreadPool* pool = new ThreadPool(ThreadCount());
  return *pool;
}

void ThreadPool::Run(int64_t count, Task task, const void* closure) {
  const std::unique_lock lock(in_use_, std::try_to_lock);
  if (!lock.owns_lock() || size() == 1) {
    for (int64_t each = 0; each < count; ++each) task(closure, each);
    return;
  }
  if (!started_) {
    started_ = true;
    for (int thread = 1; thread < size(); ++thread) std::thread(&ThreadPool::Serve, this, thread).detach();
  }

  task_ = task;
  closure_ = closure;
  for (int thread = 0; thread < size(); ++thread) {
    shares_[thread].next.store((count * thread + size() - 1) / size(), std::memory_order_relaxed);
    shares_[thread].end = (count * (thread + 1) + size() - 1) / size();
  }
  ++epoch_;
  if (sleeping_ > 0) Futex(epoch_, FUTEX_WAKE, static_cast<uint32_t>(std::min<int64_t>(count - 1, size())));
  Drain(0);
  ++epoch_;
  while (!SpinBriefly([this] { return working_ == 0; })) {
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// A task may run out of memory, which the caller must hear of only once the others have stopped.
void ThreadPool::Attempt(int64_t task) {
  try {
    task_(closure_, task);
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    failure_ = std::current_exception();
  }
}

void ThreadPool::Drain(int thread) {
  for (int turn = 0; turn < size(); ++turn) {
    Share& share = shares_[(thread + turn) % size()];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      if (const int64_t each = share.next.fetch_add(1, std::memory_order_relaxed); each < share.end) {
        Attempt(each);
      }
    }
  }
}

void ThreadPool::Serve(int thread) {
  pthread_setname_np(pthread_self(), "tenspool");
  for (uint32_t seen = 0;;) {
    seen = AwaitLoop(seen);
    ++working_;
    if (epoch_ == seen) Drain(thread);
    --working_;
  }
}

uint32_t ThreadPool::AwaitLoop(uint32_t seen) {
  uint32_t epoch = seen;
  const auto opened = [&] { return (epoch = epoch_) % 2 == 1 && epoch != seen; };
  for (;;) {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    do {
      if (SpinBriefly(opened)) return epoch;
    } while (std::chrono::steady_clock::now() < deadline);
    ++sleeping_;
    Futex(epoch_, FUTEX_WAIT, epoch);
    --sleeping_;
  }
}

}  // namespace tenspool::cpu
