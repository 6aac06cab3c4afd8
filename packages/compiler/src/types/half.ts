const formats = { float16: { fraction: 10, bias: 15 }, bfloat16: { fraction: 7, bias: 127 } };

/** The bits of the nearest half float, ties to even. */
export function halfBits(value: number, dtype: keyof typeof formats): number {
  const { fraction, bias } = formats[dtype];
  const infinity = (2 * bias + 1) << fraction;
  if (Number.isNaN(value)) return infinity | (1 << (fraction - 1));
  const size = Math.abs(value);
  let exponent = 1 - bias;
  while (exponent <= bias && size >= 2 ** (exponent + 1)) exponent++;
  const units = Math.min(size * 2 ** (fraction - exponent), 2 ** 20);
  const rounded = units % 2 === 0.5 ? Math.floor(units) : Math.round(units);
  // Rounding up past the last fraction carries into the exponent by itself.
  const magnitude = Math.min(infinity, ((exponent + bias - 1) << fraction) + rounded);
  return value < 0 || Object.is(value, -0) ? magnitude | 0x8000 : magnitude;
}
