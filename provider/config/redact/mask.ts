/** Stands for a secret in a view. The tag changes with the secret, and is `?` while it cannot be worked out. */
export const mask = (tag: string) => `[secret:${tag}]`;

/** Stands for a secret in what people read. */
export const SECRET = "[secret]";

const MASKS = /\[secret:(?:[0-9a-f]{12}|\?)\]/g;

export const masksIn = (text: string): string[] => text.match(MASKS) ?? [];

export const withoutTags = (text: string) => text.replace(MASKS, SECRET);
