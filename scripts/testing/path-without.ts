import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The PATH of a machine that lacks `program`. Folders that hold it are replaced by links, kept in `scratch`. */
export function pathWithout(program: string, scratch: string, path = process.env.PATH ?? ""): string {
  const folders = path.split(delimiter).map((folder, index) => {
    if (!existsSync(join(folder, program))) return folder;
    const links = join(scratch, `without-${program}-${index}`);
    mkdirSync(links, { recursive: true });
    for (const name of readdirSync(folder)) {
      if (name !== program) symlinkSync(join(folder, name), join(links, name));
    }
    return links;
  });
  return folders.join(delimiter);
}
