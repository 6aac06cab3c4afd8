import { expect, test } from "vitest";
import { imageFor, leastDriver } from "../../src/policy/card-fit.ts";
import { parseCards } from "../../src/policy/cards.ts";
import { parseAmdTarget } from "../../src/targets/amd-target.ts";
import { parseNvidiaName } from "../../src/targets/nvidia-architecture.ts";
import { type GpuTarget, targetName } from "../../src/targets/target-set.ts";

const image = (name: string) => (parseNvidiaName(name) ?? parseAmdTarget(name)) as GpuTarget;

test.each([
  ["sm_80", "8.0 8.6 8.9", "7.5 8.7 9.0"],
  ["sm_86", "8.6 8.9", "8.0"],
  ["sm_87", "8.7", "8.9"],
  ["compute_80", "8.0 8.7 9.0 12.0", "7.5"],
  ["sm_90a", "9.0", "10.0"],
  ["compute_90a", "9.0", "10.0 12.0"],
  ["sm_100a", "10.0", "10.3"],
  ["sm_100f", "10.0 10.3", "10.1 11.0 12.0"],
  ["compute_100f", "10.0 10.3", "12.0"],
  ["gfx90a", "gfx90a gfx90a:xnack+", "gfx908 gfx942"],
  ["gfx90a:xnack+", "gfx90a:xnack+", "gfx90a gfx90a:xnack-"],
  ["gfx90a:sramecc+:xnack-", "gfx90a", "gfx90a:sramecc-"],
  ["gfx9-generic", "gfx900 gfx906 gfx90c", "gfx908 gfx90a"],
  ["gfx11-generic", "gfx1100 gfx1151", "gfx1030 gfx1200"],
])("%s runs on %s, and not on %s", (name, yes, no) => {
  const running = parseCards(`${yes} ${no}`).filter((card) => imageFor(card, [image(name)]));
  expect(running.map(({ target }) => target).join(" ")).toBe(yes);
});

test("machine code is preferred, then the newest PTX that fits", () => {
  const images = ["compute_70", "sm_80", "compute_80", "compute_120"].map(image);
  const chosen = parseCards("8.6 9.0").map((card) => targetName(imageFor(card, images) as GpuTarget));
  expect(chosen).toEqual(["sm_80", "compute_80"]);
});

test("the driver must know both the card and the code", () => {
  const images = [{ ...image("compute_80"), cudaFloor: "12.4" }];
  expect(parseCards("8.6 12.0").map((card) => leastDriver(card, images))).toEqual(["550.54.14", "570.26"]);
});

test("cards are named as people name them", () => {
  const cards = parseCards("NVIDIA H100, sm_86;75 GeForce RTX 4090, mi250, Radeon RX 7900,9.0");
  expect(cards.map(({ target }) => target)).toEqual(["9.0", "8.6", "7.5", "8.9", "gfx90a", "gfx1100"]);
  expect(() => parseCards("8.6,8,voodoo")).toThrow('--gpu does not know "8", "voodoo".');
});
