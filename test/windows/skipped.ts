export const SKIPPED = [];
