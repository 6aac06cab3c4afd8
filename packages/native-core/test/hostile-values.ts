/** Makers of values that no caller should pass. Sizes are either small or far too large to allocate. */
export function hostileValues(): (() => unknown)[] {
  const detached = () => {
    const data = new Float32Array(8);
    structuredClone(data.buffer, { transfer: [data.buffer] });
    return data;
  };
  const cyclic = () => {
    const list: unknown[] = [];
    list.push(list);
    return list;
  };
  // It passes a check, and is something else by the time it is used.
  const fickle = () => {
    let reads = 0;
    return new Proxy([2, 3], {
      get: (list, key) => (key === "0" && reads++ % 3 === 2 ? 2 ** 45 : list[key]),
    });
  };
  const plain = [
    ...[
      undefined,
      null,
      true,
      false,
      "",
      "cpu",
      "cpu:7",
      "float32",
      "int8",
      "bool",
      "complex64",
      "bfloat16",
      "\0",
      "__proto__",
    ],
    ...[
      0,
      -0,
      1,
      1,
      2,
      3,
      -1,
      -2,
      7,
      255,
      0.5,
      NaN,
      Infinity,
      -Infinity,
      -(2 ** 31),
      2 ** 44,
      2 ** 53,
      -(2 ** 53),
      1e308,
    ],
    ...[0n, -1n, 2n ** 63n, 2n ** 200n, Symbol.iterator],
  ];
  return [
    ...plain.map((value) => () => value),
    () => [],
    () => ({}),
    () => Object.create(null),
    () => new Array(3),
    () => Array(300).fill(1),
    () => Array(254).fill(1),
    () => [0, 2 ** 50],
    () => [2 ** 52, 2 ** 52, 0],
    () => [[1, 2], [3]],
    () => new Float64Array(5),
    () => new Int32Array(64).fill(-1),
    () => new Uint8Array(65).subarray(1),
    () => new Uint8Array(new SharedArrayBuffer(8)),
    () => new DataView(new ArrayBuffer(8)),
    () => Object.defineProperty(new Float32Array(2), "length", { value: 4096 }),
    () => (value) => value,
    detached,
    cyclic,
    fickle,
  ];
}
