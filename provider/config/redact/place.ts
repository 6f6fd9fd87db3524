/** A path that starts at a document's kind and has no list indexes, so it stays the same when items move. */
export type Place = string;

export const child = (place: Place, key: string): Place => `${place}.${key}`;

export const anyItem = (place: Place): Place => `${place}[]`;
