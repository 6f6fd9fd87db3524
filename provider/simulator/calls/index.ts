import type { CallName } from "../../api/wire";
import { applyCalls } from "./apply";
import { etcdCalls } from "./etcd";
import type { Handlers } from "./handler";
import { inspectCalls } from "./inspect";
import { lifecycleCalls } from "./lifecycle";
import { resourceCalls } from "./resources";

export const HANDLERS: Handlers<CallName> = {
  ...applyCalls,
  ...etcdCalls,
  ...inspectCalls,
  ...lifecycleCalls,
  ...resourceCalls,
};
