export interface Restoration {
  /** The session whose request was taken back or restored. */
  sessionId: string;
  request: string;
  restored: string[];
  skipped: { path: string; reason: string }[];
  /** What happened, for the user and for the model. */
  summary: string;
}

export interface Checkpoints {
  /** Resolves to nothing when there is nothing to take back. */
  undo(): Promise<Restoration | undefined>;
  redo(): Promise<Restoration | undefined>;
}

/** Snapshots of `root`, kept below `folder`. Touches no file until it is first used. */
export function createCheckpoints(_options: { root: string; folder: string }): Checkpoints {
  return { undo: async () => undefined, redo: async () => undefined }; // PLACEHOLDER
}
