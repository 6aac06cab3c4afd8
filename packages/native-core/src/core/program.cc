#include "core/program.h"

#include <algorithm>
#include <utility>

#include "core/word_reader.h"

using tenspool::Call;
using tenspool::Error;

namespace {

void Require(bool condition, const char* message) {
  if (!condition) throw Error(TSP_INVALID_ARGUMENT, message);
}

}  // namespace

tsp_program::tsp_program(std::shared_ptr<tenspool::Device> device, std::span<const int64_t> words,
                         std::span<const char* const> texts)
    : device_(std::move(device)) {
  tenspool::WordReader reader(words);
  const auto next_text = [&] {
    Require(!texts.empty(), "The program lacks a text.");
    return std::exchange(texts, texts.subspan(1))[0];
  };

  signature_.arguments = reader.Next();
  for (int64_t left = reader.Next(); left > 0; --left) {
    const int64_t role = reader.Next();
    const int64_t bytes = reader.Next();
    const int64_t least = slots_.empty() || slots_.back().role < TSP_SLOT_OUTPUT ? 0 : slots_.back().role;
    Require(role >= least && role <= TSP_SLOT_SCRATCH && bytes >= 0, "The program has a malformed slot.");
    slots_.push_back({static_cast<tsp_slot_role>(role), static_cast<uint64_t>(bytes)});
    signature_.inputs += role < TSP_SLOT_OUTPUT;
    signature_.outputs += role == TSP_SLOT_OUTPUT;
  }
  addresses_.resize(slots_.size());

  std::vector<tsp_step> steps;
  std::vector<std::vector<tsp_operand>> operands;
  for (int64_t left = reader.Next(); left > 0; --left) {
    const auto kind = static_cast<uint32_t>(reader.Next());
    auto& own = operands.emplace_back();
    for (int64_t count = reader.Next(); count > 0; --count) {
      const uint64_t slot = reader.Next();
      const uint64_t offset = reader.Next();
      Require(slot < slots_.size() && offset <= slots_[slot].bytes, "An operand lies outside its slot.");
      own.push_back({static_cast<uint32_t>(slot), offset});
    }
    const auto params = reader.Take(reader.Next());
    steps.push_back({kind, next_text(), own.data(), own.size(), params.data(), params.size()});
  }

  std::vector<tenspool::FaultText> faults;
  for (int64_t left = reader.Next(); left > 0; --left) {
    faults.push_back({static_cast<tsp_code>(reader.Next()), reader.Next() != 0, next_text(), next_text()});
  }
  fault_base_ = device_->AddFaults(std::move(faults));
  const tsp_plan_spec spec{slots_.data(), slots_.size(),        steps.data(),
                           steps.size(),  signature_.arguments, fault_base_};
  try {
    Call(device_->plugin().plan_create, device_->handle(), &spec, &plan_);
  } catch (...) {
    device_->RetireFaults(fault_base_);
    throw;
  }
}

tsp_program::~tsp_program() {
  device_->plugin().plan_destroy(device_->handle(), plan_);
  device_->RetireFaults(fault_base_);
}

void tsp_program::Bind(tsp_buffer* const* inputs) {
  // Writes come first: one may move another input.
  for (size_t slot = 0; slot < signature_.inputs; ++slot) {
    tenspool::Storage& storage = *inputs[slot]->storage;
    Require(storage.device() == device_, "An input is on another device than its program.");
    if (slots_[slot].role != TSP_SLOT_VARIABLE) continue;
    Require(storage.variable(), "A program cannot write a buffer that is not a variable.");
    storage.PrepareWrite();
  }
  for (size_t slot = 0; slot < signature_.inputs; ++slot)
    addresses_[slot] = inputs[slot]->Span(slots_[slot].bytes);
}

void tsp_program::Run(tsp_buffer* const* inputs, const uint64_t* arguments, tsp_buffer** outputs) {
  Bind(inputs);
  size_t made = 0;
  try {
    for (size_t slot = signature_.inputs; slot < slots_.size(); ++slot) {
      if (slots_[slot].role == TSP_SLOT_SCRATCH) {
        addresses_[slot] = device_->allocator().Scratch(slots_[slot].bytes);
        continue;
      }
      outputs[made] = new tsp_buffer{std::make_shared<tenspool::Storage>(device_, slots_[slot].bytes, false)};
      addresses_[slot] = outputs[made++]->storage->address();
    }
    Call(device_->plugin().plan_run, device_->handle(), plan_, addresses_.data(), arguments);
  } catch (...) {
    std::for_each_n(outputs, made, std::default_delete<tsp_buffer>());
    throw;
  }
}
