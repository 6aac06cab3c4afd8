import { availableParallelism } from "node:os";

/** Node's thread pool has four threads, so more tasks at once would only hold more memory. */
const MOST_AT_ONCE = 4;

/**
 * Maps items a few at a time, keeping their order. After a failure it starts no more, and waits for those
 * under way before it throws, so that the caller can safely close what they use.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      try {
        results[index] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(MOST_AT_ONCE, availableParallelism()) }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}
