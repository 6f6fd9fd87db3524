const QUANTITY = /^([-+]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;
const POWERS_OF_1000 = "num kMGTPE";

export const QUANTITY_FIX = "write a Kubernetes quantity, such as 500m, 2, 512Mi or 4G";

/** The amount that a Kubernetes quantity stands for, or undefined if the text is none. */
export function parseQuantity(text: string): number | undefined {
  const [, amount, binary, decimal, exponent = 0] = QUANTITY.exec(text) ?? [];
  if (amount === undefined) return undefined;
  if (binary) return Number(amount) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
  return Number(`${amount}e${decimal ? (POWERS_OF_1000.indexOf(decimal) - 3) * 3 : exponent}`);
}
