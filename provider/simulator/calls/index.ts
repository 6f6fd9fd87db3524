import type { CallName } from "../../clients/talos/wire";
import { applyCalls } from "./apply";
import { etcdCalls } from "./etcd";
import type { Handlers } from "./handler";
import { healthCalls } from "./health";
import { inspectCalls } from "./inspect";
import { lifecycleCalls } from "./lifecycle";
import { metaCalls } from "./meta";
import { stateCalls } from "./state";

export const HANDLERS: Handlers<CallName> = {
  ...applyCalls,
  ...etcdCalls,
  ...healthCalls,
  ...inspectCalls,
  ...lifecycleCalls,
  ...metaCalls,
  ...stateCalls,
};
