/** Not secret, so `Math.random` spares start-up the cost of loading `node:crypto`. */
export function newSessionId(): string {
  const part = (): string =>
    Math.floor(Math.random() * 36 ** 6)
      .toString(36)
      .padStart(6, "0");
  return part() + part();
}

/** A sub-agent's session is named after its parent's and the call that started it, so a resumed call finds it. */
export function childSessionId(parentId: string, callId: string): string {
  return `${parentId}.${callId.replace(/[^\w]/g, (character) => `-${character.charCodeAt(0).toString(16)}`).slice(-48)}`;
}

export function isChildSession(id: string): boolean {
  return id.includes(".");
}
