#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/storage.h"

// The executor: binds memory to a plan's slots, and has the device run it.
struct tsp_program {
 public:
  tsp_program(std::shared_ptr<tenspool::Device> device, std::span<const int64_t> words,
              std::span<const char* const> texts);
  tsp_program(const tsp_program&) = delete;
  ~tsp_program();

  tsp_signature signature() const { return signature_; }
  void Run(tsp_buffer* const* inputs, const uint64_t* arguments, tsp_buffer** outputs);

 private:
  void Bind(tsp_buffer* const* inputs);

  const std::shared_ptr<tenspool::Device> device_;
  tsp_signature signature_{};
  std::vector<tsp_slot> slots_;
  std::vector<void*> addresses_;
  uint64_t fault_base_ = 0;
  void* plan_ = nullptr;
};
