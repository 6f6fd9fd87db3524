/** A failed request to the Kubernetes API. It never holds credentials, request bodies or the client's options. */
export class KubernetesError extends Error {
  override readonly name = "KubernetesError";
  /** The HTTP status. Without one no answer came, and a write may or may not have happened. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubernetesError {
  return error instanceof KubernetesError && error.status !== undefined && statuses.includes(error.status);
}

/** Whether trying again may help: no answer, a conflict, throttling, or a failure of the server. */
export function isTransient(error: unknown): error is KubernetesError {
  if (!(error instanceof KubernetesError)) return false;
  return error.status === undefined || error.status >= 500 || [408, 409, 429].includes(error.status);
}
