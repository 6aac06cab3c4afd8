import type { Kernel } from "../../kernel/kernel.ts";
import type { Backend, DeviceTraits } from "../backend.ts";
import { elementwiseSteps } from "./elementwise.ts";
import { libraryFormulas } from "./library-epilogue.ts";
import { productSteps } from "./product.ts";
import { reductionSteps } from "./reduction.ts";
import { scheduleReduction } from "./reduction-schedule.ts";
import type { GpuTraits } from "./traits.ts";

/**
 * Generates CUDA C++. Sizes, strides and constants travel as kernel parameters, so the source depends only
 * on the operations and the class of layout, and a new shape compiles nothing.
 */
export function gpuBackend(device: DeviceTraits): Backend {
  const traits = device as GpuTraits;
  return {
    // Any other epilogue is a launch of its own, so it is better left free to join a reduction or a batch.
    epilogueFormulas: libraryFormulas,
    keepsRowsWhole(shape) {
      const width = (shape.innermost ? shape.length : shape.rows) % 4 === 0 ? 4 : 1;
      return scheduleReduction(shape, width, traits).shares === 1;
    },
    generate(batch: readonly Kernel[]) {
      const [kernel] = batch;
      if (kernel.product !== undefined) return productSteps(kernel, kernel.product);
      return kernel.dims.some((dim) => dim.reduced)
        ? reductionSteps(kernel, traits)
        : elementwiseSteps(batch);
    },
  };
}
