import { hasStatus } from "../../clients/kubernetes/error";
import { type CertificateSigningRequest, CSRS, type Node, NODES } from "../../clients/kubernetes/objects";
import { Directory, isUndecided, judge, requestingNode, type Verdict } from "../decisions/approval";
import type { Range } from "../decisions/ip";
import { parseServingRequest, type ServingRequest } from "../decisions/serving-request";
import { type Context, type Controller, forEach, isInScope, newRound, serviceRanges } from "./controller";

const subjectOf = ({ metadata }: CertificateSigningRequest) => `CSR ${metadata.name}`;

/** Approves the serving certificates that kubelets ask for, for their own names and addresses only. */
export function nodeCsrApproval(context: Context): Controller {
  /** By the request's text: one that waits is judged again at each change of a Node. */
  let requests = new Map<string, ServingRequest | undefined>();
  let services: Range[] | undefined;

  return async (view, signal) => {
    const round = newRound();
    const open = view.csrs.filter((csr) => {
      const requester = requestingNode(csr);
      return requester !== undefined && isInScope(context, requester) && isUndecided(csr);
    });
    const known = requests;
    requests = new Map();
    for (const { spec } of open) {
      requests.set(spec.request, known.get(spec.request) ?? (await parseServingRequest(spec.request)));
    }
    if (open.length === 0) return round;

    services ??= await serviceRanges(context, signal);
    const verdictOf = (csr: CertificateSigningRequest) => judge(csr, requests.get(csr.spec.request), directory);
    let directory = new Directory(view.nodes, services, context.client.server);
    if (open.some((csr) => verdictOf(csr).action === "approve")) {
      // An approval cannot be taken back, so it never rests on a watch that may lag.
      directory = new Directory(
        (await context.client.list<Node>(NODES, { signal })).items,
        services,
        context.client.server,
      );
    }
    await forEach(round, open, subjectOf, async (csr) => {
      const verdict = verdictOf(csr);
      if (verdict.action === "wait") {
        round.troubles.push({ kind: "notice", message: `${subjectOf(csr)}: left pending: ${verdict.reason}` });
      } else {
        await record(context, csr, verdict, signal);
        round.progressed = true;
      }
    });
    return round;
  };
}

async function record({ client, log }: Context, csr: CertificateSigningRequest, verdict: Verdict, signal: AbortSignal) {
  const condition =
    verdict.action === "approve"
      ? { type: "Approved", message: `every name and address belongs to Node ${requestingNode(csr)}` }
      : { type: "Denied", message: verdict.reason };
  const conditions = [{ ...condition, status: "True", reason: `TalosFleet${condition.type}` }];
  const path = `${CSRS}/${encodeURIComponent(csr.metadata.name)}/approval`;
  try {
    // The body's UID and version tie the verdict to the very request that was judged.
    await client.request("PUT", path, { body: { ...csr, status: { conditions } }, signal });
  } catch (error) {
    if (hasStatus(error, 404)) return;
    throw error;
  }
  const level = verdict.action === "approve" ? "info" : "warning";
  log(level, `${subjectOf(csr)}: ${condition.type.toLowerCase()}: ${condition.message}`);
}
