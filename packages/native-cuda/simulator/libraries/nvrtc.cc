// Stands in for NVRTC of major version NVRTC_MAJOR. It compiles for the host, but fails unless the real NVRTC
// accepts the source with the same options: so every kernel that any test generates is known to build for a
// card.
#include <nvrtc.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "driver/host_compiler.h"
#include "driver/images.h"
#include "driver/pose.h"
#include "sha256.h"
#include "shared_library.h"

using namespace simulator;

struct _nvrtcProgram {
  std::string source;
  std::string log = {};
  std::string image = {};
  bool machine_code = false;
};

namespace {

// No real version has it, so what this makes can never be taken from a cache for a real card.
constexpr int kMinorVersion = 99;

constexpr int kKnown[] = {60, 61, 70, 75, 80, 86, 89, 90, 100, 120};
constexpr std::span kCapabilities = std::span(kKnown).subspan<NVRTC_MAJOR == 12 ? 0 : 3>();

struct RealNvrtc {
  tenspool::gpu::SharedLibrary library{REAL_NVRTC};

  TSP_IMPORT(nvrtcCreateProgram);
  TSP_IMPORT(nvrtcCompileProgram);
  TSP_IMPORT(nvrtcGetProgramLogSize);
  TSP_IMPORT(nvrtcGetProgramLog);
  TSP_IMPORT(nvrtcDestroyProgram);
};

nvrtcResult AskRealNvrtc(_nvrtcProgram& program, std::span<const char* const> options) {
  std::string question = REAL_NVRTC + program.source;
  for (const char* option : options) question += option;
  const std::string key = tenspool::gpu::Sha256(question);
  if (CompileCache().Read(key)) return NVRTC_SUCCESS;

  static const RealNvrtc real;
  nvrtcProgram twin;
  size_t log_bytes = 0;
  real.nvrtcCreateProgram(&twin, program.source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const nvrtcResult result = real.nvrtcCompileProgram(twin, options.size(), options.data());
  real.nvrtcGetProgramLogSize(twin, &log_bytes);
  program.log.resize(log_bytes);
  real.nvrtcGetProgramLog(twin, program.log.data());
  real.nvrtcDestroyProgram(&twin);
  if (result == NVRTC_SUCCESS) CompileCache().Write(key, "accepted");
  return result;
}

Target TargetIn(std::span<const char* const> options) {
  for (const char* option : options) {
    int capability;
    const bool machine_code = std::sscanf(option, "--gpu-architecture=sm_%d", &capability) == 1;
    if (!machine_code && std::sscanf(option, "--gpu-architecture=compute_%d", &capability) != 1) continue;
    Require(std::ranges::count(kCapabilities, capability) > 0, "this NVRTC does not know the architecture");
    return {machine_code, capability, NVRTC_MAJOR * 1000};
  }
  Misuse("NVRTC was given no architecture");
}

nvrtcResult Measure(const std::string& bytes, size_t* size) {
  *size = bytes.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult CopyOut(const std::string& bytes, char* to) {
  std::memcpy(to, bytes.c_str(), bytes.size() + 1);
  return NVRTC_SUCCESS;
}

const std::string& ImageOf(nvrtcProgram program, bool machine_code) {
  Require(program->machine_code == machine_code, "the form of code that was fetched is not the one compiled");
  return program->image;
}

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = NVRTC_MAJOR;
  *minor = kMinorVersion;
  return NVRTC_SUCCESS;
}

const char* nvrtcGetErrorString(nvrtcResult result) {
  return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "another error";
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = kCapabilities.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* capabilities) {
  std::ranges::copy(kCapabilities, capabilities);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int headers,
                               const char* const*, const char* const*) {
  Require(headers == 0 && !std::strstr(source, "#include"), "a user may have no headers");
  *program = new _nvrtcProgram{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* given) {
  Log(__func__);
  if (pose().broken_compiler) {
    program->log = "kernel.cu(1): error: the compiler is posing as broken";
    return NVRTC_ERROR_COMPILATION;
  }
  const std::span options(given, count);
  const Target target = TargetIn(options);
  // The two compilers take about as long, and together most of the time of a test run with an empty cache.
  std::future<nvrtcResult> verdict =
      std::async(std::launch::async, AskRealNvrtc, std::ref(*program), options);
  program->machine_code = target.machine_code;
  program->image = MakeStandInImage(target, program->source);
  return verdict.get();
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) { return Measure(program->log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* to) { return CopyOut(program->log, to); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return Measure(ImageOf(program, true), size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* to) { return CopyOut(ImageOf(program, true), to); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
  return Measure(ImageOf(program, false), size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* to) { return CopyOut(ImageOf(program, false), to); }
