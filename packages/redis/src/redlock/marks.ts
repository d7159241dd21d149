import { randomBytes } from 'node:crypto';
import { isAnswer, type Outcome } from '../gather.js';
import type { Layout } from '../layout.js';
import { type FoundMark, NO, Op } from '../lua/ops.js';
import type { Reply } from '../shard.js';
import { markArgument, Steps } from '../steps.js';
import { majorityOf } from './votes.js';

type Outcomes = readonly Outcome<Reply>[];
/** Sends to all nodes. Waits for a majority, and briefly for the rest unless it is `decided`. */
type Send = (steps: Steps, decided?: (outcomes: Outcomes) => boolean) => Promise<Outcomes>;

interface Mark {
  /** Tells it from every other mark under its name. Version 0.1 writes none. */
  readonly tag: string | undefined;
  readonly value: string | undefined;
  readonly remaining: number;
  copies: number;
}

/**
 * Done-marks on independent nodes. One node's word is enough, since the others may have been down or wiped. But a node
 * that was away when a mark was removed must not bring it back. So a majority then remembers that mark's tag.
 */
export class Marks {
  readonly #layout: Layout;
  readonly #send: Send;

  constructor(layout: Layout, send: Send) {
    this.#layout = layout;
    this.#send = send;
  }

  async write(name: string, ms: number, value: string | undefined): Promise<void> {
    const tag = randomBytes(8).toString('hex');
    const argument = markArgument(ms, value === undefined ? tag : `${tag} ${value}`);
    await this.#send(new Steps().add(Op.mark, this.#layout.doneMark(name), argument), () => true);
  }

  async find(name: string): Promise<Mark | undefined> {
    const isSure = (outcomes: Outcomes): boolean =>
      marksIn(outcomes).some(({ copies }) => copies >= majorityOf(outcomes.length));
    const outcomes = await this.#send(this.#reading(name), isSure);
    const marks = marksIn(outcomes).sort((a, b) => b.copies - a.copies);
    if (isSure(outcomes)) return marks[0];
    for (const mark of marks) if (!(await this.#wasRemoved(mark))) return mark;
    return undefined;
  }

  async remove(name: string): Promise<void> {
    const removal = new Steps();
    const tidying = new Steps();
    for (const { tag, remaining } of marksIn(await this.#send(this.#reading(name)))) {
      if (tag === undefined) continue;
      // A node that was slow to take the mark keeps it a little longer.
      removal.add(Op.mark, this.#layout.forgotten(tag), markArgument(remaining + 60_000, undefined));
      tidying.add(Op.unmark, this.#layout.forgotten(tag));
    }
    const outcomes = await this.#send(removal.add(Op.unmark, this.#layout.doneMark(name)));
    if (tidying.keys.length > 0 && outcomes.every(isAnswer)) await this.#send(tidying);
  }

  #reading(name: string): Steps {
    return new Steps().add(Op.readMark, this.#layout.doneMark(name));
  }

  async #wasRemoved({ tag }: Mark): Promise<boolean> {
    if (tag === undefined) return false;
    const outcomes = await this.#send(new Steps().add(Op.marked, this.#layout.forgotten(tag)));
    return outcomes.some((reply) => isAnswer(reply) && reply.results[0] !== NO);
  }
}

function marksIn(outcomes: Outcomes): Mark[] {
  const marks = new Map<string | undefined, Mark>();
  for (const { results } of outcomes.filter(isAnswer)) {
    if (results[0] === NO) continue;
    const [remaining, text = ''] = results[0] as FoundMark;
    const [, tag, value] = /^(\S+)(?: (.*))?$/s.exec(text) ?? [];
    const mark = marks.get(tag) ?? { tag, value, remaining, copies: 0 };
    mark.copies++;
    marks.set(tag, mark);
  }
  return [...marks.values()];
}
