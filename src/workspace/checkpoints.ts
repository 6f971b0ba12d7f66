export interface Restoration {
  /** The session whose request was taken back or restored. */
  sessionId: string;
  request: string;
  /** Files and links, relative to the project's root. */
  restored: string[];
  skipped: { path: string; reason: string }[];
  /** Other ways in which it may have fallen short, as sentences. */
  caveats?: string[];
  /** The folder that holds, under their own names, the contents that were overwritten, removed or not put back. */
  keptIn?: string;
  /** False when an error such as a full disk stopped it. Repeating it then goes on with the same request. */
  isFinished: boolean;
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
export type Targets = readonly string[] | "tree";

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
    targets: Targets,
    work: () => Promise<Result>,
    options?: TrackOptions,
  ): Promise<Tracked<Result>>;
  /** Copies a repository ahead of its first command, which then has only to look for changes. It stops with the run. */
  prepare?(): Promise<void>;
  /** Does a run. From its first change until its end, undo and redo are refused in every process. */
  during<Result>(run: () => Promise<Result>): Promise<Result>;
  /**
   * Puts back what a request that goes on has changed so far. It is no undo: one that follows takes back what the
   * request finally left. `kept` lists the files that are not as they were at the start, but for those that a command
   * changed in ignored places. Throws when a snapshot of the request failed.
   */
  takeBack(request: RequestKey): Promise<{ restored: string[]; kept: string[] }>;
  /**
   * Resolves to nothing when there is nothing to take back. With an id, only that session's requests count, and with
   * an index too, only that one.
   */
  undo(sessionId?: string, index?: number): Promise<Restoration | undefined>;
  redo(sessionId?: string, index?: number): Promise<Restoration | undefined>;
}

export interface Limits {
  mostEntries: number;
  mostBytes: number;
  mostRequests: number;
  mostHistoryBytes: number;
  mostBytesOfOtherProjects: number;
}

export interface CheckpointOptions {
  root: string;
  /** Shared by all projects. */
  folder: string;
  /** Folders that are never looked into, such as Cinch's own, should they lie in the project. */
  excluded?: readonly string[];
  limits?: Partial<Limits>;
}

/** The part that loads with the first change. It holds the project from then until `rest`. */
export interface Snapshots extends Omit<Checkpoints, "during"> {
  prepare(): Promise<void>;
  rest(): Promise<void>;
}

/** Snapshots of `root`, kept below `folder`. Touches no file until it is first used. */
export function createCheckpoints(options: CheckpointOptions): Checkpoints {
  let snapshots: Snapshots | undefined;
  let runs = 0;
  async function opened(): Promise<Snapshots> {
    const { openSnapshots } = await import("./snapshots/open.js");
    snapshots ??= openSnapshots(options);
    return snapshots;
  }
  async function during<Result>(run: () => Promise<Result>): Promise<Result> {
    runs++;
    try {
      return await run();
    } finally {
      if (--runs === 0) await snapshots?.rest();
    }
  }
  return {
    during,
    async prepare() {
      const ready = await opened();
      if (runs > 0) await ready.prepare();
    },
    track: (...parameters) => during(async () => (await opened()).track(...parameters)),
    takeBack: (request) => during(async () => (await opened()).takeBack(request)),
    undo: async (...which) => (await opened()).undo(...which),
    redo: async (...which) => (await opened()).redo(...which),
  };
}
