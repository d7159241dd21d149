import { createHash } from 'node:crypto';
import { newClientId, parkedId } from '../engine/claim-ids.js';
import type { Settings } from '../kit/settings.js';
import { invalid, quote } from '../util/errors.js';
import { MAX_NAME_BYTES } from '../util/names.js';
import { show } from '../util/values.js';

type Realm = Pick<Settings, 'namespace' | 'tokenOffset'>;

/** Tickets wait in queues across upgrades, so their form is part of the stored format. */
const FORM = /^anylock1\.([\w-]{1,4400})\.([\w-]{8})$/;

/** A ticket is `anylock1.BODY.CHECK`. The body is base64url of `[namespace, tokenOffset, name, secret]`. */
export function issueTicket(
  { namespace, tokenOffset }: Realm,
  name: string,
): { ticket: string; parkedId: string } {
  const secret = newClientId();
  const body = Buffer.from(JSON.stringify([namespace, tokenOffset, name, secret])).toString('base64url');
  return { ticket: `anylock1.${body}.${checkOf(body)}`, parkedId: parkedId(secret) };
}

export function readTicket(realm: Realm, ticket: unknown): { name: string; parkedId: string } {
  if (typeof ticket !== 'string')
    throw invalid(`adopt takes the text that detach resolved with, not ${show(ticket)}.`);
  const [, body = '', check] = FORM.exec(ticket.trim()) ?? [];
  const [namespace, tokenOffset, name, secret] = check === checkOf(body) ? fieldsOf(body) : [];
  if (
    typeof name !== 'string' ||
    !isName(name) ||
    typeof secret !== 'string' ||
    !/^[\da-f]{16}$/.test(secret)
  )
    throw invalid('This is not a ticket from detach, or it was cut short or changed on its way.');
  if (namespace !== realm.namespace) {
    const spaces = `${show(namespace)}, and this provider uses ${quote(realm.namespace)}`;
    throw invalid(`The ticket for ${quote(name)} is from the namespace ${spaces}.`);
  }
  // Otherwise the adopter's token would not be the giver's.
  if (tokenOffset !== realm.tokenOffset) {
    const offsets = `${show(tokenOffset)}, and this one has ${realm.tokenOffset}`;
    throw invalid(`The ticket for ${quote(name)} is from a provider with tokenOffset ${offsets}.`);
  }
  return { name, parkedId: parkedId(secret) };
}

function isName(text: string): boolean {
  return text !== '' && text.isWellFormed() && Buffer.byteLength(text) <= MAX_NAME_BYTES;
}

function fieldsOf(body: string): unknown[] {
  try {
    return [...JSON.parse(Buffer.from(body, 'base64url').toString())];
  } catch {
    return [];
  }
}

/** Tells a damaged ticket from a used one. It is no signature. */
function checkOf(body: string): string {
  return createHash('sha256').update(body).digest('base64url').slice(0, 8);
}
