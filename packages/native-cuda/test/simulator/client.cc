// Uses the simulator directly: `client MISTAKE BODY` launches 64 threads of the kernel body over 64 floats,
// makes the named mistake on the way, and prints the driver's verdict and the first float.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <string>

namespace {

CUfunction Load(const std::string& body, CUmodule* module) {
  const std::string source = "namespace tenspool {\nstruct Parameters { float* data; };\n" + body + "\n}\n";
  const char* const option = "--gpu-architecture=sm_90";
  nvrtcProgram program;
  size_t size;
  nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 1, &option) != NVRTC_SUCCESS) return nullptr;
  nvrtcGetCUBINSize(program, &size);
  std::string image(size, '\0');
  nvrtcGetCUBIN(program, image.data());
  CUfunction function;
  cuModuleLoadData(module, image.data());
  cuModuleGetFunction(&function, *module, "tenspool_kernel");
  return function;
}

}  // namespace

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  CUcontext context, other;
  CUstream stream;
  CUmodule module;
  CUdeviceptr data, spare;
  float host[64] = {};

  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuDevicePrimaryCtxRetain(&other, 1);
  cuCtxPushCurrent(other);
  cuMemAlloc(&spare, sizeof host);
  cuCtxPopCurrent(&other);
  if (mistake != "no context") cuCtxPushCurrent(context);
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  cuMemAlloc(&data, sizeof host);
  cuMemsetD8Async(data, 0, sizeof host + (mistake == "long fill"), stream);
  cuStreamSynchronize(stream);
  const CUfunction function = Load(arguments[2], &module);
  if (!function) return std::puts("not compiled") < 0;

  if (mistake == "allocation in a capture") {
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    cuMemAlloc(&spare, 4);
  }
  if (mistake == "read on the host") host[0] = *reinterpret_cast<volatile float*>(data);
  if (mistake == "other context") cuCtxPushCurrent(other);
  CUdeviceptr given = mistake == "host pointer" ? reinterpret_cast<CUdeviceptr>(host) : data;
  if (mistake == "other card's memory") given = spare;
  void* parameter = &given;
  cuLaunchKernel(function, 1, mistake == "tall grid" ? 65536 : 1, 1, mistake == "wide block" ? 128 : 64, 1, 1,
                 0, stream, &parameter, nullptr);
  if (mistake == "early free") cuMemFree(data);
  if (mistake == "early unload") cuModuleUnload(module);
  if (mistake != "early free") cuMemcpyDtoHAsync(host, data, sizeof host, stream);
  const CUresult verdict = mistake == "no wait" ? CUDA_SUCCESS : cuStreamSynchronize(stream);
  std::printf("%d %g\n", verdict, host[0]);
}
