import type { Claim } from '@anylock/core/adapter';
import { WINDOW } from './readings.js';

const REMEMBERED = 1024;

/**
 * How long a queue was when this provider last added a claim of the same kind, if a window did not show it all.
 * That only chooses what is read first, so a length that is out of date costs a request and no more.
 */
export class QueueLengths {
  readonly #lengths = new Map<string, number>();

  /** 0 for a short queue. */
  of(claim: Claim): number {
    return this.#lengths.size === 0 ? 0 : (this.#lengths.get(keyOf(claim)) ?? 0);
  }

  note(claim: Claim, length: number): void {
    if (this.#lengths.size > 0) this.#lengths.delete(keyOf(claim));
    if (length > WINDOW) this.#lengths.set(keyOf(claim), length);
    if (this.#lengths.size <= REMEMBERED) return;
    const [oldest = ''] = this.#lengths.keys();
    this.#lengths.delete(oldest);
  }
}

function keyOf({ mode, permits, name }: Claim): string {
  return `${mode} ${permits} ${name}`;
}
