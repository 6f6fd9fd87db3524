import type { CallName } from "../../clients/talos/wire";
import { applyCalls } from "./apply";
import { etcdCalls } from "./etcd";
import type { Handlers } from "./handler";
import { inspectCalls } from "./inspect";
import { lifecycleCalls } from "./lifecycle";
import { metaCalls } from "./meta";
import { resourceCalls } from "./resources";

export const HANDLERS: Handlers<CallName> = {
  ...applyCalls,
  ...etcdCalls,
  ...inspectCalls,
  ...lifecycleCalls,
  ...metaCalls,
  ...resourceCalls,
};
