// Skips the unit tests that cannot hold on Windows, each with its reason.
import { beforeEach } from "vitest";
import { SKIPPED } from "./skipped.js";

beforeEach(({ task, skip }) => {
  for (const { reason, onlyUnderWine, tests } of SKIPPED) {
    const titles = tests[task.file.name.replace(/^test\/|\.test\.ts$/g, "")] ?? [];
    const isNamed = titles.some((title) => task.fullTestName.includes(title));
    skip(isNamed && (!onlyUnderWine || process.env.CINCH_TEST_WINE === "1"), reason);
  }
});
