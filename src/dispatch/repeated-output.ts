import { conversation } from "../core/conversation.js";
import type { Dispatch, Layer } from "../core/run.js";
import { isAsk, SAME_AS_BEFORE } from "../core/tool.js";

const SHORTEST = 400;

/** A small model often repeats a call, and would spend a minute on reading again what it has before it. */
export const shortenRepeatedOutput: Layer<Dispatch> = (next) => async (action, context) => {
  const result = await next(action, context);
  if (isAsk(result) || result.content.length < SHORTEST) return result;
  const { messages } = context.log.read(conversation);
  const earlier = messages.findLast((message) => message.role === "tool" && message.text !== SAME_AS_BEFORE);
  if (earlier?.role !== "tool" || earlier.name !== action.call.name) return result;
  // A result that was cut names the file that holds the rest, and that is a new one each time.
  const entry = context.log.entries.findLast((each) => each.type === "result" && each.callId === earlier.callId);
  const itsFile = (entry?.type === "result" && entry.outputFile) || "";
  const isSame = earlier.text.replaceAll(itsFile, "") === result.content.replaceAll(result.outputFile ?? "", "");
  return isSame ? { ...result, content: SAME_AS_BEFORE } : result;
};
