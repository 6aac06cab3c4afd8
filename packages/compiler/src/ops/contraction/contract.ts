import type { Value } from "../../graph/graph.ts";
import { allAxes, sizeOfShape } from "../../types/shape.ts";
import { mul } from "../elementwise/index.ts";
import { matmul } from "../matmul.ts";
import { diagonal } from "../matrices.ts";
import { foldSum } from "../reductions.ts";
import { reshape, transpose } from "../views.ts";

/** Axes with one label run together. */
export type Labels = readonly string[];

export interface Term {
  readonly value: Value;
  readonly labels: Labels;
}

function sizeAt({ value, labels }: Term, label: string): number {
  return value.shape[labels.indexOf(label)] ?? 1;
}

/** Makes one axis of each group of labels. A label that the term lacks counts as size 1. */
function grouped(term: Term, groups: readonly Labels[]): Value {
  const axes = groups.flat().map((label) => term.labels.indexOf(label));
  const shape = groups.map((group) => sizeOfShape(group.map((label) => sizeAt(term, label))));
  return reshape([transpose([term.value], { axes: axes.filter((axis) => axis >= 0) })], { shape });
}

function arranged(term: Term, labels: Labels): Value {
  return grouped(
    term,
    labels.map((label) => [label]),
  );
}

/** Sums over the other labels. */
function keeping({ value, labels }: Term, keeps: (label: string, axis: number) => boolean): Term {
  const summed = foldSum([value], { axes: allAxes(value.rank).filter((axis) => !keeps(labels[axis], axis)) });
  const shape = value.shape.filter((_, axis) => keeps(labels[axis], axis));
  return { value: reshape([summed], { shape }), labels: labels.filter(keeps) };
}

function withDistinctLabels(term: Term): Term {
  const { value, labels } = term;
  const axis2 = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
  if (axis2 < 0) return term;
  const axis1 = labels.indexOf(labels[axis2]);
  return withDistinctLabels({
    value: diagonal([value], { offset: 0, axis1, axis2 }),
    labels: [...labels.filter((_, axis) => axis !== axis1 && axis !== axis2), labels[axis1]],
  });
}

/** Every label that only one of the two has is needed later. */
function contractPair(a: Term, b: Term, needed: ReadonlySet<string>): Term {
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const [batch, summed] = [true, false].map((stays) => shared.filter((label) => needed.has(label) === stays));
  const [rows, columns] = [a, b].map((term) => term.labels.filter((label) => !shared.includes(label)));
  if (summed.length === 0 || rows.length + columns.length === 0) {
    const labels = [...a.labels, ...columns];
    return keeping({ value: mul(arranged(a, labels), arranged(b, labels)), labels }, (label) =>
      needed.has(label),
    );
  }
  // Batch axes stay apart, since merging them could force a copy.
  const outer = batch.map((label) => [label]);
  const product = matmul([grouped(a, [...outer, rows, summed]), grouped(b, [...outer, summed, columns])]);
  const labels = [...batch, ...rows, ...columns];
  const shape = labels.map((label) => sizeAt(columns.includes(label) ? b : a, label));
  return { value: reshape([product], { shape }), labels };
}

function neededBeside(terms: readonly Term[], taken: readonly Term[], output: Labels): Set<string> {
  return new Set([...output, ...terms.flatMap((term) => (taken.includes(term) ? [] : term.labels))]);
}

/** Greedy: of the pairs that share a label, the one that leaves the fewest elements in memory. */
function nextPair(terms: readonly Term[], output: Labels): [Term, Term] {
  const candidates = terms.flatMap((a, first) =>
    terms.slice(first + 1).map((b) => {
      const needed = neededBeside(terms, [a, b], output);
      const labels = [...new Set([...a.labels, ...b.labels])];
      const sizes = labels
        .filter((label) => needed.has(label))
        .map((label) => sizeAt(a.labels.includes(label) ? a : b, label));
      const growth = sizeOfShape(sizes) - sizeOfShape(a.value.shape) - sizeOfShape(b.value.shape);
      return { a, b, growth, apart: Number(labels.length === a.labels.length + b.labels.length) };
    }),
  );
  const [{ a, b }] = candidates.sort((x, y) => x.apart - y.apart || x.growth - y.growth);
  return [a, b];
}

/** Multiplies terms of one dtype, and sums over the labels that the output lacks. Axes of size 1 broadcast. */
export function contract(given: readonly Term[], output: Labels): Value {
  const plain = given
    .map((term) => keeping(term, (_, axis) => term.value.shape[axis] !== 1))
    .map(withDistinctLabels);
  let terms = plain.map((term) => {
    const needed = neededBeside(plain, [term], output);
    return keeping(term, (label) => needed.has(label));
  });
  while (terms.length > 1) {
    const pair = nextPair(terms, output);
    const joined = contractPair(...pair, neededBeside(terms, pair, output));
    terms = terms.flatMap((term) => (term === pair[0] ? [joined] : term === pair[1] ? [] : [term]));
  }
  return arranged(terms[0], output);
}
