import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { confirm } from "../../src/tui/dialogs.js";
import { createField } from "../../src/tui/field.js";
import { createUi } from "../../src/tui/ui.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

function ask(typed) {
  const ui = createUi(() => ({ draft, placeholder: () => "", liveRows: () => [], status: () => "" }));
  vi.spyOn(ui.screen, "refresh").mockImplementation(() => {});
  const draft = createField(ui.screen, { onSubmit() {} });
  draft.text = typed;
  return { ui, draft, answer: confirm(ui, "Run it?") };
}

test("a key that was on its way when the dialog appeared does not answer it", async () => {
  const { ui, answer } = ask("");
  ui.dialog.key("y");
  vi.advanceTimersByTime(400);
  ui.dialog.key("n");
  expect(await answer).toBe(false);
});

test("words go on into the draft for as long as the user types", async () => {
  const { ui, draft, answer } = ask("tr");
  for (const key of "y any way") {
    vi.advanceTimersByTime(500);
    ui.dialog.key(key);
  }
  expect(draft.text).toBe("try any way");
  vi.advanceTimersByTime(1300);
  ui.dialog.key("y");
  expect(await answer).toBe(true);
});

test("a paste never answers", () => {
  const { ui } = ask("");
  vi.advanceTimersByTime(5000);
  ui.dialog.key("\x1b[200~y\x1b[201~");
  expect(ui.dialog).toBeDefined();
});
