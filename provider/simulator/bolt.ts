// The smallest etcd database that bbolt and etcd's own tools accept, for a cluster that runs no real etcd.
// The layout is that of bbolt's format 2, with little-endian numbers.

const PAGE = 4096;
const [PAGE_HEADER, ELEMENT] = [16, 16];
const [LEAF, META, FREELIST] = [0x02, 0x04, 0x10];
const [FREELIST_PAGE, ROOT_PAGE, KEYS_PAGE] = [2, 3, 4];

type Entry = readonly [key: Buffer, value: Buffer];

function numbers(bytes: 2 | 4 | 8, ...values: (number | bigint)[]): Buffer {
  const wide = (value: number | bigint) => {
    const buffer = Buffer.alloc(8);
    buffer.writeBigUInt64LE(BigInt(value));
    return buffer.subarray(0, bytes);
  };
  return Buffer.concat(values.map(wide));
}

/** It runs over into further pages if it must. */
function page(id: number, flags: number, count: number, body: Buffer): Buffer {
  const pages = Math.ceil((PAGE_HEADER + body.length) / PAGE);
  return Buffer.concat([numbers(8, id), numbers(2, flags, count), numbers(4, pages - 1), body], pages * PAGE);
}

function leaf(id: number, entries: readonly Entry[], areBuckets = false): Buffer {
  let data = entries.length * ELEMENT;
  const elements = entries.map(([key, value], index) => {
    const element = numbers(4, Number(areBuckets), data - index * ELEMENT, key.length, value.length);
    data += key.length + value.length;
    return element;
  });
  return page(id, LEAF, entries.length, Buffer.concat([...elements, ...entries.flat()]));
}

function meta(id: number, pageCount: number): Buffer {
  const body = Buffer.concat([
    numbers(4, 0xed0cdaed, 2, PAGE, 0),
    numbers(8, ROOT_PAGE, 0, FREELIST_PAGE, pageCount, id),
  ]);
  const fnv = body.reduce(
    (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n),
    0xcbf29ce484222325n,
  );
  return page(id, META, 0, Buffer.concat([body, numbers(8, fnv)]));
}

const varint = (value: number): number[] => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >> 7)]);

/** etcd's `KeyValue` message, under the key of its revision. */
function revision([key, value]: [string, string], index: number): Entry {
  const number = index + 2;
  const text = (tag: number, content: string) => [tag, ...varint(Buffer.byteLength(content)), ...Buffer.from(content)];
  const message = [...text(0x0a, key), 0x10, ...varint(number), 0x18, ...varint(number), 0x20, 1, ...text(0x2a, value)];
  return [Buffer.concat([numbers(8, number).reverse(), Buffer.from("_"), numbers(8, 0)]), Buffer.from(message)];
}

export function etcdDatabase(values: Record<string, string>): Buffer {
  const keys = leaf(KEYS_PAGE, Object.entries(values).map(revision));
  const last = KEYS_PAGE + keys.length / PAGE;
  const bucket = (name: string, root: number): Entry => [Buffer.from(name), numbers(8, root, 0)];
  const root = leaf(ROOT_PAGE, [bucket("key", KEYS_PAGE), bucket("meta", last)], true);
  const freelist = page(FREELIST_PAGE, FREELIST, 0, Buffer.alloc(0));
  return Buffer.concat([meta(0, last + 1), meta(1, last + 1), freelist, root, keys, leaf(last, [])]);
}

/** Whether a file starts as a bbolt database does. */
export function isDatabase(head: Buffer): boolean {
  return head.subarray(PAGE_HEADER, PAGE_HEADER + 4).equals(numbers(4, 0xed0cdaed));
}
