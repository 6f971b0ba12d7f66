import { expect, test } from "vitest";
import { createScreen } from "../../src/tui/screen.js";
import { createEmulator } from "./emulator.js";

function setUp(draw) {
  const emulator = createEmulator(100);
  const output = { columns: 100, rows: 24, write: (text) => emulator.terminal.write(text) };
  return { emulator, output, screen: createScreen(output, draw, {}) };
}

test("resizes while streaming neither repeat nor erase a row, nor move a reader who has scrolled up", async () => {
  const live = (name) => `${name} ${"-".repeat(80)}`;
  const frame = { rows: [live("tail"), "", live("status"), "› draft"], caret: { row: 3, column: 7 } };
  const { emulator, output, screen } = setUp(() => frame);
  const printed = [];
  for (const columns of [60, 100, 33, 70, 45, 100]) {
    for (let row = 0; row < 40; row++) {
      printed.push(`row ${printed.length}`);
      screen.print(printed.slice(-1));
      screen.paint();
    }
    await emulator.flush();
    if (columns === 60) emulator.terminal.scrollToTop();
    emulator.terminal.resize(columns, 24);
    output.columns = columns;
    screen.paint();
  }
  await emulator.flush();
  expect(emulator.text().split("\n")).toEqual([...printed, ...frame.rows]);
  expect(emulator.terminal.buffer.active.viewportY).toBeLessThan(10);
});

test("a finished row that wraps keeps nothing of the live area under it", async () => {
  const { emulator, screen } = setUp(() => ({ rows: ["", "the status line"] }));
  screen.paint();
  screen.print(["x".repeat(103)]);
  screen.pause();
  await emulator.flush();
  expect(emulator.text()).toBe("x".repeat(103));
});

test("a live area taller than the screen leaves nothing behind", async () => {
  const { emulator, screen } = setUp(() => ({ rows: Array(50).fill("live") }));
  screen.print(["kept"]);
  screen.paint();
  screen.paint();
  screen.pause();
  await emulator.flush();
  expect(emulator.text()).toBe("kept");
});
