import { describeValue, invalidArgument } from "../../errors.ts";
import type { Value } from "../../graph/graph.ts";
import { agree, type Dim, formatShape, type Shape } from "../../types/shape.ts";
import { composite, type Emitter } from "../define.ts";
import { add } from "../elementwise/index.ts";
import { convert } from "../views.ts";
import { checkCount, checkParameter, commonFloat } from "./checks.ts";
import { correlate, correlateForImages, correlateForWeight, type Geometry } from "./correlation.ts";
import { checkRoom, fromImages, type PerAxis, perAxis, reach, spatialSizes, toImages } from "./sliding.ts";

export interface ConvolutionAttrs {
  readonly stride: PerAxis;
  readonly padding: PerAxis | "same" | "valid";
  readonly dilation: PerAxis;
  readonly groups: number;
  /** Of a transposed convolution only. */
  readonly outputPadding?: PerAxis;
}

interface Axis {
  readonly stride: number;
  readonly dilation: number;
  readonly padding: number | "same";
  readonly outputPadding: number;
}

/** Checks all that does not depend on shapes, so that a layer can do so when it is made. */
export function convolutionAxes(
  op: string,
  attrs: ConvolutionAttrs,
  dims: number,
  transposed: boolean,
): Axis[] {
  checkCount(op, "groups", attrs.groups);
  const strides = perAxis(op, "stride", attrs.stride, dims);
  const dilations = perAxis(op, "dilation", attrs.dilation, dims);
  const extras = perAxis(op, "outputPadding", attrs.outputPadding ?? 0, dims, 0);
  const given = attrs.padding === "valid" ? 0 : attrs.padding;
  if (typeof given === "string" && (transposed || given !== "same")) {
    const words = transposed ? "" : ', "same" or "valid"';
    throw invalidArgument(op, `padding must be numbers${words}, got ${describeValue(given)}.`);
  }
  const paddings = given === "same" ? undefined : perAxis(op, "padding", given, dims, 0);
  return strides.map((stride, at) => {
    if (!paddings && stride !== 1) throw invalidArgument(op, `"same" needs a stride of 1, got ${stride}.`);
    if (extras[at] >= Math.max(stride, dilations[at])) {
      throw invalidArgument(op, `outputPadding must be below the stride or the dilation, got ${extras[at]}.`);
    }
    return { stride, dilation: dilations[at], padding: paddings?.[at] ?? "same", outputPadding: extras[at] };
  });
}

function outputLength(input: Dim, size: Dim, axis: Axis, transposed: boolean): Dim {
  const { stride, dilation, padding, outputPadding } = axis;
  if (padding === "same") return input;
  if (input === null || size === null) return null;
  const overhang = reach({ size, dilation }) - 2 * padding;
  return transposed
    ? (input - 1) * stride + overhang + outputPadding
    : Math.floor((input - overhang) / stride) + 1;
}

/** Inputs: the images, the weight and perhaps a bias. A transposed convolution is a plain one's gradient. */
function convolution(name: string, dims: number, transposed: boolean): Emitter<ConvolutionAttrs> {
  const geometryOf = (
    x: Value,
    weight: Value,
    result: readonly number[],
    attrs: ConvolutionAttrs,
  ): Geometry => {
    const counts = (transposed ? x.shape : result).slice(-dims);
    const slides = convolutionAxes(name, attrs, dims, transposed).map(({ stride, dilation, padding }, at) => {
      const size = weight.shape[2 + at];
      // As in PyTorch, the odd one of "same" goes at the end.
      const before = padding === "same" ? Math.floor((reach({ size, dilation }) - 1) / 2) : padding;
      return { count: counts[at], stride, size, dilation, before };
    });
    return { slides, groups: attrs.groups };
  };
  const across = (
    spreads: boolean,
    from: Value,
    weight: Value,
    geometry: Geometry,
    to: readonly number[],
  ): Value =>
    spreads ? correlateForImages(from, weight, geometry, to.slice(-dims)) : correlate(from, weight, geometry);

  return composite<ConvolutionAttrs>({
    name,
    arity: [2, 3],
    autocast: "narrow",
    defaults: { stride: 1, padding: 0, dilation: 1, groups: 1 },
    dtypes: (inputs) => [commonFloat(name, inputs)],
    shapes([x, weight, bias], attrs) {
      const axes = convolutionAxes(name, attrs, dims, transposed);
      const sizes = spatialSizes(name, x, dims);
      const { groups } = attrs;
      const [whole, part, ...kernel] = weight;
      const sides: Shape = [whole, part === null ? null : part * groups];
      const [outputs, inputs] = transposed ? sides.toReversed() : sides;
      const fits = agree(inputs, x[x.length - dims - 1]) && (whole ?? 0) % groups === 0;
      if (kernel.length !== dims || kernel.includes(0) || !fits) {
        const layout = transposed ? "in, out" : "out, in";
        const needs = `${groups > 1 ? `with ${groups} groups, ` : ""}needs a weight [${layout} / groups, ...kernel]`;
        throw invalidArgument(name, `${needs} for the input ${formatShape(x)}, got ${formatShape(weight)}.`);
      }
      checkParameter(name, "bias", bias, [outputs]);
      const lengths = axes.map((axis, at) => outputLength(sizes[at], kernel[at], axis, transposed));
      checkRoom(name, lengths, x, kernel);
      return [[...x.slice(0, -dims - 1), outputs, ...lengths]];
    },
    gradient({ inputs: [x, weight], cotangents: [cotangent], attrs }) {
      const geometry = geometryOf(x, weight, cotangent.shape, attrs);
      const [images, g] = [x, cotangent].map((each) => toImages(convert(each, cotangent.dtype), dims));
      return [
        fromImages(across(!transposed, g, convert(weight, g.dtype), geometry, x.shape), x.shape),
        transposed ? correlateForWeight(g, images, geometry) : correlateForWeight(images, g, geometry),
        g,
      ];
    },
    decompose(inputs, attrs, [{ dtype, shape }]) {
      const [x, weight, bias] = inputs.map((input) => convert(input, dtype));
      const result = across(
        transposed,
        toImages(x, dims),
        weight,
        geometryOf(x, weight, shape, attrs),
        shape,
      );
      return [fromImages(bias === undefined ? result : add(result, bias), shape)];
    },
  });
}

export const conv1d = convolution("conv1d", 1, false);
export const conv2d = convolution("conv2d", 2, false);
export const convTranspose1d = convolution("convTranspose1d", 1, true);
export const convTranspose2d = convolution("convTranspose2d", 2, true);
