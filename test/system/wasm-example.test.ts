import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the Rust example compiles, and runs through the built library", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", "examples/wasm-tool/run.ts"]);
  expect(stdout).toBe(
    'check_isbn: An ISBN-13 has 13 digits, not 7.\ncheck_isbn: {"valid":false,"check_digit":7}\ndone\n',
  );
});
