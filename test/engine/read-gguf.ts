import { open } from "node:fs/promises";
import { GGMLQuantizationType, gguf } from "@huggingface/gguf";
import { fromHalf } from "../../src/engine/convert/numbers.js";

export async function readGguf(file: string) {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(file, { allowLocalFile: true });
  const tensors = new Map(tensorInfos.map((tensor) => [tensor.name, tensor]));

  async function bytes(name: string) {
    const { shape, dtype, offset } = tensors.get(name);
    const count = Number(shape.reduce((product, size) => product * size));
    const buffer = Buffer.alloc(dtype === GGMLQuantizationType.Q8_0 ? (count / 32) * 34 : count * 4);
    const handle = await open(file);
    await handle.read(buffer, 0, buffer.length, Number(tensorDataOffset + offset));
    await handle.close();
    return buffer;
  }

  async function values(name: string) {
    const buffer = await bytes(name);
    if (tensors.get(name).dtype === GGMLQuantizationType.F32) return new Float32Array(buffer.buffer);
    const result = new Float32Array((buffer.length / 34) * 32);
    for (let block = 0; block * 34 < buffer.length; block++) {
      const scale = fromHalf(buffer.readUInt16LE(block * 34));
      for (let at = 0; at < 32; at++) result[block * 32 + at] = scale * buffer.readInt8(block * 34 + 2 + at);
    }
    return result;
  }

  return { metadata: metadata as Record<string, unknown>, tensors, bytes, values };
}
