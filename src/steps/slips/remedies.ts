export interface Remedy {
  /** For the model. */
  correction: string;
  /** For the user, once the corrections are spent. */
  reason: string;
  tries: number;
  /** The tries are for the whole request, so calls in between do not bring them back. */
  isFinal?: boolean;
}

export const REMEDIES = {
  empty: {
    correction:
      "Your reply was empty. If it held a tool call, that was lost: send it again. Otherwise give your answer.",
    reason: "The model kept sending empty replies.",
    tries: 2,
  },
  unreadable: {
    correction: "Your tool call could not be read, so it did not run. Send it again, complete and well formed.",
    reason: "The model's tool calls could not be read.",
    tries: 3,
  },
  cut_off: {
    correction:
      "Your reply was cut off at the output limit, and any call in its last part did not run. Send it again shorter: write a long file in smaller pieces.",
    reason: "The model's replies kept running into the output limit.",
    tries: 2,
  },
  runaway: {
    correction: "You thought for too long. Make one tool call or answer, now.",
    reason: "The model's thinking kept running away.",
    tries: 1,
  },
  invented_result: {
    correction: "You wrote a tool result yourself, so it is not real. Call the tool and wait for its result.",
    reason: "The model kept inventing tool results.",
    tries: 2,
  },
  no_tools: {
    correction: "There are no tools to call here. Answer in words.",
    reason: "The model kept calling tools that it does not have.",
    tries: 2,
  },
  no_draft: {
    correction: "That change could not be made. Say what is done, and what is not.",
    reason: "The model could not make the change.",
    tries: 1,
  },
  no_passage: {
    correction: "Edit only the line that has to change.",
    reason: "The model could not make the change.",
    tries: 1,
  },
  refusal: { correction: "", reason: "The model refused to reply.", tries: 0 },
  promise: {
    correction: "You said what you would do next, but made no call. Make it now, or give your final answer.",
    reason: "The model kept announcing a step without taking it.",
    tries: 2,
  },
  declined: {
    correction: "You can do this: your tools work on the user's project. Try one now.",
    reason: "The model declined without trying.",
    tries: 2,
  },
  gave_up: {
    correction: "One failed call is no reason to stop. Read the error and try another way.",
    reason: "The model gave up after a failed call.",
    tries: 1,
  },
  unmade_change: {
    correction: "No file has changed. Make the change with a tool now, or say why it was not made.",
    reason: "Unverified: the model ended without changing any file.",
    tries: 1,
    isFinal: true,
  },
  half_move: {
    correction: "It was only copied. Now remove it from the file that it came from.",
    reason: "Unverified: the file that it was to be moved from did not change.",
    tries: 1,
    isFinal: true,
  },
  half_done: {
    correction: "One of the files has not changed yet. Change it now.",
    reason: "Unverified: a file that was to change did not.",
    tries: 1,
    isFinal: true,
  },
  still_failing: { correction: "", reason: "The command that was to be fixed still fails.", tries: 0 },
  unproven_pass: {
    correction: "No run shows that passing. Run it now, or say that it is unchecked or failing.",
    reason: "Unverified: the model says that checks pass, but no run shows it.",
    tries: 1,
    isFinal: true,
  },
} satisfies Record<string, Remedy>;

export type Kind = keyof typeof REMEDIES;
