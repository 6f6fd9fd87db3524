/** With more connections being opened at once, a small machine lets all of them run out of time. */
const AT_ONCE = 16;

/** Like `Promise.all` of `items.map(work)`, with a few in flight at a time. */
export async function inBatches<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>) {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  const failed = (await Promise.allSettled(Array.from({ length: AT_ONCE }, worker))).find(
    (outcome) => outcome.status === "rejected",
  );
  if (failed) throw failed.reason;
  return results;
}
