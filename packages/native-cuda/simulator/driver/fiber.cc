#include "driver/fiber.h"

#ifndef __x86_64__
#error "The simulator runs on x86-64 only."
#endif

asm(R"(
.pushsection .text
.globl SwitchFiber
.hidden SwitchFiber
.type SwitchFiber, @function
SwitchFiber:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  pop %rax
  jmp *%rax
.popsection
)");

namespace simulator {

Fiber Fiber::Start(char* stack_top, void (*entry)()) {
  constexpr int kSavedRegisters = 6;
  // One empty word stands for the return address that a call would have pushed.
  void** const resume_at = reinterpret_cast<void**>(stack_top) - 2;
  *resume_at = reinterpret_cast<void*>(entry);
  return {resume_at - kSavedRegisters};
}

}  // namespace simulator
