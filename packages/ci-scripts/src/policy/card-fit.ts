import type { GpuImage } from "../binary/gpu/gpu-unit.ts";
import { amdProcessor } from "../targets/amd-processors.ts";
import { AMD_FEATURES, type AmdTarget } from "../targets/amd-target.ts";
import { driverOfRelease, releaseThatAdds } from "../targets/cuda-releases.ts";
import { compareArchitectures, runsOnCapability } from "../targets/nvidia-architecture.ts";
import { isAmd } from "../targets/target-set.ts";
import { compareVersions } from "../version-order.ts";
import type { Card } from "./cards.ts";

/** The image that a card's driver would load: machine code if any fits, else the newest PTX that does. */
export function imageFor({ chip }: Card, images: readonly GpuImage[]): GpuImage | undefined {
  if (typeof chip !== "number") return images.find((image) => isAmd(image) && runsOnProcessor(image, chip));
  const fitting = images
    .flatMap((image) => (!isAmd(image) && runsOnCapability(image, chip) ? [image] : []))
    .sort(compareArchitectures);
  return fitting.findLast(({ kind }) => kind === "machineCode") ?? fitting.at(-1);
}

/** The oldest Linux driver that knows the card and loads all these images. Null for AMD. */
export function leastDriver({ chip }: Card, images: readonly GpuImage[]): string | null {
  if (typeof chip !== "number") return null;
  const release = [releaseThatAdds(chip), ...images.map(({ cudaFloor }) => cudaFloor)]
    .filter((floor) => floor !== undefined)
    .sort(compareVersions)
    .at(-1);
  return release === undefined ? null : (driverOfRelease(release) ?? `that of CUDA ${release}`);
}

function runsOnProcessor(image: AmdTarget, card: AmdTarget): boolean {
  const fits =
    image.processor === card.processor || image.processor === amdProcessor(card.processor)?.generic;
  return fits && AMD_FEATURES.every((feature) => !image[feature] || image[feature] === card[feature]);
}
