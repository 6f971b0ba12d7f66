export const BLOCK_VALUES = 32;

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);
let halves: Float32Array | undefined;

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** The bits of the 16-bit float nearest to a value that is not negative, with ties to even. */
export function toHalf(value: number): number {
  float[0] = value;
  const bits = floatBits[0] as number;
  const exponent = (bits >>> 23) - 112;
  if (exponent >= 31) return 0x7c00;
  if (exponent < -10) return 0;
  const dropped = exponent > 0 ? 13 : 14 - exponent;
  const whole = (Math.max(exponent, 1) << 23) | (bits & 0x7fffff);
  return (whole + (1 << (dropped - 1)) - 1 + ((whole >> dropped) & 1)) >> dropped;
}

function widenFloats(from: ArrayBuffer, to: Float32Array): void {
  to.set(new Float32Array(from, 0, to.length));
}

function widenHalves(from: ArrayBuffer, to: Float32Array): void {
  halves ??= Float32Array.from({ length: 65_536 }, (_, bits) => fromHalf(bits));
  const source = new Uint16Array(from);
  const table = halves;
  for (let index = 0; index < to.length; index++) to[index] = table[source[index] as number] as number;
}

function widenBrainFloats(from: ArrayBuffer, to: Float32Array): void {
  const source = new Uint16Array(from);
  const target = new Int32Array(to.buffer, to.byteOffset, to.length);
  for (let index = 0; index < target.length; index++) target[index] = (source[index] as number) << 16;
}

/** Each type of weight, with the way to make 32-bit floats of it. */
export const WEIGHT_TYPES = new Map([
  ["F32", { bytes: 4, widen: widenFloats }],
  ["F16", { bytes: 2, widen: widenHalves }],
  ["BF16", { bytes: 2, widen: widenBrainFloats }],
]);

/** Q8_0: each 32 values become a 16-bit scale and 32 signed bytes, rounded as llama.cpp rounds them. */
export function toQ8(values: Float32Array, into: Int8Array): Int8Array {
  let at = 0;
  for (let start = 0; start < values.length; start += BLOCK_VALUES) {
    const end = start + BLOCK_VALUES;
    let largest = 0;
    for (let index = start; index < end; index++) {
      const size = Math.abs(values[index] as number);
      if (size > largest) largest = size;
    }
    const scale = Math.fround(largest / 127);
    const inverse = scale ? Math.fround(1 / scale) : 0;
    const half = toHalf(scale);
    into[at++] = half;
    into[at++] = half >> 8;
    for (let index = start; index < end; index++) {
      const doubled = (2 * Math.fround((values[index] as number) * inverse)) | 0;
      // Halves round away from zero, with no branch on the sign, which a processor cannot predict.
      into[at++] = (doubled + 1 + (doubled >> 31)) >> 1;
    }
  }
  return into.subarray(0, at);
}

/** Q4_0: each 32 values become a 16-bit scale and 16 bytes, which hold the first half low and the second half high. */
export function toQ4(values: Float32Array, into: Int8Array): Int8Array {
  const half = BLOCK_VALUES / 2;
  let at = 0;
  for (let start = 0; start < values.length; start += BLOCK_VALUES) {
    let extreme = 0;
    for (let index = start; index < start + BLOCK_VALUES; index++) {
      if (Math.abs(values[index] as number) > Math.abs(extreme)) extreme = values[index] as number;
    }
    // Four bits reach from -8 to 7, so the scale's sign puts the extreme value at the longer end.
    const scale = Math.fround(extreme / -8);
    const inverse = scale ? Math.fround(1 / scale) : 0;
    const bits = toHalf(Math.abs(scale)) | (extreme < 0 ? 0 : 0x8000);
    into[at++] = bits;
    into[at++] = bits >> 8;
    for (let index = start; index < start + half; index++) {
      into[at++] =
        nibble((values[index] as number) * inverse) | (nibble((values[index + half] as number) * inverse) << 4);
    }
  }
  return into.subarray(0, at);
}

function nibble(scaled: number): number {
  const rounded = Math.fround(Math.fround(scaled) + 8.5) | 0;
  return rounded - (rounded >> 4);
}
