import { Worker } from 'node:worker_threads';
import type { Parcel } from '../engine/step.js';
import type { Settings } from '../kit/settings.js';
import { systemClock, type Timer } from '../util/clock.js';
import { messageOf } from '../util/errors.js';
import { outbox, type ToMain, type ToWorker, type WorkerSetup } from './messages.js';
import { type Recipe, workerFile } from './origin.js';
import { heartbeatPeriod, PULSE } from './pulse.js';
import { readClocks, SharedTimes } from './shared-times.js';

export interface LinkListener {
  received(message: ToMain): void;
  /** The worker has ended, though nobody asked it to. */
  crashed(why: string): void;
}

/** The main thread's end of one worker: its messages, its shared memory and the heartbeat. */
export class WorkerLink {
  readonly times = new SharedTimes();
  readonly send = outbox<ToWorker>((messages) => this.#post(messages));
  readonly #worker: Worker;
  readonly #freeSlots: number[] = [];
  readonly #pulse = new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT));
  #parcel: Parcel = { sentAt: 0 };
  #heartbeat: Timer | undefined;
  #ended = false;

  constructor(recipe: Recipe, { maxBlock, credentials }: Settings, listener: LinkListener) {
    const workerData: WorkerSetup = {
      recipe,
      maxBlock,
      heartbeat: this.#pulse.buffer as SharedArrayBuffer,
      hasCredentials: !!credentials,
      clock: readClocks(),
    };
    // The process's own flags may not suit a file, as `--input-type` does not. Warnings are passed on to it.
    this.#worker = new Worker(workerFile(), { name: 'anylock', workerData, execArgv: ['--no-warnings'] });
    let failure: unknown;
    this.#worker
      .on('message', (messages: ToMain[]) => {
        // Node may read many messages before it runs a timer, and each may start a job.
        Atomics.add(this.#pulse, PULSE.beats, 1);
        for (const message of messages) if (!this.#ended) listener.received(message);
      })
      .on('error', (error) => {
        failure = error;
      })
      .on('exit', (code) => {
        if (this.#ended) return;
        this.#end();
        listener.crashed(failure === undefined ? `exit code ${code}` : messageOf(failure));
      });
    this.#beat(heartbeatPeriod(maxBlock));
  }

  /** The worker has stopped renewing, and has not yet seen that this thread runs again. */
  get isPastMaxBlock(): boolean {
    return Atomics.load(this.#pulse, PULSE.stopped) === 1;
  }

  /** For the next message. It is filled in when that leaves. */
  get parcel(): Parcel {
    return this.#parcel;
  }

  holdProcess(keep: boolean): void {
    if (keep) this.#worker.ref();
    else this.#worker.unref();
  }

  takeSlot(): number {
    if (this.#freeSlots.length === 0) {
      const first = this.times.slots;
      this.send({ do: 'page', buffer: this.times.addPage() });
      for (let slot = this.times.slots - 1; slot >= first; slot--) this.#freeSlots.push(slot);
    }
    const slot = this.#freeSlots.pop() as number;
    this.times.write(slot, 'limit', Infinity);
    return slot;
  }

  /** Only once the worker has said that it is done with the slot. */
  freeSlot(slot: number): void {
    this.#freeSlots.push(slot);
  }

  async terminate(): Promise<void> {
    this.#end();
    this.#worker.ref();
    await this.#worker.terminate();
  }

  #post(messages: ToWorker[]): void {
    const reading = readClocks();
    [, this.#parcel.sentAt] = reading;
    this.#worker.postMessage([reading, messages, this.#parcel]);
    this.#parcel = { sentAt: 0 };
  }

  #end(): void {
    this.#ended = true;
    this.#heartbeat?.cancel();
  }

  #beat(period: number): void {
    Atomics.add(this.#pulse, PULSE.timers, 1);
    Atomics.add(this.#pulse, PULSE.beats, 1);
    this.#heartbeat = systemClock.after(period, () => this.#beat(period));
    this.#heartbeat.holdProcess(false);
  }
}
