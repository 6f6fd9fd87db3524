const MAX_ENTRIES = 1000;
const MAX_KEY_LENGTH = 64 * 1024;

/** Remembers `compute`'s results by text. Memory is bounded: the oldest result goes first, and long texts are not kept. */
export function memoize<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    if (results.has(text)) return results.get(text) as T;
    const result = compute(text);
    if (text.length > MAX_KEY_LENGTH) return result;
    if (results.size >= MAX_ENTRIES) results.delete(results.keys().next().value as string);
    results.set(text, result);
    return result;
  };
}
