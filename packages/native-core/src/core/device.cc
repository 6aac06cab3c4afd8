#include "core/device.h"

#include <optional>

namespace tenspool {
namespace {

// Bounds the texts kept for a program that makes checks without ever reading a result.
constexpr size_t kMostRetired = 4096;

void* Open(const tsp_plugin& plugin, int32_t index) {
  int32_t count = 0;
  Call(plugin.count, &count);
  if (index < 0 || index >= count) {
    throw Error(TSP_NOT_FOUND, "There is no " + std::string(plugin.kind) + ":" + std::to_string(index) +
                                   ": this machine has " + std::to_string(count) + " of that kind.");
  }
  void* handle = nullptr;
  Call(plugin.open, index, &handle);
  return handle;
}

}  // namespace

Device::Device(const tsp_plugin& plugin, int32_t index)
    : plugin_(plugin),
      name_(std::string(plugin.kind) + ":" + std::to_string(index)),
      handle_(Open(plugin, index), plugin.close),
      allocator_(plugin, handle(), name_) {}

void Device::Synchronize() {
  tsp_fault fault{};
  Call(plugin_.synchronize, handle(), &fault);
  std::optional<FaultText> text;
  if (fault.id != 0) {
    const auto& [base, texts] = *std::prev(faults_.upper_bound(fault.id));
    text = texts.at(fault.id - base);
  }
  for (const uint64_t base : retired_) faults_.erase(base);
  retired_.clear();
  if (text)
    throw Error(text->code,
                text->before + (text->shows_value ? std::to_string(fault.value) : "") + text->after);
}

uint64_t Device::AddFaults(std::vector<FaultText> texts) {
  if (texts.empty()) return 0;
  if (retired_.size() >= kMostRetired) Synchronize();
  const uint64_t base = next_fault_;
  next_fault_ += texts.size();
  faults_.emplace(base, std::move(texts));
  return base;
}

void Device::RetireFaults(uint64_t base) {
  if (base != 0) retired_.push_back(base);
}

}  // namespace tenspool
