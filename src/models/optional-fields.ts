import type { CinchError } from "../core/errors.js";
import type { Facts } from "./adapter.js";

/** The fields of a request that it can do without. Servers differ too much for a table, so each is asked. */
export interface OptionalFields {
  /** The body without the fields that this server has refused. */
  strip<Body extends object>(body: Body): Body;
  /** Gives up the fields that the error names. False if it names none that was sent. */
  giveUp(error: CinchError, facts: Facts): boolean;
}

/** `settings` maps each optional field to the user's setting behind it, or to nothing. */
export function optionalFields(name: string, settings: Record<string, string | undefined>): OptionalFields {
  const refused = new Set<string>();
  const sent = new Set<string>();
  return {
    strip(body) {
      const kept = Object.entries(body).filter(([field, value]) => value !== undefined && !refused.has(field));
      for (const [field] of kept) if (field in settings) sent.add(field);
      return Object.fromEntries(kept) as typeof body;
    },
    giveUp(error, facts) {
      if (!isBadRequest(error)) return false;
      const words = new Set(error.message.split(/\W+/));
      const named = [...sent].filter((field) => words.has(field));
      for (const field of named) {
        sent.delete(field);
        refused.add(field);
        const setting = settings[field];
        if (!setting) continue;
        facts.traits.unsupported = [...new Set(facts.traits.unsupported).add(setting)];
        facts.notices.push(`${name} refuses this ${field}, so it is left out.`);
      }
      return named.length > 0;
    },
  };
}

export function isBadRequest({ code, status }: CinchError): boolean {
  return code === "rejected" && (status === 400 || status === 422);
}
