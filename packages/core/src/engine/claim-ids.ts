import { randomBytes } from 'node:crypto';

/** No provider's count of claims gets as far as this number in base 36. */
const PARKED = '-detached';

export function newClientId(): string {
  return randomBytes(8).toString('hex');
}

/** Part of the stored format: the id of a detached claim, which belongs to no provider. */
export function parkedId(secret: string): string {
  return secret + PARKED;
}

export function isParked(storedId: string): boolean {
  return claimIdOf(storedId).endsWith(PARKED);
}

/** Without the suffix that a store may add to what it reads back. */
export function claimIdOf(storedId: string): string {
  return storedId.split('.', 1)[0] as string;
}

export function clientIdOf(storedId: string): string {
  return storedId.split('-', 1)[0] as string;
}
