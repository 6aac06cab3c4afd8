#include "cpu/job.h"

#include <functional>
#include <numeric>
#include <ranges>

#include "core/word_reader.h"

namespace tenspool::cpu {
namespace {

class JobReader {
 public:
  explicit JobReader(const tsp_step& step)
      : words_({step.params, step.param_count}),
        operands_(step.operands, step.operands + step.operand_count) {
    for (const auto name : std::views::split(std::string_view(step.code), ' ')) {
      loop_names_.emplace_back(name.begin(), name.end());
    }
  }

  int64_t ReadCount() { return words_.Next(); }

  Job ReadJob() {
    Job job;
    job.mode = static_cast<Mode>(words_.Next());
    job.task = {words_.Next(), words_.Next()};
    job.block = {words_.Next(), words_.Next()};
    for (auto& dims : job.dims) dims = words_.Copy(words_.Next());
    job.workspace_bytes = words_.Next();
    job.homes = words_.Copy(words_.Next());
    job.accesses.resize(words_.Count());
    for (Access& access : job.accesses) access = ReadAccess(job);
    job.sections.resize(words_.Count());
    for (Section& section : job.sections) {
      section.resize(words_.Count());
      for (Instruction& instruction : section) instruction = ReadInstruction(job);
    }
    if (const int64_t element_bytes = words_.Next(); element_bytes != 0)
      job.product = ReadProduct(element_bytes);

    for (const int side : {kMajor, kMinor}) {
      if (job.dims[side].empty()) job.dims[side] = {1};
      job.size[side] =
          std::reduce(job.dims[side].begin(), job.dims[side].end(), int64_t{1}, std::multiplies());
      Require(job.task[side] > 0 && job.block[side] > 0, "The program has an empty task or block.");
      job.task_counts[side] = (job.size[side] + job.task[side] - 1) / job.task[side];
    }
    return job;
  }

 private:
  Access ReadAccess(const Job& job) {
    const int64_t operand = words_.Next();
    Access access{
        operand < 0 ? tsp_operand{} : operands_.at(operand), words_.Next(), words_.Next(), words_.Next(), {}};
    for (const int side : {kMajor, kMinor}) {
      access.strides[side] =
          job.dims[side].empty() ? std::vector<int64_t>{0} : words_.Copy(job.dims[side].size());
    }
    return access;
  }

  Instruction ReadInstruction(const Job& job) {
    const auto next_register = [this] { return static_cast<int32_t>(words_.Next()); };
    Instruction read{static_cast<Opcode>(words_.Next()),
                     next_register(),
                     next_register(),
                     next_register(),
                     next_register(),
                     words_.Next(),
                     words_.Next(),
                     words_.Next()};
    switch (read.opcode) {
      case Opcode::kApply:
        read.loop = FindLoop(loop_names_.at(read.x));
        break;
      case Opcode::kScatter:
        read.fold = &FindFold(loop_names_.at(read.c));
        break;
      case Opcode::kBegin:
      case Opcode::kFold:
      case Opcode::kFinish:
        read.fold = &FindFold(loop_names_.at(read.x));
        break;
      case Opcode::kLoad:
      case Opcode::kStore:
      case Opcode::kGather:
        read.mover = &FindMover(job.accesses.at(read.x).element_bytes);
        break;
      case Opcode::kSpread:
        read.mover = &FindMover(read.x);
        break;
      default:
        break;
    }
    return read;
  }

  Product ReadProduct(int64_t element_bytes) {
    Product product{
        element_bytes, words_.Next(), words_.Next(), words_.Next(), words_.Copy(words_.Next()), {}, {}, {}};
    for (Matrix* matrix : {&product.a, &product.b, &product.c}) {
      *matrix = {operands_.at(words_.Next()), words_.Next(), words_.Copy(product.batch.size()), words_.Next(),
                 words_.Next()};
    }
    return product;
  }

  WordReader words_;
  const std::vector<tsp_operand> operands_;
  std::vector<std::string_view> loop_names_;
};

}  // namespace

Step::Step(const tsp_step& encoded) {
  JobReader reader(encoded);
  for (int64_t left = reader.ReadCount(), tasks = 0; left > 0; --left) {
    const Job& job = jobs.emplace_back(reader.ReadJob());
    task_ends.push_back(tasks += job.task_counts[kMajor] * job.task_counts[kMinor]);
  }
}

}  // namespace tenspool::cpu
