import type { ProviderOptions } from '@anylock/core';
import type { HoldRecord } from './history.js';

export interface WorkerOptions extends ProviderOptions {
  /** Routes the worker's connections through a fault proxy of its own, which the `link` command controls. */
  readonly proxy?: boolean;
  /** Milliseconds added to the worker's wall clock. */
  readonly skew?: number;
  readonly timeZone?: string;
}

/** The first order is `open`. It comes over IPC, not the command line, since a URL may hold a password. */
export interface Order {
  readonly id: number;
  readonly command: string;
  readonly args: unknown[];
}

export type Report =
  | { readonly hold: HoldRecord }
  | { readonly id: number; readonly value?: unknown; readonly error?: { message: string; code?: unknown } };
