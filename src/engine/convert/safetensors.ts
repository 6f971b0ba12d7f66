import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { CinchError, messageOf, systemCode } from "../../core/errors.js";

export interface StoredTensor {
  name: string;
  file: string;
  type: string;
  shape: number[];
  start: number;
  bytes: number;
}

const LARGEST_HEADER = 100_000_000;
const Size = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Header = v.objectWithRest(
  { __metadata__: v.optional(v.unknown()) },
  v.object({ dtype: v.string(), shape: v.array(Size), data_offsets: v.tuple([Size, Size]) }),
);

export function cannotConvert(reason: string): CinchError {
  return new CinchError("unsupported", `This model cannot be converted: ${reason}.`, {
    fix: "Use a GGUF build of it, or another model.",
  });
}

function parse<Schema extends v.GenericSchema>(name: string, text: string, schema: Schema): v.InferOutput<Schema> {
  try {
    return v.parse(schema, JSON.parse(text));
  } catch (error) {
    const key = v.isValiError(error) && v.getDotPath(error.issues[0]);
    throw cannotConvert(`${name} has ${key ? `no usable ${key}` : `a fault (${messageOf(error)})`}`);
  }
}

/** One of the small files that are published beside the weights. Nothing, if there is none. */
export async function readText(folder: string, name: string): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await readFile(join(folder, name)));
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

export async function readJson<Schema extends v.GenericSchema>(
  folder: string,
  name: string,
  schema: Schema,
  ifMissing?: "{}",
): Promise<v.InferOutput<Schema>> {
  const text = (await readText(folder, name)) ?? ifMissing;
  if (text === undefined) throw cannotConvert(`it has no ${name}`);
  return parse(name, text, schema);
}

/** A safetensors file is a 64-bit length, that much JSON about the tensors, and then their bytes. */
export async function listTensors(file: string): Promise<StoredTensor[]> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const length = Number((await handle.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
    if (length > Math.min(size - 8, LARGEST_HEADER)) throw cannotConvert(`${file} is not a safetensors file`);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, 8);
    const { __metadata__, ...tensors } = parse(file, buffer.toString(), Header);
    return Object.entries(tensors).map(
      ([
        name,
        {
          dtype,
          shape,
          data_offsets: [from, to],
        },
      ]) => {
        if (8 + length + to > size) throw cannotConvert(`${file} is cut short`);
        return { name, file, type: dtype, shape, start: 8 + length + from, bytes: to - from };
      },
    );
  } finally {
    await handle.close();
  }
}
