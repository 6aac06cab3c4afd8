import { defineConfig } from "rolldown";
import { dts } from "rolldown-plugin-dts";

// The compiler is bundled in, so the package has no dependencies.
export default defineConfig([
  {
    input: { cli: "src/cli.ts", index: "src/index.ts" },
    platform: "node",
    output: { dir: "dist", cleanDir: true, chunkFileNames: "chunks/[name]-[hash].js" },
  },
  {
    input: { index: "src/index.ts" },
    platform: "node",
    plugins: [dts({ emitDtsOnly: true, eager: true })],
    output: { dir: "dist" },
  },
]);
