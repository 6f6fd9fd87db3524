import type { StatusName } from "../clients/talos/error";

/** Ends a call with this gRPC status. The message is worded as Talos words it, since clients match on it. */
export class Refusal extends Error {
  constructor(
    readonly code: StatusName,
    message: string,
  ) {
    super(message);
  }
}
