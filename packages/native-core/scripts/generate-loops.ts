import { writeFileSync } from "node:fs";
import { cpuLoopSource, cpuOpcodeSource } from "@tenspool/compiler";

const [formulasPath, opcodesPath] = process.argv.slice(2);
writeFileSync(formulasPath, cpuLoopSource());
writeFileSync(opcodesPath, cpuOpcodeSource());
