import type { Row } from "./row.ts";

/** The `rows` of every file in tables/. */
export const tables: [string, Row[]][] = Object.entries(
  import.meta.glob("./tables/*.ts", { eager: true, import: "rows" }),
).map(([path, rows]) => [path.slice("./tables/".length, -".ts".length), rows]);
