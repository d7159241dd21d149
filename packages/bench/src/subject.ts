import type { Startable } from './backends.js';
import type { Run } from './runner.js';

export interface Subject {
  readonly backend: Startable;
  readonly run: Run;
}
