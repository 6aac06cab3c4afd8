#include "cpu/interpreter.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "cpu/product.h"
#include "cpu/thread_pool.h"

namespace tenspool::cpu {
namespace {

// One thread's registers.
struct Workspace {
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines;
  std::vector<void*> registers;
  // Whose uniform values and invariant blocks they hold.
  const Job* job = nullptr;
  uint64_t run = 0;
};

// Part of a block over which an access moves at fixed strides.
struct Patch {
  int64_t in_memory, in_block;
  int64_t rows, columns;
  int64_t row_stride, column_stride;
};

class Interpreter {
 public:
  Interpreter(const Job& job, const Launch& launch, Workspace& workspace, uint64_t run)
      : job_(job), launch_(launch) {
    const bool prepared = workspace.job == &job && workspace.run == run;
    if (!prepared) {
      workspace.job = &job;
      workspace.run = run;
      workspace.lines.resize(std::max<size_t>(workspace.lines.size(), job.workspace_bytes / 64));
      workspace.registers.resize(std::max(workspace.registers.size(), job.homes.size() + 1));
    }
    // Register -1 stands for none.
    registers_ = workspace.registers.data() + 1;
    if (prepared) return;
    auto* memory = reinterpret_cast<std::byte*>(workspace.lines.data());
    for (size_t each = 0; each < job.homes.size(); ++each) registers_[each] = memory + job.homes[each];
    Run(job.sections[0], {{0, 0}, {1, 1}});
    Run(job.sections[1], {{0, 0}, job.block});
  }

  void RunTask(int64_t number) {
    const Sides<int64_t> place{number / job_.task_counts[kMinor], number % job_.task_counts[kMinor]};
    Region task;
    for (const int side : {kMajor, kMinor}) {
      task.start[side] = place[side] * job_.task[side];
      task.count[side] = std::min(job_.task[side], job_.size[side] - task.start[side]);
    }
    if (job_.product) {
      MultiplyRegion(*job_.product, launch_.slots, task);
      if (job_.sections[3].empty()) return;
    }

    const int reduced = job_.mode == Mode::kColumns ? kMajor : kMinor;
    const int kept = 1 - reduced;
    part_ = place[reduced];
    Region rows{{0, 0}, {1, 1}};
    ForEachBlock(task, kept, rows, [&] {
      Run(job_.sections[2], rows);
      for (size_t pass = 3; pass < job_.sections.size(); pass += 2) {
        Region block = rows;
        ForEachBlock(task, reduced, block, [&] { Run(job_.sections[pass], block); });
        Run(job_.sections[pass + 1], rows);
      }
    });
  }

 private:
  template <class Body>
  void ForEachBlock(const Region& task, int side, Region& block, Body body) const {
    const int64_t end = task.start[side] + task.count[side];
    for (block.start[side] = task.start[side]; block.start[side] < end;
         block.start[side] += job_.block[side]) {
      block.count[side] = std::min(job_.block[side], end - block.start[side]);
      body();
    }
  }

  int64_t Offset(const Access& access, int64_t major, int64_t minor) const {
    return access.offset + part_ * access.part_stride +
           OffsetOf(major, job_.dims[kMajor], access.strides[kMajor]) +
           OffsetOf(minor, job_.dims[kMinor], access.strides[kMinor]);
  }

  std::byte* Address(const Access& access, int64_t offset) const {
    return AddressOf(access.base, launch_.slots) + offset * access.element_bytes;
  }

  template <class Body>
  void ForEachPatch(const Access& access, const Region& block, Body body) const {
    const auto run_from = [&](int side, int64_t done) {
      const int64_t left = block.count[side] - done;
      if (job_.dims[side].size() == 1) return left;
      const int64_t innermost = job_.dims[side].back();
      return std::min(left, innermost - (block.start[side] + done) % innermost);
    };
    for (int64_t row = 0, rows; row < block.count[kMajor]; row += rows) {
      rows = run_from(kMajor, row);
      for (int64_t column = 0, columns; column < block.count[kMinor]; column += columns) {
        columns = run_from(kMinor, column);
        body(Patch{Offset(access, block.start[kMajor] + row, block.start[kMinor] + column),
                   row * block.count[kMinor] + column, rows, columns, access.strides[kMajor].back(),
                   access.strides[kMinor].back()});
      }
    }
  }

  // Calls body(offset in memory, offset in the block, count, stride) for each row of each patch.
  template <class Body>
  void ForEachRun(const Access& access, const Region& block, Body body) const {
    ForEachPatch(access, block, [&](const Patch& patch) {
      for (int64_t row = 0; row < patch.rows; ++row) {
        body(patch.in_memory + row * patch.row_stride, patch.in_block + row * block.count[kMinor],
             patch.columns, patch.column_stride);
      }
    });
  }

  template <class T = std::byte>
  T* Register(int32_t number) const {
    return static_cast<T*>(registers_[number]);
  }

  void Move(const Instruction& in, const Region& block) const {
    const Access& access = job_.accesses[in.x];
    const bool loads = in.opcode == Opcode::kLoad;
    ForEachPatch(access, block, [&](const Patch& patch) {
      const Plane memory{Address(access, patch.in_memory), patch.row_stride, patch.column_stride};
      const Plane held{Register(loads ? in.target : in.a) + patch.in_block * access.element_bytes,
                       block.count[kMinor], 1};
      Copy(in, loads ? held : memory, loads ? memory : held, patch.rows, patch.columns);
    });
  }

  static void Copy(const Instruction& in, Plane to, Plane from, int64_t rows, int64_t columns) {
    const auto is_one_run = [&](Plane plane) {
      return columns == 1 || plane.row_stride == columns * plane.column_stride;
    };
    if (rows == 1 || !is_one_run(to) || !is_one_run(from)) return in.mover->copy(to, from, rows, columns);
    const auto flat = [&](Plane plane) {
      return Plane{plane.data, 0, columns == 1 ? plane.row_stride : plane.column_stride};
    };
    in.mover->copy(flat(to), flat(from), 1, rows * columns);
  }

  void Index(const Instruction& in, const Region& block) const {
    ForEachRun(job_.accesses[in.x], block, [&](int64_t offset, int64_t at, int64_t count, int64_t stride) {
      int64_t* to = Register<int64_t>(in.target) + at;
      for (int64_t each = 0; each < count; ++each) to[each] = offset + each * stride;
    });
  }

  void Gather(const Instruction& in, const Region& block) const {
    const Access& access = job_.accesses[in.x];
    ForEachRun(access, block, [&](int64_t offset, int64_t at, int64_t count, int64_t stride) {
      in.mover->gather(Register(in.target) + at * access.element_bytes, Address(access, offset), stride,
                       Register<int64_t>(in.a) + at, in.y, in.z, count);
    });
  }

  void Scatter(const Instruction& in, const Region& block) const {
    const Access& access = job_.accesses[in.x];
    ForEachRun(access, block, [&](int64_t offset, int64_t at, int64_t count, int64_t stride) {
      in.fold->scatter(Address(access, offset), Register(in.b) + at * access.element_bytes, stride,
                       Register<int64_t>(in.a) + at, in.y, in.z, count);
    });
  }

  void Check(const Instruction& in, const Region& block, size_t count) const {
    const auto* failed = static_cast<const std::byte*>(std::memchr(Register(in.a), 0, count));
    if (failed == nullptr) return;
    const int64_t at = failed - Register(in.a);
    const int64_t major = block.start[kMajor] + at / block.count[kMinor];
    const int64_t position = major * job_.size[kMinor] + block.start[kMinor] + at % block.count[kMinor];
    launch_.faults.Report(launch_.fault_base + in.x, position, Register<int64_t>(in.b)[at]);
  }

  void Run(const Section& section, const Region& block) {
    const auto [rows, columns] = block.count;
    const size_t count = rows * columns;
    for (const Instruction& in : section) {
      void* const target = registers_[in.target];
      switch (in.opcode) {
        case Opcode::kApply:
          in.loop(target, registers_[in.a], registers_[in.b], registers_[in.c], count);
          break;
        case Opcode::kAlias: {
          const Access& access = job_.accesses[in.x];
          registers_[in.target] = Address(access, Offset(access, block.start[kMajor], block.start[kMinor]));
          break;
        }
        case Opcode::kLoad:
        case Opcode::kStore:
          Move(in, block);
          break;
        case Opcode::kIndex:
          Index(in, block);
          break;
        case Opcode::kConstant:
        case Opcode::kArgument: {
          const uint64_t word = in.opcode == Opcode::kArgument ? launch_.arguments[in.x] : Join(in.x, in.y);
          std::memcpy(target, &word, sizeof word);
          break;
        }
        case Opcode::kSpread:
          Copy(in, {target, columns, 1}, {registers_[in.a], in.y, in.z}, rows, columns);
          break;
        case Opcode::kBegin:
          in.fold->begin(target, Join(in.y, in.z), count);
          break;
        case Opcode::kFold:
          (job_.mode == Mode::kRows ? in.fold->per_row : in.fold->per_column)(target, registers_[in.a], rows,
                                                                              columns);
          break;
        case Opcode::kFinish:
          in.fold->finish(target, registers_[in.a], count);
          break;
        case Opcode::kGather:
          Gather(in, block);
          break;
        case Opcode::kScatter:
          Scatter(in, block);
          break;
        case Opcode::kCheck:
          Check(in, block, count);
          break;
      }
    }
  }

  static uint64_t Join(uint64_t low, uint64_t high) { return low | high << 32; }

  const Job& job_;
  const Launch& launch_;
  void** registers_;
  int64_t part_ = 0;
};

}  // namespace

void RunStep(const Step& step, const Launch& launch) {
  static std::atomic<uint64_t> runs{0};
  const uint64_t run = runs.fetch_add(1, std::memory_order_relaxed);
  ThreadPool::Shared().ForEach(step.task_ends.back(), [&](int64_t task) {
    thread_local Workspace workspace;
    const size_t job = std::ranges::upper_bound(step.task_ends, task) - step.task_ends.begin();
    Interpreter(step.jobs[job], launch, workspace, run)
        .RunTask(job == 0 ? task : task - step.task_ends[job - 1]);
  });
}

}  // namespace tenspool::cpu
