import type { LockProvider } from '@anylock/core';
import { type Attributes, type Span, SpanStatusCode, type Tracer } from '@opentelemetry/api';
import { outcomeOf } from './outcome.js';

/** Returns the ways to stop listening. `acquired` and `failed` come in the caller's context, which gives the parent. */
export function recordSpans(
  locks: LockProvider,
  tracer: Tracer,
  labels: (name: string) => Attributes,
): (() => void)[] {
  /** For each hold, the spans of the references that are not yet released. */
  const open = new Map<string, { depth: number; span: Span }[]>();

  const recordWait = (name: string, waitTime: number, outcome: string, error?: unknown): void => {
    const attributes = { ...labels(name), 'anylock.name': name, 'anylock.outcome': outcome };
    const now = Date.now();
    const span = tracer.startSpan('anylock.wait', { attributes, startTime: now - waitTime });
    if (error instanceof Error) span.setStatus({ code: SpanStatusCode.ERROR, message: error.message });
    span.end(now);
  };

  return [
    locks.on('acquired', ({ name, mode, token, depth, waitTime }) => {
      recordWait(name, waitTime, 'acquired');
      const details = {
        'anylock.name': name,
        'anylock.mode': mode,
        'anylock.token': token,
        'anylock.depth': depth,
      };
      const span = tracer.startSpan('anylock.hold', { attributes: { ...labels(name), ...details } });
      open.set(`${token} ${name}`, [...(open.get(`${token} ${name}`) ?? []), { depth, span }]);
    }),
    locks.on('failed', ({ name, waitTime, error }) => recordWait(name, waitTime, outcomeOf(error), error)),
    locks.on('released', ({ name, token, depth }) => {
      const references = open.get(`${token} ${name}`) ?? [];
      const index = references.findIndex((reference) => reference.depth === depth);
      if (index >= 0) references.splice(index, 1)[0]?.span.end();
      if (references.length === 0) open.delete(`${token} ${name}`);
    }),
    locks.on('lost', ({ name, token, error }) => {
      for (const { span } of open.get(`${token} ${name}`) ?? []) {
        span.setStatus({ code: SpanStatusCode.ERROR, message: error.message }).end();
      }
      open.delete(`${token} ${name}`);
    }),
  ];
}
