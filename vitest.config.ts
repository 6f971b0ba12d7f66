import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Most tests wait on a child process, so no core needs to be kept free.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/system/**", "test/live/**", "test/smoke/**", "test/windows/**"],
          setupFiles: process.platform === "win32" ? ["test/windows/skip.ts"] : [],
          // Some tests assert on colours.
          env: { NO_COLOR: "" },
          testTimeout: 60_000,
        },
      },
      { test: { name: "system", include: ["test/system/**/*.test.ts"], testTimeout: 240_000, hookTimeout: 240_000 } },
      { test: { name: "smoke", include: ["test/smoke/**/*.test.ts"], testTimeout: 180_000 } },
      { test: { name: "windows", include: ["test/windows/**/*.test.ts"], testTimeout: 120_000 } },
      {
        // One file at a time: a real model takes every core.
        test: {
          name: "live",
          include: ["test/live/**/*.test.ts"],
          fileParallelism: false,
          testTimeout: 900_000,
          hookTimeout: 1_800_000,
        },
      },
    ],
  },
});
