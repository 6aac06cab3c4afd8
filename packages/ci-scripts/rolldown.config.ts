import { defineConfig } from "rolldown";
import { dts } from "rolldown-plugin-dts";

// Every dependency is bundled: the package installs alone, and starts without walking node_modules.
export default defineConfig([
  {
    input: { cli: "src/cli.ts", index: "src/index.ts" },
    platform: "node",
    output: { dir: "dist", cleanDir: true, chunkFileNames: "chunks/[name]-[hash].js" },
  },
  {
    input: { index: "src/index.ts" },
    platform: "node",
    plugins: [dts({ emitDtsOnly: true, tsconfig: "../../tsconfig.base.json" })],
    output: { dir: "dist" },
  },
]);
