export type ErrorCode =
  /** A wrong flag, argument or option. */
  | "usage"
  /** A mistake in a file that the user wrote. */
  | "config"
  /** Nothing answered at the server's address. */
  | "unreachable"
  | "auth"
  | "quota"
  | "model_not_found"
  /** The model, server or platform cannot do what was asked. */
  | "unsupported"
  /** The prompt does not fit the context window. */
  | "overflow"
  /** Worth trying again unchanged: a rate limit, a busy server, a broken stream. */
  | "transient"
  /** The server's own tool-call parser failed on what the model wrote. */
  | "tool_parse"
  /** Any other refusal by a server. */
  | "rejected"
  /** A server or child process answered with something that could not be read. */
  | "bad_response"
  | "denied"
  | "not_found"
  | "storage"
  /** Another process is writing the session. */
  | "locked"
  | "internal";

export interface ErrorDetails {
  /** What the user can do about it, as one sentence or a command. */
  fix?: string;
  status?: number;
  retryAfterMs?: number;
  cause?: unknown;
}

/** Every failure that Cinch expects. The message names the cause; `fix` names the remedy. */
export class CinchError extends Error {
  override readonly name: string = "CinchError";
  readonly code: ErrorCode;
  readonly fix: string | undefined;
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.fix = details.fix;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
  }

  toJSON(): { code: ErrorCode; message: string; fix: string | undefined } {
    return { code: this.code, message: this.message, fix: this.fix };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toCinchError(error: unknown): CinchError {
  return error instanceof CinchError ? error : new CinchError("internal", messageOf(error), { cause: error });
}

/** The cause and its fix on one line. */
export function explain(error: unknown): string {
  const { message, fix } = toCinchError(error);
  return fix ? `${message} ${fix}` : message;
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** A folder on the PATH that cannot be entered, as after `su`, turns "not found" into "permission denied". */
export function isMissingProgram(name: string, error: unknown): boolean {
  return systemCode(error) === "ENOENT" || (systemCode(error) === "EACCES" && !name.includes("/"));
}
