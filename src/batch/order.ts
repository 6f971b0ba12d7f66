import type { Task } from "./task.js";

/** Each task after those that it names, in the file's order otherwise. A cycle ends with the task that it starts with. */
export function orderTasks(tasks: Task[]): { ordered: Task[]; cycle: Task[] } {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const placed = new Set<Task>();
  // A stack of its own, since a chain of tasks can be deeper than the call stack.
  const path: { task: Task; next: number }[] = [];
  const entered = new Set<Task>();
  const enter = (task: Task): void => {
    entered.add(task);
    path.push({ task, next: 0 });
  };
  for (const first of tasks) {
    if (!entered.has(first)) enter(first);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const before = byId.get(step.task.after[step.next++] ?? "");
      if (!before) {
        placed.add(step.task);
        path.pop();
      } else if (!entered.has(before)) {
        enter(before);
      } else if (!placed.has(before)) {
        const chain = path.map(({ task }) => task);
        return { ordered: [], cycle: [...chain.slice(chain.indexOf(before)), before] };
      }
    }
  }
  return { ordered: [...placed], cycle: [] };
}
