// A tool written in Rust, which runs with no access to files, the network or processes.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgent, wasmTool } from "cinch-agent";
import { call } from "cinch-agent/testing";
import { exampleModel } from "../model.js";

const folder = mkdtempSync(join(tmpdir(), "wasm-tool-"));
const module = join(folder, "check_digit.wasm");
const source = fileURLToPath(new URL("check_digit.rs", import.meta.url));
const flags = ["-O", "--edition", "2021", "--target", "wasm32-unknown-unknown", "--crate-type", "cdylib"];
execFileSync("rustc", [...flags, source, "-o", module], { stdio: "inherit" });

const checkIsbn = wasmTool(module, {
  name: "check_isbn",
  description: "Checks the last digit of an ISBN-13",
  input: {
    type: "object",
    properties: { isbn: { type: "string", pattern: "^[0-9 -]*$" } },
    required: ["isbn"],
    additionalProperties: false,
  },
  timeoutMs: 5000,
  memoryMb: 16,
});

const model = exampleModel([
  call("check_isbn", { isbn: "978-0-306" }),
  call("check_isbn", { isbn: "978-0-306-40615-2" }),
  "No: it should end in 7.",
]);
const session = await createAgent({ model, soul: "Use your tool, then answer.", tools: [checkIsbn] }).open();
session.subscribe((event) => event.type === "result" && console.log(`${event.name}: ${event.content}`));
console.log((await session.send("Is 978-0-306-40615-2 a valid ISBN?")).status);
await session.close();
rmSync(folder, { recursive: true });
