import { type CredentialSource, invalid, refused, singleFlight, within } from '@anylock/core/adapter';
import type { Credential } from './driver.js';

/** As whom a new connection logs in. */
export type Login = () => readonly Credential[] | Promise<readonly Credential[]>;

/** The share of `timeout` that a `credentials` function may take. After all of it, core would report an outage. */
const PATIENCE = 0.8;

export function digest(username: string, password: string): Credential[] {
  if (username === '' && password === '') return [];
  if (username === '' || password === '' || username.includes(':'))
    throw invalid('ZooKeeper digest authentication needs a username with no ":" in it, and a password.');
  return [{ scheme: 'digest', auth: Buffer.from(`${username}:${password}`) }];
}

/** Connections that are made at the same moment share one call of `source`. */
export function rotatingLogin(source: CredentialSource, defaultUser: string, timeout: number): Login {
  const limit = Math.round(timeout * PATIENCE);
  return singleFlight(async () => {
    const { username = defaultUser, password } = await new Promise<Awaited<ReturnType<CredentialSource>>>(
      (resolve, reject) => {
        const giveUp = (): void =>
          reject(refused(`The credentials function gave no answer within ${limit} ms.`));
        within(limit, source(), giveUp).then(resolve, reject);
      },
    );
    return digest(username, password);
  });
}

/** Those of `wanted` that `known` lacks. */
export function lacking(known: readonly Credential[], wanted: readonly Credential[]): Credential[] {
  return wanted.filter(
    ({ scheme, auth }) => !known.some((it) => it.scheme === scheme && it.auth.equals(auth)),
  );
}
