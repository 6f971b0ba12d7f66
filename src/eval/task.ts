/** A file or folder to copy, and its path in the project. */
export interface Source {
  from: string;
  to: string;
}

export interface EvalTask {
  id: string;
  /** Where the task is kept, with its check and its solution. */
  folder: string;
  language?: string;
  /** The name of the folder that the work is done in. */
  folderName: string;
  prompt: string;
  files: Source[];
  /** The completion gate, which the agent sees. */
  verify?: string;
  /** One that `downloads` its test runner cannot pass without the network. */
  check: { command: string; files: Source[]; timeoutSec: number; downloads?: boolean };
  reference: { files: Source[]; removes: string[]; answer: string };
}
