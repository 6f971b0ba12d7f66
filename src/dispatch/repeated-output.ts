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
  const isSame = earlier?.role === "tool" && earlier.name === action.call.name && earlier.text === result.content;
  return isSame ? { ...result, content: SAME_AS_BEFORE } : result;
};
