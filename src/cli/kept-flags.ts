import { isJsonObject, type JsonObject } from "../core/json.js";
import type { Host, Invocation } from "./host.js";
import { readProjectConfig } from "./load-settings.js";

type Flags = Invocation["flags"];

async function fingerprintOf(host: Host): Promise<string> {
  return (await readProjectConfig(host))?.record.fingerprint ?? "";
}

/** A request's metadata, so that `cinch answer` carries on with the same model, sandbox and budget. */
export async function keepFlags({ flags, host }: Invocation): Promise<JsonObject> {
  return { flags, ...(flags.trust === true && { trusted: await fingerprintOf(host) }) } as JsonObject;
}

export async function keptFlags(metadata: JsonObject | undefined, host: Host): Promise<Flags> {
  const { trust, ...flags } = (isJsonObject(metadata?.flags) ? metadata.flags : {}) as Flags;
  // --trust covered the files as they were then, and the agent may have written .mcp.json since.
  return trust && metadata?.trusted === (await fingerprintOf(host)) ? { ...flags, trust } : flags;
}
