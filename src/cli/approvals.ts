import type { Approvals } from "../policy/types.js";
import type { Host } from "./host.js";

/** This project's answers of `always`, kept in the data folder. */
export function storedApprovals(_host: Host): Approvals {
  return { list: () => [], add() {} }; // PLACEHOLDER
}
