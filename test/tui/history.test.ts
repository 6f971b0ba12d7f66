import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { appendHistory, readHistory } from "../../src/tui/history.js";
import { scratchFolder } from "../support/project.js";

test("opens version 1", () => {
  const sample = fileURLToPath(new URL("samples/history-1.ndjson", import.meta.url));
  expect(readHistory(sample)).toEqual(["Fix the failing test", "two\nlines"]);
});

test("passes over damaged lines, and keeps the file from growing for ever", () => {
  const file = join(scratchFolder(), "data", "history.ndjson");
  expect(readHistory(file)).toEqual([]);
  for (let n = 0; n < 2500; n++) appendHistory(file, `request ${n}`);
  appendFileSync(file, 'null\n{"version":2,"text":"later"}\n{"version":1,"te');
  expect(readHistory(file).at(-1)).toBe("request 2499");
  expect(readFileSync(file, "utf8").trimEnd().split("\n")).toHaveLength(1000);
});
