export interface AmdProcessor {
  readonly name: string;
  /** The low byte of a code object's `e_flags`. */
  readonly machine: number;
  readonly features: readonly ("sramecc" | "xnack")[];
  /** The generic target whose code it also runs. */
  readonly generic?: string;
}

const XNACK = ["xnack"] as const;
const BOTH = ["sramecc", "xnack"] as const;

/** Figures from LLVM's AMDGPU back end. */
export const AMD_PROCESSORS: readonly AmdProcessor[] = [
  ...group({ gfx600: 0x20, gfx601: 0x21, gfx602: 0x3a, gfx700: 0x22, gfx701: 0x23, gfx702: 0x24 }, []),
  ...group({ gfx703: 0x25, gfx704: 0x26, gfx705: 0x3b, gfx802: 0x29, gfx803: 0x2a, gfx805: 0x3c }, []),
  ...group({ gfx801: 0x28, gfx810: 0x2b, "gfx9-generic": 0x51, "gfx10-1-generic": 0x52 }, XNACK),
  ...group({ gfx900: 0x2c, gfx902: 0x2d, gfx904: 0x2e, gfx909: 0x31, gfx90c: 0x32 }, XNACK, "gfx9-generic"),
  ...group({ gfx906: 0x2f }, BOTH, "gfx9-generic"),
  ...group({ gfx908: 0x30, gfx90a: 0x3f, "gfx9-4-generic": 0x5f }, BOTH),
  ...group({ gfx940: 0x40, gfx941: 0x4b, gfx942: 0x4c, gfx950: 0x4f }, BOTH, "gfx9-4-generic"),
  ...group({ gfx1010: 0x33, gfx1011: 0x34, gfx1012: 0x35, gfx1013: 0x42 }, XNACK, "gfx10-1-generic"),
  ...group({ gfx1030: 0x36, gfx1031: 0x37, gfx1032: 0x38, gfx1033: 0x39 }, [], "gfx10-3-generic"),
  ...group({ gfx1034: 0x3e, gfx1035: 0x3d, gfx1036: 0x45 }, [], "gfx10-3-generic"),
  ...group({ gfx1100: 0x41, gfx1101: 0x46, gfx1102: 0x47, gfx1103: 0x44 }, [], "gfx11-generic"),
  ...group({ gfx1150: 0x43, gfx1151: 0x4a, gfx1152: 0x55, gfx1153: 0x58 }, [], "gfx11-generic"),
  ...group({ gfx1200: 0x48, gfx1201: 0x4e }, [], "gfx12-generic"),
  ...group({ "gfx10-3-generic": 0x53, "gfx11-generic": 0x54, "gfx12-generic": 0x59 }, []),
];

export function amdProcessor(name: string): AmdProcessor | undefined {
  return AMD_PROCESSORS.find((processor) => processor.name === name);
}

function group(
  machines: Record<string, number>,
  features: AmdProcessor["features"],
  generic?: string,
): AmdProcessor[] {
  return Object.entries(machines).map(([name, machine]) => ({ name, machine, features, generic }));
}
