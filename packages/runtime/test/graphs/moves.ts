import { countOf } from "../device/samples.ts";
import type { Draft, Value } from "./draft.ts";

const text = JSON.stringify;
const isFloat = ({ dtype }: Value) => dtype.includes("float");
const sameShape = (a, b) => String(a) === String(b);

function numeric(draft: Draft, value: Value): Value {
  return value.dtype === "bool" ? draft.define(`${value.name}.astype("float32")`) : value;
}

/** Something that broadcasts with `a`. */
function partner(draft: Draft, a: Value): Value {
  const { dice } = draft;
  const broadcasts = ({ shape }) => {
    const sizes = (shape.length > a.shape.length ? shape : a.shape).map((_, at) =>
      [shape, a.shape].map((each) => each.at(-1 - at) ?? 1),
    );
    const count = countOf(sizes.map((pair) => Math.max(...pair)));
    return count <= 2 * draft.mostElements && sizes.every(([x, y]) => x === y || x === 1 || y === 1);
  };
  const known = dice.oneIn(4) ? undefined : draft.find((value) => value !== a && broadcasts(value));
  if (known !== undefined) return numeric(draft, known);
  const shape = a.shape.slice(dice.oneIn(3) ? dice.below(a.shape.length + 1) : 0);
  return draft.input(
    shape.map((size) => (dice.oneIn(4) ? 1 : size)),
    dice.oneIn(4) || a.dtype === "bool" ? undefined : a.dtype,
  );
}

function primeFactors(count: number): number[] {
  for (let factor = 2; factor * factor <= count; factor++)
    if (count % factor === 0) return [factor, ...primeFactors(count / factor)];
  return [count];
}

function someAxes(draft: Draft, { shape }: Value): number[] {
  const axes = draft.dice.shuffled([...shape.keys()]);
  return axes.slice(0, draft.dice.pick([1, 1, 1, 2, 4]));
}

function indicesFor(draft: Draft, shape: readonly number[], size: number): string {
  const known = draft.find((value) => sameShape(value.shape, shape)) ?? draft.input(shape, "int32");
  return `${known.name}.astype("int64").mul(37).remainder(${2 * size}).sub(${size})`;
}

function variableLike(draft: Draft, { shape, dtype }: Value): Value {
  const known = draft.dice.pick(draft.variables.filter((each) => sameShape(each.shape, shape)));
  return known !== undefined && !draft.dice.oneIn(4)
    ? known
    : draft.input(shape, dtype === "bool" ? "int32" : dtype, true);
}

/** An expression that keeps the shape and dtype of `x`, and may use `other`, which is like it. */
function shapeKeeping(draft: Draft, x: string, { shape }: Value, other: string): string {
  const axis = text({ axis: draft.dice.below(shape.length || 1) });
  const choices = [`${x}.neg()`, `${x}.sub(${other})`, `${x}.mul(${other}.sign())`, other, x];
  if (shape.length > 0)
    choices.push(`${x}.slice([null, null, -1])`, `${x}.sort(${axis})`, `${x}.sub(${x}.slice([0, 1]))`);
  return draft.dice.pick(choices);
}

function twin(draft: Draft, a: Value): Value {
  return (
    draft.find(({ shape, dtype }) => dtype === a.dtype && sameShape(shape, a.shape)) ??
    draft.input(a.shape, a.dtype)
  );
}

/** A statement with an effect, or none. */
function effect(draft: Draft, x: string, like: Value): string {
  if (draft.dice.oneIn(2)) return "";
  if (draft.dice.oneIn(3)) return assertion(draft, x);
  const { name, dtype } = variableLike(draft, like);
  return `${name}.assign(${name}.sub(${x}.astype("${dtype}")).maximum(-9).minimum(9));`;
}

function assertion(draft: Draft, x: string): string {
  return `tp.assert(${x}.astype("float32").less(limit), "line ${draft.listing.lines.length}");`;
}

/** Each adds a few lines to the draft. The number is how often it is chosen. */
export const moves: Record<string, [weight: number, write: (draft: Draft) => unknown]> = {
  unary: [
    5,
    (draft) => {
      const method = draft.dice.pick([
        "neg()",
        "abs()",
        "relu()",
        "sign()",
        "square()",
        "add(1)",
        "mul(-2)",
        "mul(1)",
        "stopGradient()",
      ]);
      draft.define(`${numeric(draft, draft.operand()).name}.${method}`);
    },
  ],
  binary: [
    10,
    (draft) => {
      const a = numeric(draft, draft.operand());
      const [left, right] = draft.dice.shuffled([a, partner(draft, a)]);
      draft.define(
        `${left.name}.${draft.dice.pick(["add", "add", "sub", "mul", "mul", "maximum", "less"])}(${right.name})`,
      );
    },
  ],
  where: [
    2,
    (draft) => {
      const a = numeric(draft, draft.operand());
      const b = partner(draft, a);
      draft.define(`tp.where(${b.name}.greater(0), ${a.name}, ${draft.dice.pick([b.name, 2])})`);
    },
  ],
  convert: [2, (draft) => draft.define(`${draft.operand().name}.astype("${draft.dtype()}")`)],
  constant: [
    1,
    (draft) => {
      const { name, shape } = numeric(draft, draft.operand());
      const options = `{ device: ${name}.device }`;
      const ramp = `tp.arange(${countOf(shape)}, ${options}).reshape(${text(shape)}).remainder(5)`;
      draft.define(draft.dice.pick([`tp.fullLike(${name}, 2)`, ramp, `${name}.add(${ramp})`]));
    },
  ],
  transpose: [
    3,
    (draft) => {
      const { name, shape } = draft.operand(2);
      draft.define(`${name}.transpose(${text(draft.dice.shuffled([...shape.keys()]))})`);
    },
  ],
  reshape: [
    3,
    (draft) => {
      const { name, shape } = draft.operand();
      const sizes = Array(1 + draft.dice.below(4)).fill(1);
      for (const factor of primeFactors(countOf(shape))) sizes[draft.dice.below(sizes.length)] *= factor;
      draft.define(`${name}.reshape(${text(sizes)})`);
    },
  ],
  slice: [
    3,
    (draft) => {
      const { name, shape } = draft.operand(1);
      const ranges = [
        null,
        null,
        null,
        [1],
        [0, -1],
        [null, null, -1],
        [null, null, 2],
        [-2, null, -3],
        [0, 1],
      ];
      const slices = shape.map((size) =>
        size > 0 && draft.dice.oneIn(8) ? draft.dice.below(size) : size > 1 ? draft.dice.pick(ranges) : null,
      );
      draft.define(`${name}.slice(${text(slices).slice(1, -1)})`);
    },
  ],
  broadcast: [
    2,
    (draft) => {
      const { name, shape } = draft.operand();
      const axis = draft.dice.below(shape.length + 1);
      const size = draft.size(countOf(shape.filter(Boolean)));
      draft.define(
        `${name}.reshape(${text(shape.toSpliced(axis, 0, 1))}).broadcastTo(${text(shape.toSpliced(axis, 0, size))})`,
      );
    },
  ],
  reduce: [
    6,
    (draft) => {
      const a = draft.operand(1);
      const method = a.shape.includes(0)
        ? "sum"
        : draft.dice.pick(["sum", "sum", "sum", "max", "min", "argmax", "any"]);
      draft.define(
        `${a.name}.${method}(${text({ axis: someAxes(draft, a), keepDims: draft.dice.oneIn(2) })})`,
      );
    },
  ],
  normalize: [
    4,
    (draft) => {
      const a = numeric(draft, draft.operand(1));
      const options = text({ axis: someAxes(draft, a), keepDims: true });
      const total = draft.define(
        `${a.name}.${a.shape.includes(0) ? "sum" : draft.dice.pick(["sum", "max"])}(${options})`,
      );
      const centred = draft.define(`${a.name}.sub(${total.name})`);
      if (draft.dice.oneIn(2)) draft.define(`${centred.name}.sum(${options})`);
    },
  ],
  smooth: [
    2,
    (draft) => {
      const { name, shape } = draft.operand(1);
      const options = text({ axis: draft.dice.below(shape.length) });
      const method = draft.dice.pick([
        `softmax(${options})`,
        `logSoftmax(${options})`,
        `tanh().mean(${options})`,
      ]);
      draft.define(`${name}.astype("float64").${method}`, true);
    },
  ],
  concat: [
    2,
    (draft) => {
      const a = draft.operand(1);
      const axis = draft.dice.below(a.shape.length);
      const fits = ({ shape }) =>
        shape.length === a.shape.length && sameShape(shape.with(axis, 0), a.shape.with(axis, 0));
      const b = draft.find(fits) ?? draft.input(a.shape.with(axis, draft.dice.below(3)));
      draft.define(`tp.concat([${draft.dice.shuffled([a.name, b.name])}], { axis: ${axis} })`);
    },
  ],
  gather: [
    3,
    (draft) => {
      const { name, shape } = draft.operand(1);
      const axis = draft.dice.below(shape.length);
      if (shape.includes(0)) return;
      const count = draft.dice.oneIn(2) ? shape[axis] : draft.size(countOf(shape.with(axis, 1)));
      const [method, indices] = draft.dice.pick([
        ["take", [count]],
        ["take", []],
        ["takeAlongAxis", shape.with(axis, count)],
      ]);
      draft.define(`${name}.${method}(${indicesFor(draft, indices, shape[axis])}, { axis: ${axis} })`);
    },
  ],
  matmul: [
    4,
    (draft) => {
      const a = numeric(draft, draft.operand(1));
      const inner = a.shape.at(-1);
      if (inner > 33000) return;
      const batch = draft.dice.oneIn(2) ? a.shape.slice(0, -2) : [];
      const rows = countOf(a.shape.slice(0, -1).filter(Boolean));
      const columns = Math.min(300, draft.size(Math.max(rows, countOf([...batch, inner].filter(Boolean)))));
      const fits = ({ shape, dtype }) =>
        dtype !== "bool" &&
        shape[0] === inner &&
        shape.length <= 2 &&
        rows * (shape[1] ?? 1) <= draft.mostElements;
      const b = draft.find(fits) ?? draft.input([...batch, inner, columns], a.dtype);
      draft.define(`${a.name}.matmul(${b.name})`);
    },
  ],
  assign: [
    4,
    (draft) => {
      const value = draft.operand();
      const { name, dtype } = variableLike(draft, value);
      const converted = `${value.name}.astype("${dtype}")`;
      draft.perform(
        draft.dice.oneIn(2)
          ? `${name}.assign(${converted})`
          : `${name}.assign(${name}.add(${converted}).maximum(-9).minimum(9))`,
      );
    },
  ],
  read: [2, (draft) => draft.define(`${variableLike(draft, draft.operand()).name}.read()`)],
  swap: [
    1,
    (draft) => {
      const a = variableLike(draft, draft.operand());
      const b = variableLike(draft, a);
      const kept = draft.define(`${a.name}.read()`);
      draft.perform(`${a.name}.assign(${b.name}.astype("${a.dtype}"))`);
      draft.perform(`${b.name}.assign(${kept.name}.astype("${b.dtype}"))`);
    },
  ],
  assert: [1, (draft) => draft.perform(assertion(draft, draft.operand().name).slice(0, -1))],
  scan: [
    2,
    (draft) => {
      const { name, shape } = draft.operand(1);
      const axis = draft.dice.below(shape.length);
      const order = `{ axis: ${axis}, descending: ${draft.dice.oneIn(2)} }`;
      draft.define(
        `${name}.${draft.dice.pick([`cumsum({ axis: ${axis} })`, `sort(${order})`, `argsort(${order})`])}`,
      );
    },
  ],
  complex: [
    2,
    (draft) => {
      const a = numeric(draft, draft.operand());
      const [re, im] = [a, partner(draft, a)].map(({ name }) => `${name}.astype("float32")`);
      const z = `tp.complex(${re}, ${im})`;
      const work = draft.dice.pick([
        "conj()",
        `mul(${z})`,
        "transpose()",
        "sum()",
        `sub(${re})`,
        'astype("complex128")',
      ]);
      draft.define(`${z}.${work}.${draft.dice.pick(["real", "imag"])}()`);
    },
  ],
  cond: [
    3,
    (draft) => {
      const a = numeric(draft, draft.operand());
      const b = twin(draft, a);
      const branch = () =>
        `() => { ${effect(draft, a.name, a)} return ${shapeKeeping(draft, a.name, a, b.name)}.add(0); }`;
      draft.define(
        `tp.cond(${draft.operand().name}.astype("int64").sum().greater(0), ${branch()}, ${branch()})`,
      );
    },
  ],
  loop: [
    3,
    (draft) => {
      const a = numeric(draft, draft.operand());
      const b = twin(draft, a);
      const next = [
        shapeKeeping(draft, "p", a, "q"),
        shapeKeeping(draft, "q", a, draft.dice.pick(["p", b.name])),
      ];
      const body = `([p, q, n]) => { ${effect(draft, "p", a)} return [${next}, n.sub(1)]; }`;
      const count = `${draft.operand().name}.astype("int64").sum().remainder(4)`;
      const loop = `tp.whileLoop(([, , n]) => n.greater(0), ${body}, [${a.name}, ${b.name}, ${count}], { maxIterations: 2 })`;
      draft.define(`${loop}[${draft.dice.below(2)}]`);
    },
  ],
  vmap: [
    2,
    (draft) => {
      const a = numeric(draft, draft.operand(1));
      const axis = draft.dice.below(a.shape.length);
      const example = { ...a, shape: a.shape.toSpliced(axis, 1) };
      const kept = shapeKeeping(draft, "p", example, "q");
      const shared = twin(draft, example);
      const branching =
        a.shape[axis] < 40 ? [`tp.cond(p.sum().greater(0), () => ${kept}.add(0), () => p.neg())`] : [];
      const body = draft.dice.pick([
        kept,
        `${kept}.sum()`,
        "p.reshape([1, -1]).matmul(q.reshape([-1]))",
        ...branching,
      ]);
      if (!a.shape.includes(0))
        draft.define(`tp.vmap((p, q) => ${body}, { inAxes: [${axis}, null] })(${a.name}, ${shared.name})`);
    },
  ],
  customGradient: [
    1,
    (draft) => {
      const { name } = numeric(draft, draft.operand());
      draft.define(`tp.customGradient((p) => ({ value: p.neg(), gradient: (g) => g.mul(p) }))(${name})`);
    },
  ],
  gradient: [
    4,
    (draft) => {
      const target = draft.dice.pick(draft.values.filter(isFloat).slice(-2));
      const sources = [...draft.variables, ...draft.values].filter(
        (each) => isFloat(each) && each !== target,
      );
      const source = draft.dice.pick(sources.slice(0, draft.dice.pick([2, 99])));
      if (target === undefined || source === undefined) return;
      const weights = draft.input(target.shape, target.dtype);
      const gradient = `tape.gradient(${target.name}, ${source.name}, { outputGradients: ${weights.name} })`;
      // Sums of half floats round, and so does whatever follows a smooth function or shares a tie.
      const rounds =
        draft.listing.lines.some((line) => /max\(|min\(|tanh|float16/.test(line)) ||
        draft.listing.inputs.some(({ dtype }) => dtype.endsWith("float16"));
      draft.define(`${gradient} ?? tp.zerosLike(${source.name})`, rounds);
    },
  ],
};
