import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { EngineEvents } from '../engine/events.js';
import { ENGINE, type EnginePort } from '../engine/port.js';
import type { Parcel } from '../engine/step.js';
import { hrtime } from '../util/elapsed.js';
import { BorrowedCredentials } from './borrowed-credentials.js';
import { inbox } from './inbox.js';
import {
  type ClockReading,
  onceInARow,
  outbox,
  packError,
  type ToMain,
  type ToWorker,
  type WorkerSetup,
} from './messages.js';
import { Pulse } from './pulse.js';
import { ServedHolds } from './served-holds.js';
import { offsetFrom } from './shared-times.js';

interface Provider {
  readonly [ENGINE]: EnginePort;
  on(event: keyof EngineEvents, listener: (detail: { error?: unknown }) => void): void;
}

const EVENTS = ['renewed', 'renewFailed', 'holdOff', 'connected', 'disconnected'] as const;

const port = parentPort as MessagePort;
const { recipe, maxBlock, heartbeat, hasCredentials, clock } = workerData as WorkerSetup;
let sendFacts = (): ToMain[] => [];
const send = outbox<ToMain>((messages) => port.postMessage([...sendFacts(), ...messages]));

/** Makes the provider as the application did, and serves its engine to the main thread. */
async function serve(): Promise<void> {
  const credentials = new BorrowedCredentials(send);
  const options = { ...recipe.options, credentials: hasCredentials ? credentials.ask : undefined };
  const provider: Provider = await require(recipe.file)[recipe.name](recipe.target, options);
  const engine = provider[ENGINE];
  const pulse = new Pulse(heartbeat, maxBlock, () => {
    holds.tick();
    reopen();
    if (pulse.isBlocked) credentials.useLast();
  });
  const holds: ServedHolds = new ServedHolds(engine, pulse, send);
  const scans = new Map<number, AsyncIterator<unknown>>();
  holds.offset = offsetFrom(clock);

  // They change when the store has seen its server, so they go ahead of any message that follows that.
  let sent = '';
  sendFacts = () => {
    const facts = { guarantees: engine.guarantees, abilities: engine.abilities, ttl: engine.ttl };
    const before = sent;
    sent = JSON.stringify(facts);
    return sent === before ? [] : [{ is: 'facts', facts }];
  };
  port.postMessage(sendFacts());

  for (const event of EVENTS)
    provider.on(event, ({ error, ...detail }) =>
      send({ is: 'event', event, detail, error: error === undefined ? undefined : packError(error) }),
    );
  engine.watchConnection(false);

  const pack = onceInARow(packError);
  const answer = (id: number, result: Promise<unknown>): void =>
    void result.then(
      (value) => send({ is: 'answer', id, value }),
      (error: unknown) => send({ is: 'answer', id, error: pack(error) }),
    );

  function handle(message: ToWorker): void {
    if ('slot' in message) holds.handle(message);
    else if (message.do === 'page') holds.times.addPage(message.buffer);
    else if (message.do === 'request')
      answer(message.id, Reflect.apply(engine[message.method], engine, message.args));
    else if (message.do === 'next') {
      const scan = scans.get(message.scan) ?? engine[message.method](message.prefix)[Symbol.asyncIterator]();
      scans.set(message.scan, scan);
      answer(message.id, scan.next());
    } else if (message.do === 'endScan') {
      scans
        .get(message.scan)
        ?.return?.()
        .catch(() => {});
      scans.delete(message.scan);
    } else if (message.do === 'credentials') credentials.answer(message);
    else if (message.do === 'watchConnection') engine.watchConnection(message.watching);
    else engine.rejectWaiters();
  }

  // An endless loop that makes calls must not go on taking locks.
  const { take, resume } = inbox(handle, () => pulse.isPastMaxBlock);
  const kept: Parcel[] = [];

  /** The time for which the inbox was shut is the main thread's pause, and no backlog. */
  function reopen(): void {
    if (kept.length > 0 && !pulse.isPastMaxBlock)
      for (const parcel of kept.splice(0)) parcel.sentAt = hrtime();
    resume();
  }

  port.on('message', ([reading, messages, parcel]: [ClockReading, ToWorker[], Parcel]) => {
    // Taken afresh, since a suspension of the host between two readings would skew one for good.
    holds.offset = offsetFrom(reading);
    pulse.refresh();
    reopen();
    // A thread that is free beats when it reads a message, even if its timers are faked.
    if (pulse.isPastMaxBlock && kept.push(parcel) === 1) port.postMessage([]);
    for (const message of messages) take(message);
  });
}

process.on('warning', ({ name, message, code }: Error & { code?: string }) =>
  send({ is: 'warning', name, message, code }),
);
serve().catch((error: unknown) => send({ is: 'broken', error: packError(error) }));
