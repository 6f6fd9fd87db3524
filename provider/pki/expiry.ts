import { validityOf } from "./certificates";

export interface Expiry {
  readonly name: string;
  /** In RFC 3339. */
  readonly expiresAt: string;
  /** Negative once it has expired. */
  readonly daysLeft: number;
  /** It has expired, or less than 30 days and less than a tenth of its lifetime are left. */
  readonly due: boolean;
}

const DAY_MS = 86_400_000;

export function expiryOf(name: string, certificate: string, now: Date): Expiry {
  const { notBefore, notAfter } = validityOf(certificate);
  const left = notAfter.getTime() - now.getTime();
  const margin = Math.min(30 * DAY_MS, (notAfter.getTime() - notBefore.getTime()) / 10);
  return { name, expiresAt: notAfter.toISOString(), daysLeft: Math.floor(left / DAY_MS), due: left < margin };
}
