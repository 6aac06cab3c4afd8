#pragma once

#include <cstddef>

namespace simulator {

// A place in a call stack. Switching saves only registers, unlike ucontext, which makes a system call.
struct Fiber {
  void* stack_pointer;

  // `entry` must never return.
  static Fiber Start(char* stack_top, void (*entry)());
};

extern "C" __attribute__((visibility("hidden"))) void SwitchFiber(Fiber* save, Fiber resume);

}  // namespace simulator
