import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { library, searches } from "./workshop.ts";

/**
 * Two outside libraries, as a build leaves them: `answer()` in one calls the other, which it finds through a
 * RUNPATH into the build tree.
 */
export function outsideLibraries() {
  const leaf = library(
    "libleaf.so.1",
    "unsigned long getauxval(unsigned long); int half(void) { return getauxval(6) ? 21 : 0; }",
  );
  const branch = library("libbranch.so.2", "int half(void); int answer(void) { return 2 * half(); }", {
    needs: [leaf],
    flags: searches("RUNPATH", dirname(leaf)),
  });
  return {
    leaf,
    branch,
    /** What a user of `answer()` is linked with. */
    linking: { needs: [branch], flags: searches("RUNPATH", dirname(branch)) },
    remove() {
      for (const file of [leaf, branch]) rmSync(file);
    },
  };
}
