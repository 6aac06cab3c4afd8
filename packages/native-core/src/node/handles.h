#pragma once

#include <node_api.h>

#include <cstdint>
#include <vector>

#include "tenspool/tenspool.h"

namespace tenspool::node {

// Buffers and programs by number, each freed once the JavaScript object that owns it has been collected.
// Finalizers would wait for the event loop, which a training loop never reaches, so owners are held weakly
// and swept on demand.
class Handles {
 public:
  explicit Handles(napi_env env) : env_(env) {}
  Handles(const Handles&) = delete;
  ~Handles();

  int32_t Add(tsp_buffer* buffer) { return Add(Entry{buffer, nullptr}); }
  int32_t Add(tsp_program* program) { return Add(Entry{nullptr, program}); }
  void SetOwner(int32_t handle, napi_value owner);
  tsp_buffer* Buffer(int32_t handle) const;
  tsp_program* Program(int32_t handle) const;
  void Release(int32_t handle);

  // Looks at those that a minor collection can have freed.
  void SweepYoung();
  void SweepAll();
  size_t size() const { return entries_.size() - vacant_.size(); }

 private:
  struct Entry {
    tsp_buffer* buffer = nullptr;
    tsp_program* program = nullptr;
    napi_ref owner = nullptr;
    bool listed_young = false;
    uint8_t sweeps_survived = 0;
  };

  int32_t Add(Entry entry);
  const Entry& At(int32_t handle) const;
  void ReleaseIfOrphaned(int32_t handle);

  const napi_env env_;
  std::vector<Entry> entries_;
  std::vector<int32_t> vacant_;
  std::vector<int32_t> young_;
};

}  // namespace tenspool::node
