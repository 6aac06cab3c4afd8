import { InputError } from "../errors.ts";
import { compareVersions } from "../version-order.ts";

/** A CUDA toolkit, and what it can compile for. */
export interface CudaToolkit {
  /** Major and minor, such as `12.8`. */
  readonly version: string;
  readonly capabilities: readonly number[];
  /** False for a release newer than the table, whose list is then only the last one known. */
  readonly complete: boolean;
}

interface CudaRelease {
  readonly version: string;
  /** The Linux driver that shipped with it. */
  readonly driver?: string;
  readonly adds?: readonly number[];
  readonly drops?: readonly number[];
}

const RELEASES: readonly CudaRelease[] = [
  { version: "11.0", driver: "450.80.02", adds: [35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80] },
  { version: "11.1", driver: "455.23", adds: [86] },
  { version: "11.2", driver: "460.27.03" },
  { version: "11.3", driver: "465.19.01" },
  { version: "11.4", driver: "470.42.01", adds: [87] },
  { version: "11.5", driver: "495.29.05" },
  { version: "11.6", driver: "510.39.01" },
  { version: "11.7", driver: "515.43.04" },
  { version: "11.8", driver: "520.61.05", adds: [89, 90] },
  { version: "12.0", driver: "525.60.13", drops: [35, 37] },
  { version: "12.1", driver: "530.30.02" },
  { version: "12.2", driver: "535.54.03" },
  { version: "12.3", driver: "545.23.06" },
  { version: "12.4", driver: "550.54.14" },
  { version: "12.5", driver: "555.42.02" },
  { version: "12.6", driver: "560.28.03" },
  { version: "12.8", driver: "570.26", adds: [100, 101, 120] },
  { version: "12.9", driver: "575.51.03", adds: [103, 121] },
  { version: "13.0", driver: "580.65.06", adds: [88, 110], drops: [50, 52, 53, 60, 61, 62, 70, 72, 101] },
  { version: "13.1", driver: "590.44.01" },
  { version: "13.2", driver: "595.45.04" },
  { version: "13.3" },
  { version: "13.4", adds: [107] },
];

/** Every capability that some release compiles for, and the two oldest that TensorFlow accepts. */
export const KNOWN_CAPABILITIES: readonly number[] = [
  30,
  32,
  ...RELEASES.flatMap(({ adds = [] }) => adds),
].sort((a, b) => a - b);

/** Looks up a toolkit by its version: `12`, `12.8` or `12.8.1`. */
export function cudaToolkit(text: string): CudaToolkit {
  const match = /^(\d{1,2})(?:\.(\d{1,2}))?(?:\.\d+)?$/.exec(text.trim());
  const version = match ? `${match[1]}.${match[2] ?? 0}` : undefined;
  const released = RELEASES.filter((release) => version && compareVersions(release.version, version) <= 0);
  if (!version || released.length === 0) {
    throw new InputError(`${JSON.stringify(text)} is not a CUDA version from 11.0 on. Write it like 12.8.`);
  }
  const dropped = released.flatMap(({ drops = [] }) => drops);
  const capabilities = released.flatMap(({ adds = [] }) => adds).filter((added) => !dropped.includes(added));
  const complete = RELEASES.some((release) => compareVersions(release.version, version) >= 0);
  return { version, capabilities: capabilities.sort((a, b) => a - b), complete };
}

export function releaseThatAdds(capability: number): string | undefined {
  return RELEASES.find(({ adds }) => adds?.includes(capability))?.version;
}

export function releaseThatDrops(capability: number): string | undefined {
  return RELEASES.find(({ drops }) => drops?.includes(capability))?.version;
}

/** The oldest Linux driver that is as new as a toolkit, if it is known. */
export function driverOfRelease(version: string): string | undefined {
  return RELEASES.find((release) => compareVersions(release.version, version) >= 0)?.driver;
}
