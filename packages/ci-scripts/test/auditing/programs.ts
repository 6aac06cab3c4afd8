import { environmentPrefix } from "../../../../scripts/environments.ts";

const build = await environmentPrefix("build");
const oracles = await environmentPrefix("audit-oracles");
export const clangPrefix = await environmentPrefix("audit-clang");
const gnu = (name: string) => `${build}/bin/x86_64-conda-linux-gnu-${name}`;

export const oraclesPrefix = oracles;

export const programs = {
  gcc: gnu("gcc"),
  gxx: gnu("g++"),
  readelf: gnu("readelf"),
  strip: gnu("strip"),
  patchelf: `${build}/bin/patchelf`,
  python: `${oracles}/bin/python`,
  auditwheel: `${oracles}/bin/auditwheel`,
  cuobjdump: `${oracles}/bin/cuobjdump`,
  clang: `${clangPrefix}/bin/clang-19`,
  bundler: `${clangPrefix}/bin/clang-offload-bundler`,
};

export const sysroots = {
  "glibc 2.28": { target: "x86_64-linux-gnu", path: `${build}/x86_64-conda-linux-gnu/sysroot` },
  "glibc 2.34": { target: "x86_64-linux-gnu", path: `${clangPrefix}/x86_64-conda-linux-gnu/sysroot` },
  aarch64: { target: "aarch64-linux-gnu", path: `${clangPrefix}/aarch64-conda-linux-gnu/sysroot` },
};

/** auditwheel looks for patchelf on PATH. */
export const auditwheelVariables = { PATH: `${build}/bin:/usr/bin:/bin` };
