// A pool is planned and rendered as a worker is, under a name that no node can have.

const PREFIX = "pools/";

export const poolId = (name: string) => `${PREFIX}${name}`;

export const isPool = (id: string) => id.startsWith(PREFIX);
