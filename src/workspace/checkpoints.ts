export interface Restoration {
  /** The session whose request was taken back or restored. */
  sessionId: string;
  request: string;
  /** Files and links, relative to the project's root. */
  restored: string[];
  skipped: { path: string; reason: string }[];
  /** What happened, for the user and for the model. */
  summary: string;
}

/** The user's request that a change belongs to. A sub-agent's changes belong to its outermost ancestor's. */
export interface RequestKey {
  sessionId: string;
  index: number;
  text: string;
}

/** What some work may change: these files, by their real paths, or anything in the project. */
export type Reach = readonly string[] | "tree";

export interface Tracked<Result> {
  result: Result;
  /** The absolute paths of the files that changed. Absent when a snapshot failed. */
  changed?: string[];
}

export interface TrackOptions {
  signal?: AbortSignal;
  /** Told when undo will not cover the work. */
  warn?(text: string): void;
  /** Asked after the work: whether something that it started still runs, and may change files unseen. */
  leftRunning?(): boolean;
}

export interface Checkpoints {
  /** Does the work, and records what it changes. A snapshot that fails is reported, and does not stop the work. */
  track<Result>(
    request: RequestKey,
    reach: Reach,
    work: () => Promise<Result>,
    options?: TrackOptions,
  ): Promise<Tracked<Result>>;
  /** Resolves to nothing when there is nothing to take back. */
  undo(): Promise<Restoration | undefined>;
  redo(): Promise<Restoration | undefined>;
}

export interface CheckpointOptions {
  root: string;
  /** Shared by all projects. */
  folder: string;
  /** Folders that are never looked into, such as Cinch's own, should they lie in the project. */
  excluded?: readonly string[];
}

/** Snapshots of `root`, kept below `folder`. Touches no file until it is first used. */
export function createCheckpoints(options: CheckpointOptions): Checkpoints {
  let opening: Promise<Checkpoints> | undefined;
  function opened(): Promise<Checkpoints> {
    opening ??= import("./snapshots/open.js").then(({ openCheckpoints }) => openCheckpoints(options));
    return opening;
  }
  return {
    track: async (...parameters) => (await opened()).track(...parameters),
    undo: async () => (await opened()).undo(),
    redo: async () => (await opened()).redo(),
  };
}
