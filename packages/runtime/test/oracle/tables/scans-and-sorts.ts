import { complexes, everyDType, type Row } from "../row.ts";

const shapes = [[[3, 11]], [[1, 1]], [[0, 3]], [[2, 0]]];

export const rows: Row[] = [
  ...["cumsum", "cumprod"].map((name) => ({
    name,
    call: (a) => [a[name](), a[name]({ axis: 0 })],
    torch: `[a.${name}(-1), a.${name}(0)]`,
    shapes,
    dtypes: everyDType,
  })),
  ...[
    ["sort", "values"],
    ["argsort", "indices"],
  ].flatMap(([name, field]) => {
    const row = {
      name,
      call: (a) => [a[name](), a[name]({ axis: 0, descending: true })],
      torch: `[a.sort(stable=True).${field}, a.sort(stable=True, dim=0, descending=True).${field}]`,
      shapes,
      refuses: complexes,
      exact: true,
    };
    // The CPU sorts long rows by another method.
    const call = (a) => a[name]();
    const long = {
      name: `${name} of long rows`,
      call,
      numpy: `np.${name}(a, stable=True)`,
      shapes: [[[2, 130]]],
    };
    return [row, long];
  }),
];
