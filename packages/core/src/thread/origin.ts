import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { invalid, unsupported } from '../util/errors.js';

/** How a worker thread can make the same provider again: `name(target, options)`, from `provider.js` in `folder`. */
export interface Origin {
  /** Gives `__dirname`. A function, since a bundle may have none. */
  folder(): string;
  readonly name: string;
  readonly target: unknown;
  readonly options: object | undefined;
}

/** An `Origin` as it can be sent to another thread. */
export interface Recipe {
  readonly file: string;
  readonly name: string;
  readonly target: string | string[];
  readonly options: object;
}

export function toRecipe(origin: Origin | undefined): Recipe {
  if (origin === undefined)
    throw unsupported('This adapter cannot run on a worker thread. Leave thread out.');
  const { target, name } = origin;
  const isUrl = (given: unknown): boolean => typeof given === 'string' || given instanceof URL;
  if (![target].flat().every(isUrl))
    throw invalid('thread: true needs a URL, since a client or its settings cannot move to another thread.');
  const { credentials: _, ...options } = { credentials: undefined, ...origin.options };
  return {
    file: fileIn(origin.folder, 'provider.js'),
    name,
    target: Array.isArray(target) ? target.map(String) : String(target),
    options: { ...options, thread: false, lazy: true },
  };
}

export function workerFile(): string {
  return fileIn(() => __dirname, 'worker-main.js');
}

function fileIn(folder: () => string, name: string): string {
  try {
    const file = join(folder(), name);
    if (existsSync(file)) return file;
  } catch {
    // An ES module bundle has no `__dirname`.
  }
  throw unsupported(
    "thread: true needs anylock's own files, which a bundle lacks. Mark anylock as external in the bundler.",
  );
}
