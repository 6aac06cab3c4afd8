import { isGlibcLoader, isMuslLibc, type Libc } from "../binary/elf/linux-binary.ts";
import { POLICY } from "./policy-table.ts";

/** Whether some policy of this C library promises that every system has the library. */
export function isSystemLibrary(name: string, libc: Libc): boolean {
  if (libc === "musl") return isMuslLibc(name) || name === "libz.so.1";
  return Object.hasOwn(POLICY.libraries, name) || isGlibcLoader(name);
}

/** Part of a GPU driver. It must match the kernel module, so only the user's own copy works. */
export function isDriver(name: string): boolean {
  return DRIVER.test(stem(name));
}

/** Part of CUDA or ROCm: large, under its vendor's licence, and usually installed once for all packages. */
export function isVendorGpuLibrary(name: string): boolean {
  return NVIDIA_LIBRARY.test(stem(name)) || AMD_LIBRARY.test(stem(name));
}

/** The interpreter itself, whose symbols an extension gets from the process that loads it. */
export function isHostRuntime(name: string): boolean {
  return /^lib(python\d+(\.\d+)?[a-z]*|node)$/.test(stem(name));
}

const DRIVER =
  /^lib(cuda|cudadebugger|nvcuvid|nvoptix|nvidia-(?!container)[\w-]+|(EGL|GLX|GLESv\w+|vdpau)_nvidia|amdocl64)$/;

const NVIDIA_LIBRARY =
  /^lib(cudart|cublas(Lt)?|nvblas|cudnn\w*|cufft(w|Mp)?|curand|cusolver(Mg|Mp)?|cusparse(Lt)?|cutensor(Mg)?|cudss|cufile\w*|cupti|cuinj64|cudla|custatevec|cutensornet|nccl|nvrtc(-builtins)?|nvJitLink|nvfatbin|nvjpeg(2k)?|nvToolsExt|nvtx3interop|nvvm|nvshmem\w*|nvcomp\w*|npp(c|s|i\w*)|nvinfer\w*|nvonnxparser|nvparsers)$/;

const AMD_LIBRARY =
  /^lib(amdhip64|amd_comgr|amd_smi|hsa-runtime64|hsakmt|hiprtc(-builtins)?|(hip|roc)(blas(lt)?|fft|rand|solver|sparse(lt)?|tensor)|rocm_smi64|rocm-core|rocprofiler[\w-]*|roctracer64|roctx64|rccl|MIOpen|migraphx\w*)$/;

/** `libcuda` for `/usr/lib/libcuda.so.1`, and for a grafted `libcuda-0123abcd.so.550.54`. */
function stem(name: string): string {
  return name.replace(/^.*\//, "").replace(/(-[\da-f]{8})*\.so(\..*)?$/, "");
}
